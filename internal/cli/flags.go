package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/report"
)

const (
	formatText = "text"
	formatJSON = "json"
)

var colours = []string{"auto", "always", "never"}

func formatNames() (names []string) {
	for _, format := range report.Formats {
		names = append(names, format.Name)
	}
	return names
}

func (o *options) chosenFormat() report.Format {
	return report.Formats[slices.Index(formatNames(), o.format)]
}

// options holds every flag of every command.
type options struct {
	planFlags
	checkFlags
	trialFlags
	help, allNotes                     bool
	diff, dryRun, write, check         bool
	entries, presets                   []string
	types, resources, exclude, modules []string
	narrow, fromParent, unverified     bool
	onProvider, reuseValues            bool
	onManifest, moduleEntries          bool
	at                                 string
	strict                             bool
	comment, binary, format, color     string
	schemaFiles                        []string
}

// defineFlag adds the flag of a name. Each command lists the names that it takes.
func (o *options) defineFlag(set *pflag.FlagSet, name string) {
	switch name {
	case "diff":
		set.BoolVarP(&o.diff, name, "d", false, "print a unified diff; only -w writes")
	case "dry-run":
		set.BoolVar(&o.dryRun, name, false, "print a unified diff and write nothing")
	case "write":
		set.BoolVarP(&o.write, name, "w", false, "write the files")
	case "fix":
		set.BoolVar(&o.write, name, false, "the same as --write: apply safe fixes and the policy")
	case "check":
		set.BoolVar(&o.check, name, false, "write nothing, and exit 1 if anything would change")
	case "entry":
		set.StringArrayVarP(&o.entries, name, "e", nil, "an `ENTRY`, so that every argument is a target (repeatable)")
	case "preset":
		set.StringArrayVar(&o.presets, name, nil, "the entries of the preset `NAME` (repeatable)")
	case "type":
		set.StringArrayVarP(&o.types, name, "t", nil, "only resources whose type matches `GLOB` (repeatable)")
	case "resource":
		set.StringArrayVarP(&o.resources, name, "r", nil, "only resources whose type.name matches `GLOB` (repeatable)")
	case "exclude":
		set.StringArrayVar(&o.exclude, name, nil, "skip files that match `GLOB`, even as targets (repeatable)")
	case "modules":
		set.StringArrayVar(&o.modules, name, nil,
			"also reach installed modules, or those whose call path matches `GLOB`")
		set.Lookup(name).NoOptDefVal = "*"
	case "narrow":
		set.BoolVar(&o.narrow, name, false, "replace a broader entry where there is one")
	case "from-parent":
		set.BoolVar(&o.fromParent, name, false, "narrow from any broader entry, all included")
	case "unverified":
		set.BoolVar(&o.unverified, name, false,
			"write the entry as typed where no schema can judge it; with --plan, trust a plan that shows no refresh")
	case "on-provider":
		set.BoolVar(&o.onProvider, name, false, "edit kubernetes or aws provider blocks, which take keys with *")
	case "on-manifest":
		set.BoolVar(&o.onManifest, name, false,
			"edit computed_fields of kubernetes_manifest, or ignore_fields of kubectl_manifest")
	case "module-entries":
		set.BoolVar(&o.moduleEntries, name, false, "with --modules, also lift an installed module's own entry")
	case "at":
		set.StringVar(&o.at, name, "",
			"add the entry for the argument, key or block at `FILE:LINE`, to that resource alone")
	case "reuse-values":
		set.BoolVar(&o.reuseValues, name, false, "hand a Helm value to outsiders: out of set, and reuse_values on")
	case "strict":
		set.BoolVar(&o.strict, name, false, "exit 1 for warnings too")
	case "comment":
		set.StringVar(&o.comment, name, "", "put `TEXT` in a comment beside each new entry")
	case "schema":
		set.StringArrayVar(&o.schemaFiles, name, nil, "use the output of terraform providers schema -json in `FILE`")
	case "binary":
		set.StringVar(&o.binary, name, "", "run `PROGRAM` (else $TFIGNORE_BINARY, terraform or tofu)")
	case "format":
		set.StringVar(&o.format, name, formatText, "print results as `FORMAT`: "+strings.Join(formatNames(), ", "))
	case "all-notes":
		set.BoolVar(&o.allNotes, name, false, "show every note, where repeated ones would be counted")
	case "color":
		set.StringVar(&o.color, name, "auto", "use colour `WHEN`: "+strings.Join(colours, ", "))
	case "help":
		set.BoolVarP(&o.help, name, "h", false, "show this help")
	default:
		o.planFlags.defineFlag(set, name)
		o.checkFlags.defineFlag(set, name)
		o.trialFlags.defineFlag(set, name)
	}
}

func (c *command) flagSet(o *options) *pflag.FlagSet {
	set := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	set.SortFlags = false
	set.SetOutput(io.Discard)
	for name := range strings.FieldsSeq(c.flags + " all-notes color help") {
		o.defineFlag(set, name)
		if about, ok := c.flagHelp[name]; ok {
			set.Lookup(name).Usage = about
		}
	}
	return set
}

// flagTable stands in for pflag's, which adds [=true|false] to every switch.
func (c *command) flagTable() string {
	var rows [][]string
	c.flagSet(&options{}).VisitAll(func(flag *pflag.Flag) {
		spelling := "      --" + flag.Name
		if flag.Shorthand != "" {
			spelling = "  -" + flag.Shorthand + ", --" + flag.Name
		}
		value, about := pflag.UnquoteUsage(flag)
		switch {
		case flag.Value.Type() == "bool":
		case flag.NoOptDefVal != "":
			spelling += "[=" + value + "]"
		default:
			spelling += " " + value
		}
		rows = append(rows, []string{spelling, about})
	})
	return table(rows)
}

func (o *options) validate() error {
	err := cmp.Or(
		oneOf("--format", o.format, formatNames()), oneOf("--color", o.color, colours),
		each("--type", o.types, policy.CheckTypeGlob), each("--resource", o.resources, policy.CheckResourceGlob),
		each("--modules", o.modules, policy.CheckGlob), each("--exclude", o.exclude, policy.CheckFileGlob),
		each("--comment", []string{o.comment}, policy.CheckComment), o.validateTrial())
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
