package drift

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Options says how much of a plan's evidence to take.
type Options struct {
	AnyValue, DeletedKeys bool
	Comment               string
}

// Propose stages entries for the outside changes that the plan would revert,
// and lists the ones that it leaves.
func (m *Mapping) Propose(w *workspace.Workspace, options Options, out *outcome.Outcome) error {
	presets, err := policy.Presets()
	if err != nil {
		return err
	}
	// Where several presets have a field, the narrowest is the likeliest writer.
	slices.SortStableFunc(presets, func(a, b *policy.Preset) int { return entryCount(a) - entryCount(b) })
	m.each(out, func(r *workspace.Resource, instances []*instance, out *outcome.Outcome) error {
		return proposal{m, options, presets, r, instances, out}.run()
	})
	m.reportUnreached(w, out)
	if !m.plan.hasDrift && len(out.Changes) == 0 {
		out.Note(outcome.Place{File: m.plan.name}, "the plan records no outside change, which is also how a plan made with -refresh=false looks",
			"if it was, make it again without that flag: "+showCommand)
	}
	return nil
}

func entryCount(preset *policy.Preset) int {
	count := 0
	for _, rule := range preset.Rules {
		count += len(rule.Entries)
	}
	return count
}

// proposal decides for one source block.
type proposal struct {
	*Mapping
	Options
	presets   []*policy.Preset
	r         *workspace.Resource
	instances []*instance
	out       *outcome.Outcome
}

// candidate is a path and the leaves that all instances have there.
type candidate struct {
	path   schema.Path
	leaves []leaf
}

func (c candidate) has(k kind) bool {
	return slices.ContainsFunc(c.leaves, func(l leaf) bool { return l.kind == k })
}

func instancesOf(leaves []leaf) []*instance {
	instances := make([]*instance, len(leaves))
	for i, each := range leaves {
		instances[i] = each.instance
	}
	return slices.Compact(instances)
}

func groupByPath(leaves []leaf) []candidate {
	var groups []candidate
	positions := map[string]int{}
	for _, each := range leaves {
		text := each.path.String()
		if _, ok := positions[text]; !ok {
			positions[text], groups = len(groups), append(groups, candidate{path: each.path})
		}
		groups[positions[text]].leaves = append(groups[positions[text]].leaves, each)
	}
	return groups
}

func (p proposal) run() error {
	if !slices.ContainsFunc(p.instances, func(i *instance) bool { return i.actions != "no-op" }) {
		return nil
	}
	node, err := schemaOf(p.r)
	if missing := (*workspace.NoSchemaError)(nil); errors.As(err, &missing) {
		if slices.ContainsFunc(p.instances, func(i *instance) bool { return i.actions != "no-op" && !same(i.state.saved, i.state.live) }) {
			return outcome.Refuse("it changed outside Terraform, but "+missing.Error(), workspace.PullAdvice)
		}
		return nil
	}
	if err != nil {
		return err
	}
	outside, edits := p.sortLeaves(node)
	if provider.IsManifest(p.r) {
		p.noteManifest(outside)
		return nil
	}
	for _, edit := range edits {
		if onTop := slices.DeleteFunc(slices.Clone(edit.leaves), func(l leaf) bool { return l.kind != editedOnTop }); len(onTop) > 0 {
			p.out.Note(p.r.Place(), fmt.Sprintf("not ignored: %s changed both outside and in the configuration of %s, and the edit must apply",
				edit.path, addresses(instancesOf(onTop))), "")
		}
	}
	var wants []mend.Want
	for _, each := range outside {
		if want, ok := p.judge(each, edits); ok {
			wants = append(wants, want)
		}
	}
	return p.ensure(p.r, wants, p.out)
}

func schemaOf(r *workspace.Resource) (*schema.Node, error) {
	if err := r.Load(); err != nil {
		return nil, err
	}
	fitting, err := r.Fitting()
	if err != nil {
		return nil, err
	}
	return fitting[0].Node, nil
}

// sortLeaves separates the outside changes that may be proposed from the edits.
func (p proposal) sortLeaves(node *schema.Node) (outside, edits []candidate) {
	var outsideLeaves, editLeaves []leaf
	for _, each := range p.instances {
		leaves := classify(each, node)
		proposable := each.actions == "update" || replacedByDrift(each, leaves)
		for _, found := range leaves {
			if found.kind.isEdit() {
				editLeaves = append(editLeaves, found)
			} else if proposable {
				outsideLeaves = append(outsideLeaves, found)
			}
		}
		if len(leaves) == 0 && each.state.unknown.Get("metadata").Bool() && each.actions == "update" && provider.IsHelmRelease(p.r) {
			p.out.Note(p.r.Place(), "only metadata changes, and "+provider.MetadataCause, provider.MetadataCure)
		}
	}
	return groupByPath(outsideLeaves), groupByPath(editLeaves)
}

// replacedByDrift reports whether outside changes alone force a replacement.
func replacedByDrift(of *instance, leaves []leaf) bool {
	forcing := of.replacePaths.Array()
	if len(forcing) == 0 || of.reason != "" && of.reason != "replace_because_cannot_update" {
		return false
	}
	for _, path := range forcing {
		steps, byDrift := stepsOf(path), false
		for _, each := range leaves {
			if overlaps(each.path, steps) {
				if byDrift = !each.kind.isEdit() && each.kind != savedKey; !byDrift {
					return false
				}
			}
		}
		if !byDrift {
			return false
		}
	}
	return true
}

