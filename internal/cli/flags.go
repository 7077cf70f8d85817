package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/report"
	"github.com/tfignore/tfignore/internal/trial"
)

const (
	formatText = "text"
	formatJSON = "json"
)

var colours = []string{"auto", "always", "never"}

func formatNames() []string {
	return lists.Map(report.Formats, func(format report.Format) string { return format.Name })
}

func (o *options) chosenFormat() report.Format {
	return report.Formats[slices.Index(formatNames(), o.format)]
}

// options holds every flag of every command.
type options struct {
	write, diff, dryRun, check, unsafeFixes bool

	entries, presets                    []string
	comment, at                         string
	narrow, fromParent, unverified      bool
	onProvider, onManifest, reuseValues bool
	anyValue, deletedKeys, interactive  bool
	removeIdle, moduleEntries           bool

	types, resources, exclude, modules []string
	// addresses holds the values of -r as they were given, and resources holds them without any [key].
	addresses        []string
	since, stdinName string

	plans, verify, planArgs, schemaFiles []string
	environments                         []string
	force, allowUnplanned                bool
	binary, out                          string

	format, color                   string
	summary, strict, allNotes, help bool
}

// flag is one row of --help. A word of help in backquotes names the value.
type flag struct {
	name, short string
	bind        binding
	help        string
}

// binding adds a flag to a set, so that parsing fills a field of options.
type binding func(set *pflag.FlagSet, f flag)

func toggle(field *bool) binding {
	return func(set *pflag.FlagSet, f flag) { set.BoolVarP(field, f.name, f.short, false, f.help) }
}

func single(field *string) binding {
	return func(set *pflag.FlagSet, f flag) { set.StringVarP(field, f.name, f.short, *field, f.help) }
}

func repeated(field *[]string) binding { return optional(field, "") }

// optional is repeated for a flag that may also stand without its value.
func optional(field *[]string, implied string) binding {
	return func(set *pflag.FlagSet, f flag) {
		set.StringArrayVarP(field, f.name, f.short, nil, f.help)
		set.Lookup(f.name).NoOptDefVal = implied
	}
}

type flagGroup struct {
	heading string
	flags   []flag
}

// flagGroups holds every flag, in the order of --help: the everyday ones come first.
func (o *options) flagGroups() []flagGroup {
	return []flagGroup{{"Preview or write", []flag{
		{"write", "w", toggle(&o.write), "write the files"},
		{"fix", "", toggle(&o.write), "the same as --write: apply safe fixes and the policy"},
		{"unsafe-fixes", "", toggle(&o.unsafeFixes), "also apply fixes that can change a plan"},
		{"diff", "d", toggle(&o.diff), "print a unified diff; only -w writes"},
		{"dry-run", "", toggle(&o.dryRun), "print a unified diff and write nothing"},
		{"check", "", toggle(&o.check), "write nothing, and exit 1 if anything would change"},
	}}, {"Choose the entries", []flag{
		{"entry", "e", repeated(&o.entries), "an `ENTRY`, so that every argument is a target (repeatable)"},
		{"preset", "", repeated(&o.presets), "the entries of the preset `NAME` (repeatable)"},
		{"interactive", "i", toggle(&o.interactive), "ask about each change"},
		{"any-value", "", toggle(&o.anyValue), "ignore every outside change that has an exact entry"},
		{"deleted-keys", "", toggle(&o.deletedKeys), "ignore map keys that are in state and not in the configuration"},
		{"remove-idle", "", toggle(&o.removeIdle), "also remove the entries that hide nothing today"},
		{"at", "", single(&o.at),
			"add the entry for the argument, key or block at `FILE:LINE`, to that resource alone"},
		{"narrow", "", toggle(&o.narrow), "replace a broader entry where there is one"},
		{"from-parent", "", toggle(&o.fromParent), "narrow from any broader entry, all included"},
		{"comment", "", single(&o.comment), "put `TEXT` in a comment beside each new entry"},
	}}, {"Choose the code", []flag{
		{"type", "t", repeated(&o.types), "only resources whose type matches `GLOB` (repeatable)"},
		{"resource", "r", repeated(&o.addresses), "only resources whose address matches `GLOB` (repeatable)"},
		{"exclude", "", repeated(&o.exclude), "skip files that match `GLOB`, even as targets (repeatable)"},
		{"since", "", single(&o.since),
			"report only what is new since the git revision `REF`, and edits that an entry swallows"},
		{"modules", "", optional(&o.modules, "*"),
			"also reach installed modules, or those whose call path matches `GLOB`"},
		{"module-entries", "", toggle(&o.moduleEntries), "with --modules, also lift an installed module's own entry"},
		{"stdin-filename", "", single(&o.stdinName),
			"check stdin as the file `NAME`; --fix prints the result and writes nothing"},
	}}, {"Use plans", []flag{
		{"out", "", single(&o.out), "save the plan as `FILE`, which only you can read"},
		{"verify", "", optional(&o.verify, "."),
			"show what the edit does to the plan of this directory, or of `ROOT` (repeatable)"},
		{"force", "", toggle(&o.force),
			"with --verify, write even if the edit is not proved, or the plan then deletes or replaces something"},
		{"env", "", repeated(&o.environments), "plan only the declared environment `NAME` (repeatable)"},
		{"plan", "", repeated(&o.plans),
			"read the plan JSON in `FILE`, or - for stdin; NAME=FILE names its environment or root (repeatable)"},
		{"allow-unplanned", "", toggle(&o.allowUnplanned),
			"also edit code that an environment without a plan uses"},
		{"binary", "", single(&o.binary), "run `PROGRAM` (else $TFIGNORE_BINARY, terraform or tofu)"},
	}}, {"Use a provider's own setting", []flag{
		{"on-provider", "", toggle(&o.onProvider), "edit kubernetes or aws provider blocks, which take keys with *"},
		{"on-manifest", "", toggle(&o.onManifest),
			"edit computed_fields of kubernetes_manifest, or ignore_fields of kubectl_manifest"},
		{"reuse-values", "", toggle(&o.reuseValues), "hand a Helm value to outsiders: out of set, and reuse_values on"},
	}}, {"Schemas", []flag{
		{"schema", "", repeated(&o.schemaFiles), "use the output of terraform providers schema -json in `FILE`"},
		{"unverified", "", toggle(&o.unverified),
			"write an entry that no schema or source can judge; with --plan, trust a plan that shows no refresh"},
	}}, {"Output", []flag{
		{"format", "", single(&o.format), "print results as `FORMAT`: " + strings.Join(formatNames(), ", ")},
		{"summary", "", toggle(&o.summary), "count the entries on one screen, by what they do, writer and directory"},
		{"strict", "", toggle(&o.strict), "exit 1 for warnings too"},
		{"all-notes", "", toggle(&o.allNotes), "show every note, where repeated ones would be counted"},
		{"color", "", single(&o.color), "use colour `WHEN`: " + strings.Join(colours, ", ")},
		{"help", "h", toggle(&o.help), "show this help"},
	}}}
}

