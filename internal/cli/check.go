package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tfignore/tfignore/internal/lint"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/report"
	"github.com/tfignore/tfignore/internal/workspace"
)

// checkFlags holds the flags of check and list.
type checkFlags struct {
	unsafeFixes      bool
	stdinName, since string
}

func (o *checkFlags) defineFlag(set *pflag.FlagSet, name string) {
	switch name {
	case "unsafe-fixes":
		set.BoolVar(&o.unsafeFixes, name, false, "also apply fixes that can change a plan")
	case "since":
		set.StringVar(&o.since, name, "", "report only what is new since the git revision `REF`, and edits that an entry swallows")
	case "stdin-filename":
		set.StringVar(&o.stdinName, name, "", "check stdin as the file `NAME`; --fix prints the result and writes nothing")
	}
}

func checkCommand() *command {
	return &command{
		name: "check", arguments: "[TARGET...]", summary: "lint existing entries and enforce .tfignore.hcl",
		about: "# tfignore:allow RULE reason, on or above an entry or above its resource, silences a rule.\n\nRules:\n" + ruleTable(),
		examples: `tfignore check
tfignore check --since origin/main
tfignore check --diff --unsafe-fixes
tfignore check --format sarif > tfignore.sarif`,
		flags: "fix" + writeFlags + "unsafe-fixes strict since stdin-filename preset" + selectFlags + "modules schema format",
		run:   (*invocation).checkEntries,
	}
}

func ruleTable() string {
	var rows []string
	for _, rule := range lint.Rules {
		rows = append(rows, fmt.Sprintf("  %-22s %-8s %s", rule.Name, rule.Level(), rule.Summary))
	}
	return strings.Join(rows, "\n")
}

func (run *invocation) checkEntries() (int, error) {
	if err := run.validateStdin(); err != nil {
		return 0, err
	}
	rules, err := run.presetRules(policy.Rule{})
	if err != nil {
		return 0, err
	}
	showsDiff := run.diff || run.dryRun
	options := lint.Options{Fix: run.write || showsDiff || run.check, UnsafeFixes: run.unsafeFixes, Rules: rules}
	w, err := run.workspace()
	if err != nil {
		return 0, err
	}
	var buffer []byte
	printsBuffer := run.stdinName != "" && run.write && !showsDiff
	if run.stdinName != "" {
		run.write = false
		if w, buffer, err = run.readBuffer(w); err != nil {
			return 0, err
		}
	}
	named := run.targets()
	if run.since != "" {
		base, err := run.openBase(w)
		if err != nil {
			return 0, err
		}
		defer base.Close()
		if named, err = base.Targets(run.args); err != nil {
			return 0, err
		}
		options.Base = base
	}
	options.Previews = run.format == formatJSON || run.format == formatSARIF
	run.showDirectories(w)
	checked, err := lint.Run(run.ctx, w, named, options)
	if err != nil {
		return 0, run.explainTarget(err)
	}
	out := &checked
	run.commit(w, out, showsDiff)
	switch {
	case printsBuffer:
		run.print(fixedBuffer(buffer, out))
		run.tell(run.palette(os.Stderr).Findings(out.Findings))
	case showsDiff:
		_, unshown := out.Mended()
		run.tell(run.palette(os.Stderr).Findings(unshown))
	default:
		run.printResults(out, func() string { return run.palette(os.Stdout).Findings(out.Findings) }, report.FindingsJSON)
	}
	tally := count(out.Findings)
	palette := run.palette(os.Stderr)
	run.tell(palette.Messages(out.Messages) + palette.Skips(out.Skips) + "tfignore: " + tally.String() + troubles(out) + "\n")
	return exitCode(out, tally.errors > 0 || run.strict && tally.warnings > 0 || run.check && len(out.Files) > 0), nil
}

// hookRevision stands for the revision that pre-commit compares with. No branch can have this name.
const hookRevision = ":pre-commit"

func (run *invocation) openBase(w *workspace.Workspace) (*workspace.Revision, error) {
	if run.since == hookRevision {
		run.since = cmp.Or(os.Getenv("PRE_COMMIT_FROM_REF"), "HEAD")
	}
	return w.OpenRevision(run.since, run.targets()[0])
}

type tally struct {
	errors, warnings, fixed, fixable, unsafe int
}

func count(findings []outcome.Finding) (t tally) {
	for _, finding := range findings {
		switch {
		case finding.Fixed():
			t.fixed++
			continue
		case finding.Fix == nil:
		case finding.Fix.Safe || finding.Fix.Required:
			t.fixable++
		default:
			t.unsafe++
		}
		if finding.Severity == outcome.Error {
			t.errors++
		} else {
			t.warnings++
		}
	}
	return t
}

func (t tally) String() string {
	var parts []string
	add := func(n int, text string) {
		if n > 0 {
			parts = append(parts, text)
		}
	}
	add(t.fixed, "fixed "+report.Count(t.fixed, "finding"))
	add(t.errors+t.warnings, report.Count(t.errors, "error")+", "+report.Count(t.warnings, "warning"))
	add(t.fixable, fmt.Sprintf("--fix mends %d", t.fixable))
	add(t.unsafe, fmt.Sprintf("--fix --unsafe-fixes mends %d", t.fixable+t.unsafe))
	if parts == nil {
		return "no findings"
	}
	return strings.Join(parts, "; ")
}