func overlaps(path schema.Path, steps []string) bool {
	for i, step := range path[:min(len(path), len(steps))] {
		if step.Kind == schema.IndexStep && strconv.Itoa(step.Index) != steps[i] || step.Kind != schema.IndexStep && step.Name != steps[i] {
			return false
		}
	}
	return true
}

func (p proposal) noteManifest(outside []candidate) {
	var paths []schema.Path
	for _, each := range outside {
		for _, found := range each.leaves {
			if len(found.inner) > 0 {
				paths = append(paths, found.inner)
			}
		}
	}
	if paths != nil {
		p.out.Note(p.r.Place(), "it changed outside Terraform, but no entry works: "+provider.ManifestReason, provider.ComputedFieldsAdvice(p.r, paths...))
	}
}

// judge returns the entry for an outside change, or says why it is left.
func (p proposal) judge(c candidate, edits []candidate) (mend.Want, bool) {
	var conflicts []leaf
	for _, edit := range edits {
		if c.path.Covers(edit.path) || edit.path.Covers(c.path) {
			conflicts = append(conflicts, edit.leaves...)
		}
	}
	cause, held := p.grounds(c)
	if conflicts != nil {
		text := fmt.Sprintf("not ignored: %s changed outside, but an entry would also hide the edit to %s in %s", c.path, conflicts[0].path, addresses(instancesOf(conflicts)))
		if held == "" {
			p.out.Report(p.r.Place(), outcome.Refuse(text, "apply the edit first, or give that instance a resource block of its own"))
		} else {
			p.out.Note(p.r.Place(), text, "")
		}
		return mend.Want{}, false
	}
	// The plan's values may have a shape that the source cannot take.
	if _, _, err := provider.Resolve(p.r, c.path.Pattern()); err != nil {
		p.out.Note(p.r.Place(), fmt.Sprintf("not ignored: %s changed outside, but %s", c.path, err), "")
		return mend.Want{}, false
	}
	if held != "" {
		p.out.Note(p.r.Place(), fmt.Sprintf("not ignored: %s %s", c.path, held), "to accept it: "+p.addCommand(c.path))
		return mend.Want{}, false
	}
	want := mend.Want{Path: c.path, Comment: p.Comment, Remarks: []provider.Remark{{Text: fmt.Sprintf("%s %s", c.path, cause)}}}
	if drifted := instancesOf(c.leaves); len(drifted) < len(p.instances) {
		want.Remarks[0].Text += fmt.Sprintf(", in %s; the entry also covers the %d of this block's %d instances that did not change there",
			addresses(drifted), len(p.instances)-len(drifted), len(p.instances))
	}
	return want, true
}

// grounds returns why a change is taken or else why it is held back.
// Ignoring a change can hide an intrusion.
func (p proposal) grounds(c candidate) (cause, held string) {
	routine, machine := p.presetFor(c.path)
	switch {
	case c.has(inexact):
		i := slices.IndexFunc(c.leaves, func(l leaf) bool { return l.kind == inexact })
		return "", fmt.Sprintf("changed outside, and no exact entry works: %s. The smallest that does is %s, which also hides your own edits to all of it", c.leaves[i].why, c.path)
	case c.has(savedKey) && machine != "":
		return "is in state and not in the configuration, and people do not write it (preset " + machine + ")", ""
	case c.has(savedKey) && p.DeletedKeys:
		return "is in state and not in the configuration", ""
	case c.has(savedKey):
		return "", "is in state and not in the configuration, so an outsider added it earlier or you deleted its line (--deleted-keys takes all such keys)"
	case routine != "":
		return "changed outside (preset " + routine + ")", ""
	case !c.has(changed) && provider.IsMetadataMap(c.path[:len(c.path)-1]):
		return "was added outside", ""
	case p.AnyValue:
		return "changed outside", ""
	}
	return "", "changed outside, and ignoring that could hide an intrusion (--any-value takes all such changes)"
}

// presetFor names the first routine preset that has the path, and the first that
// marks it as written by machines.
func (p proposal) presetFor(path schema.Path) (routine, machine string) {
	for _, preset := range p.presets {
		for _, rule := range preset.Rules {
			if rule.OnProvider || !slices.ContainsFunc(rule.Entries, func(e schema.Pattern) bool { return e.Match(path) }) || !rule.Selects(p.r.Type, p.r.Name) {
				continue
			}
			if routine == "" && preset.Routine {
				routine = preset.Name
			}
			if machine == "" && rule.MachineWritten {
				machine = preset.Name
			}
		}
	}
	return routine, machine
}

func (p proposal) addCommand(path schema.Path) string {
	words := []string{"tfignore add -w -r", outcome.ShellWord(p.r.Type + "." + p.r.Name), outcome.ShellWord(path.String())}
	if call := p.r.Module.Call; call != "" {
		return strings.Join(append(words, outcome.ShellWord("--modules="+call), outcome.ShellPath(p.tree.Root.Dir)), " ")
	}
	return strings.Join(append(words, outcome.ShellPath(p.r.Active().File.Name)), " ")
}

// ensure stages entries, unless the resource is in someone else's module.
func (m *Mapping) ensure(r *workspace.Resource, wants []mend.Want, out *outcome.Outcome) error {
	switch {
	case len(wants) == 0:
		return nil
	case !r.Module.Reaches():
		return outcome.Refuse(fmt.Sprintf("it needs %s, but lies in a module from a registry or git, which is not yours to edit", mend.Spell(wants)),
			"pass --modules to write an override into the installed copy, or change the module at its source")
	}
	return mend.Ensure(r, m.modules[""].scope, wants, mend.Mode{}, out)
}