// flagSet returns the flags that the command takes, bound to the fields of o.
func (c *command) flagSet(o *options) *pflag.FlagSet {
	set := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	set.SortFlags = false
	set.SetOutput(io.Discard)
	names := strings.Fields(c.flags + " all-notes color help")
	for _, group := range o.flagGroups() {
		for _, f := range group.flags {
			if slices.Contains(names, f.name) {
				f.help = cmp.Or(c.flagHelp[f.name], f.help)
				f.bind(set, f)
			}
		}
	}
	return set
}

func flagNames(set *pflag.FlagSet) (names []string) {
	set.VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return names
}

// flagTable lists the command's flags under their headings. The table of pflag has no headings, and adds
// [=true|false] to every switch.
func (c *command) flagTable() (text string) {
	o := &options{}
	set := c.flagSet(o)
	for _, group := range o.flagGroups() {
		heading := "\n" + group.heading + ":\n"
		for _, f := range group.flags {
			if defined := set.Lookup(f.name); defined != nil {
				text, heading = text+heading+flagRow(defined), ""
			}
		}
	}
	return text
}

func flagRow(f *pflag.Flag) string {
	spelling := "    --" + f.Name
	if f.Shorthand != "" {
		spelling = "-" + f.Shorthand + ", --" + f.Name
	}
	value, about := pflag.UnquoteUsage(f)
	switch {
	case f.Value.Type() == "bool":
	case f.NoOptDefVal != "":
		spelling += "[=" + value + "]"
	default:
		spelling += " " + value
	}
	return fmt.Sprintf("  %-25s  %s\n", spelling, about)
}

func (o *options) validate() error {
	o.resources = lists.Map(o.addresses, policy.WithoutKeys)
	err := cmp.Or(
		oneOf("--format", o.format, formatNames()), oneOf("--color", o.color, colours),
		each("--type", o.types, policy.CheckTypeGlob), each("--resource", o.resources, policy.CheckResourceGlob),
		each("--modules", o.modules, policy.CheckGlob), each("--exclude", o.exclude, policy.CheckFileGlob),
		each("--comment", []string{o.comment}, policy.CheckComment), trial.CheckArgs(o.planArgs))
	o.comment = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(o.comment), "# "))
	switch {
	case err != nil:
		return err
	case o.write && o.dryRun:
		return errors.New("--write and --dry-run contradict each other")
	case o.write && o.check:
		return errors.New("--write and --check contradict each other")
	case (o.diff || o.dryRun) && o.format != formatText:
		return fmt.Errorf("a diff and --format %s cannot share stdout", o.format)
	}
	return nil
}

func oneOf(flag, value string, allowed []string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s takes %s, not %q", flag, strings.Join(allowed, ", "), value)
}

func each(flag string, values []string, check func(string) error) error {
	for _, value := range values {
		if err := check(value); err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
	}
	return nil
}

// asksForEdits is for the commands that work out no edits by default.
func (o *options) asksForEdits() bool { return o.write || o.diff || o.dryRun || o.check }
