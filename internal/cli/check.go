package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/tfignore/tfignore/internal/lint"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/since"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
)

func checkCommand() *command {
	return &command{
		name: "check", arguments: "[TARGET...]", summary: "lint existing entries and enforce .tfignore.hcl",
		about: "# tfignore:allow RULE reason, on or above an entry or above its resource, silences a rule.\n\n" +
			"Rules:\n" + ruleTable(),
		examples: `tfignore check
tfignore check --since origin/main
tfignore check --diff --unsafe-fixes
tfignore check --format sarif > tfignore.sarif`,
		flags: "fix" + writeFlags + "unsafe-fixes strict since stdin-filename preset" + selectFlags +
			"modules schema format",
		run: (*invocation).checkEntries,
	}
}

func ruleTable() string {
	return strings.Join(lists.Map(lint.Rules, func(rule *lint.Rule) string {
		return fmt.Sprintf("  %-22s %-8s %s", rule.Name, rule.Level(), rule.Summary)
	}), "\n")
}

func (run *invocation) checkEntries() (outcome.Result, error) {
	if err := run.validateStdin(); err != nil {
		return outcome.Result{}, err
	}
	rules, err := run.presetRules(policy.Rule{})
	if err != nil {
		return outcome.Result{}, err
	}
	options := lint.Options{Fix: run.asksForEdits(), UnsafeFixes: run.unsafeFixes, Rules: rules,
		Previews: run.chosenFormat().PrintsFixEdits}
	w, err := run.workspace()
	if err != nil {
		return outcome.Result{}, err
	}
	if run.stdinName != "" {
		run.printsBuffer, run.write = run.write, false
		if w, run.buffer, err = run.readBuffer(w); err != nil {
			return outcome.Result{}, err
		}
	}
	named := run.targets()
	if run.since != "" {
		base, err := run.openBase(w)
		if err != nil {
			return outcome.Result{}, err
		}
		defer base.Close()
		named, options.Base = run.args, base
	}
	run.showDirectories(w)
	out, err := lint.Run(run.ctx, w, named, options)
	return outcome.Result{Kind: outcome.Findings, Outcome: out}, run.explainTarget(err)
}

// hookRevision stands for the revision that pre-commit compares with. No branch can have this name.
const hookRevision = ":pre-commit"

func (run *invocation) openBase(w *workspace.Workspace) (*since.Base, error) {
	if i := slices.IndexFunc(run.args, func(arg string) bool { return strings.HasPrefix(arg, "-var") }); i >= 0 {
		return nil, usage("check takes no ", run.args[i], ": it finds the variable files by itself, and an ",
			"environment block in .tfignore.hcl can name them")
	}
	if run.since != hookRevision {
		return since.Open(run.ctx, w, run.since, run.targets()[0], true)
	}
	base, err := since.Open(run.ctx, w, cmp.Or(os.Getenv("PRE_COMMIT_FROM_REF"), "HEAD"), run.targets()[0], true)
	if err == nil {
		base.KeepToCommit(run.args)
	}
	return base, err
}

func (run *invocation) validateStdin() error {
	switch {
	case run.stdinName == "" && slices.Contains(run.args, "-"):
		return usage("- needs --stdin-filename NAME, since a file is checked together with its directory")
	case run.stdinName == "":
	case len(run.args) > 0 && !slices.Equal(run.args, []string{"-"}):
		return usage("with --stdin-filename, the only target is -")
	case run.modules != nil:
		return usage("--stdin-filename checks one file, so it cannot take --modules")
	case run.write && !run.diff && run.format != formatText:
		return usage("the fixed text and --format ", run.format, " cannot share stdout")
	case term.IsTerminal(int(os.Stdin.Fd())):
		return usage("--stdin-filename reads the file's text from a pipe, and stdin is a terminal")
	}
	return nil
}

// readBuffer makes the text on stdin the only target, in the place of its file.
func (run *invocation) readBuffer(w *workspace.Workspace) (_ *workspace.Workspace, text []byte, err error) {
	read := func() ([]byte, error) { return source.ReadStream(run.stdinName, os.Stdin, source.MaxBytes) }
	if text, err = untilInterrupted(run.ctx, read); err != nil {
		return nil, nil, err
	}
	run.args = []string{run.stdinName}
	w, err = w.WithBuffer(run.stdinName, text)
	return w, text, err
}

// fixedBuffer returns the text with its fixes. Without any it is the text as it
// came, since an editor puts whatever is printed in the buffer's place.
func fixedBuffer(text []byte, out outcome.Outcome) string {
	out.MarkFixed()
	if len(out.Files) > 0 {
		text = out.Files[0].After
	}
	return string(text)
}

func listCommand() *command {
	return &command{
		name: "list", arguments: "[TARGET...]", summary: "show what is ignored, and where",
		about: "It shows each entry with its comment and its preset, and also provider patterns,\n" +
			"computed_fields and ignore_fields.",
		examples: "tfignore list --summary\ntfignore list -t 'aws_*' --format json",
		flags:    selectFlags + "modules summary schema format",
		run:      (*invocation).list,
	}
}

func (run *invocation) list() (outcome.Result, error) {
	kind, visit := outcome.Entries, lint.List
	if run.summary {
		if !slices.Contains([]string{formatText, formatJSON, "markdown"}, run.format) {
			return outcome.Result{}, usage("--summary prints text, json or markdown")
		}
		kind, visit = outcome.Overview, lint.ListJudged
	}
	out, err := run.visitTargets(visit)
	return outcome.Result{Kind: kind, Outcome: out}, err
}
