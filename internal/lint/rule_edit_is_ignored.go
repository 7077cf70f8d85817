package lint

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/since"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
)

var editIsIgnored = &Rule{
	Name: "edit-is-ignored", Severity: outcome.Error, needsBase: true,
	Summary: "An edit lies under an entry, so no apply carries it out",
	Detail: "Only `--since` runs it, on objects that the revision has too. In each environment it follows a value " +
		"through locals, variables, variable files, Terragrunt `inputs`, module calls and the files that the code " +
		"reads. Layout and comments are no edit.",
	Fix: "none; the finding prints the `tfignore once` command that applies the edit",
}

var editMayBeIgnored = &Rule{
	Name: "edit-may-be-ignored", Severity: outcome.Warning, needsBase: true,
	Summary: "An edit may lie under an entry, and the source does not tell",
	Detail: "Only `--since` runs it. The finding says what is not known: the value, whether the object is replaced " +
		"anyway, or which variable files are passed. Whatever silences `edit-is-ignored` silences it too.",
	Fix: "none; `tfignore audit` lets Terraform tell",
}

// editReporter turns a comparison into findings, under the policy and the comments of each resource's module.
type editReporter struct {
	workspace *workspace.Workspace
	checkers  map[*env.Module]*checker
	// allowances holds those of the edited files, by path.
	allowances map[string]*allowances
}

func reportEdits(w *workspace.Workspace, result since.Result) (out outcome.Outcome) {
	r := editReporter{w, map[*env.Module]*checker{}, map[string]*allowances{}}
	for _, edit := range result.Edits {
		if finding, shows := r.report(edit); shows {
			out.Findings = append(out.Findings, finding)
		}
	}
	for _, cut := range result.CutOff {
		if c := r.checkerOf(cut.Module); c.isOn(editIsIgnored.Name) && c.isOn(editMayBeIgnored.Name) {
			out.Findings = append(out.Findings, c.reportCutOff(cut))
		}
	}
	for _, skip := range result.Skips {
		out.Skips = append(out.Skips, skip.Remark)
	}
	return out
}

func (r editReporter) checkerOf(m *env.Module) *checker {
	if r.checkers[m] == nil {
		r.checkers[m] = &checker{module: r.workspace.Whole(m)}
	}
	return r.checkers[m]
}

func (r editReporter) report(edit since.Edit) (_ outcome.Finding, shows bool) {
	c, rule := r.checkerOf(edit.Module), editIsIgnored
	if edit.Doubt != "" {
		rule = editMayBeIgnored
	}
	if !c.isOn(editIsIgnored.Name) || !c.isOn(rule.Name) || c.module.Excludes(edit.Resource.Parts[0].File) ||
		r.isAllowed(edit, editIsIgnored) || r.isAllowed(edit, rule) {
		return outcome.Finding{}, false
	}
	finding := outcome.FindingAt(edit.Place.Range, edit.Address, edit.Place.Excerpt)
	if edit.Place.IsHidden {
		finding.Excerpt = outcome.Excerpt{Subject: "(not shown, since it may hold a secret)"}
	}
	finding.Rule, finding.Severity = rule.Name, c.severityOf(problem{rule: rule})
	finding.Entry, finding.Environment, finding.Remark = edit.Entry.Text, edit.Environments[0], describeEdit(edit)
	return finding, true
}

// isAllowed looks for a comment at the edited line, at the entry, above the resource or a call that leads to it, and
// at each line of those on the value's way.
func (r editReporter) isAllowed(edit since.Edit, rule *Rule) bool {
	c, p := r.checkerOf(edit.Module), problem{rule: rule}
	if r.allowances[edit.Place.Path] == nil {
		r.allowances[edit.Place.Path] = readAllowances(edit.Place.Filename, edit.Place.Text)
	}
	return r.allowances[edit.Place.Path].allows(p, edit.Place.Start.Line) ||
		slices.ContainsFunc(slices.Concat(edit.Resource.Declarations(), edit.Calls),
			func(block config.Declaration) bool {
				lines := []int{block.Range.Start.Line}
				for _, at := range append(slices.Clip(edit.Trail), edit.Entry.Range) {
					if block.Range.Overlaps(at) {
						lines = append(lines, at.Start.Line)
					}
				}
				return c.allowancesIn(block.File).allows(p, lines...)
			})
}

func describeEdit(edit since.Edit) outcome.Remark {
	at := edit.Entry.Range
	entry := fmt.Sprintf("the entry %s at %s:%d", edit.Entry.Text, at.Filename, at.Start.Line)
	what := edit.What
	if edit.Place.Filename != edit.Resource.Parts[0].File.Name {
		what += " of " + edit.Resource.Local().String()
	}
	apply := ": take the entry out for one apply"
	if edit.Once.Name != "" {
		apply = ": " + edit.Once.String()
	}
	if edit.Unnamed > 0 {
		apply = fmt.Sprintf(" to all but %d of the instances", edit.Unnamed) + apply
	}
	if len(edit.Environments) > 1 {
		apply = " in " + edit.Environments[0] + apply
	}
	allow := "# " + policy.AllowWord + " edit-is-ignored"
	if edit.Doubt != "" {
		return outcome.Remark{
			Text: fmt.Sprintf("%s may be edited%s, and %s would keep that from being applied: %s", what,
				inEnvironments(edit.Environments), entry, edit.Doubt),
			Advice: "if it is not to be applied, add " + allow + "; if the plan lacks it, apply it" + apply}
	}
	return outcome.Remark{
		Text: fmt.Sprintf("%s is edited%s, but no apply changes it on the existing object, because of %s", what,
			inEnvironments(edit.Environments), entry),
		Advice: "if the edit is only for new objects, add " + allow + "; to apply it" + apply}
}

// inEnvironments leaves out the current directory, if that is the only one.
func inEnvironments(names []string) string {
	if slices.Equal(names, []string{"."}) {
		return ""
	}
	return " in " + source.FirstFew(names, 3)
}

func (c *checker) reportCutOff(cut since.CutOff) outcome.Finding {
	file := cut.Module.Files[0]
	start := hcl.Range{Filename: file.Name, Start: hcl.InitialPos, End: hcl.InitialPos}
	finding := outcome.FindingAt(start, filepath.ToSlash(cut.Environment.Name), file.Excerpt(start))
	finding.Rule, finding.Severity = editMayBeIgnored.Name, c.severityOf(problem{rule: editMayBeIgnored})
	finding.Environment = cut.Environment.Name
	finding.Text = "the code" + inEnvironments([]string{cut.Environment.Name}) +
		" takes too much work to evaluate, so only a part of it was compared"
	finding.Advice = "tfignore audit shows the values that are not deployed"
	return finding
}
