package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

var editIsIgnored = &Rule{
	Name: "edit-is-ignored", Severity: outcome.Error, needsBase: true,
	Summary: "An edit lies under an entry, so no apply carries it out",
	Detail: "Only `--since` runs it, on resources that the revision has too. It follows locals, variables and the arguments of module calls. " +
		"Layout and comments are no edit. Where the source cannot tell whether the value has changed, you get a note.",
	Fix: "none",
}

// formOf leaves out what is no argument of the provider.
func formOf(scope evaluate.Scope, r *config.Resource) *evaluate.Form {
	return scope.FormOf(r.Declarations(), config.MetaArguments...)
}

// ignoredEdit is a change under one entry.
type ignoredEdit struct {
	evaluate.Edit
	entry rewrite.Entry
}

// versions is a resource as the revision has it and as it is now, both loaded.
type versions struct {
	then, now *config.Resource
	was, is   *env.Module
}

// editsUnder returns the most certain change under each entry, over the instances that both revisions have.
func (v versions) editsUnder(then, now evaluate.Scope) (found []ignoredEdit) {
	if hasNoInstance(then, v.then.Argument("count")) || hasNoInstance(now, v.now.Argument("count")) {
		return nil
	}
	before, frozen := map[string]evaluate.Scope{}, provider.Frozen(v.now)
	for _, instance := range then.Instances(v.then.Argument("for_each")) {
		before[strings.TrimPrefix(instance.Address(), then.Address())] = instance
	}
	for _, instance := range now.Instances(v.now.Argument("for_each")) {
		earlier, existed := before[strings.TrimPrefix(instance.Address(), now.Address())]
		if !existed {
			continue
		}
		was, is := formOf(earlier, v.then), formOf(instance, v.now)
		for _, effect := range frozen {
			found = keepSurest(found, ignoredEdit{v.editUnder(effect, was, is), effect.Entry})
		}
	}
	return found
}

func hasNoInstance(scope evaluate.Scope, count hcl.Expression) bool {
	text, _ := evaluate.Text(scope.Value(count))
	return text == "0"
}

func keepSurest(edits []ignoredEdit, edit ignoredEdit) []ignoredEdit {
	switch i := slices.IndexFunc(edits, func(other ignoredEdit) bool { return other.entry.Range == edit.entry.Range }); {
	case edit.Change == evaluate.Unchanged:
	case i < 0:
		return append(edits, edit)
	case edit.Change > edits[i].Change:
		edits[i] = edit
	}
	return edits
}

func (v versions) editUnder(effect rewrite.Effect, before, after *evaluate.Form) evaluate.Edit {
	path := effect.Ignores
	was := before.Follow(path)
	is := after.Follow(path)
	edit := evaluate.Compare(was, is)
	if edit.Change == evaluate.Unchanged || findMove(path, before, after) != nil {
		return evaluate.Edit{}
	}
	// An entry does nothing in an element that only one side has.
	for at, step := range path {
		wasElement := before.Follow(path[:at+1])
		if isElement := after.Follow(path[:at+1]); isPosition(step) && (wasElement == nil || isElement == nil) {
			return evaluate.Edit{}
		}
	}
	// To take a value out as it is handed over to others is the usual way to do that.
	if is == nil && !isFrozen(v.then, path) {
		return evaluate.Edit{}
	}
	if edit.Path = slices.Concat(path, edit.Path); v.mayBeReplaced(before, after) {
		edit.Change = evaluate.MayBeEdited
	}
	return edit
}

// mayBeReplaced goes by the resource's name, its triggers and the objects that it belongs
// to. A new object gets every configured value.
func (v versions) mayBeReplaced(before, after *evaluate.Form) bool {
	metadata := schema.Path{}.Attr("metadata").Index(0)
	identity := []schema.Path{schema.Path{}.Attr("name"), metadata.Attr("name"), metadata.Attr("namespace")}
	attributes, _ := v.now.Bodies()[0].JustAttributes()
	for name, attribute := range attributes {
		if strings.HasSuffix(name, "_id") {
			if identity = append(identity, schema.Path{}.Attr(name)); v.isRenamed(source.Parsed(attribute.Expr)) {
				return true
			}
		}
	}
	return v.now.Mentions("replace_triggered_by") || slices.ContainsFunc(identity, func(path schema.Path) bool {
		return differ(before, after, path) && !isFrozen(v.now, path)
	})
}

func isFrozen(r *config.Resource, path schema.Path) bool {
	return slices.ContainsFunc(provider.Frozen(r), func(e rewrite.Effect) bool { return e.Ignores.Covers(path) })
}

func differ(before, after *evaluate.Form, path schema.Path) bool {
	return evaluate.Compare(before.Follow(path), after.Follow(path)).Change != evaluate.Unchanged
}

// isRenamed reports whether an expression refers to a resource whose name argument is edited.
func (v versions) isRenamed(expr hcl.Expression) bool {
	nameIn := func(m *env.Module, reference schema.Path) *evaluate.Form {
		return m.Bare().FormOf(blocksOf(m, reference[0].Name, reference[1].Name))
	}
	return slices.ContainsFunc(expr.Variables(), func(traversal hcl.Traversal) bool {
		reference := schema.PathOf(traversal)
		return len(reference) > 2 && differ(nameIn(v.was, reference), nameIn(v.is, reference), schema.Path{}.Attr("name"))
	})
}

// spell turns the names that follow a map in a path into keys.
func spell(r *config.Resource, path schema.Path) string {
	if resolution, err := r.Resolve(path.Pattern()); err == nil && len(resolution.Paths) == 1 {
		return resolution.Paths[0].String()
	}
	for i := len(path) - 1; i > 0; i-- {
		if path[i].Kind == schema.AttrStep && !hclsyntax.ValidIdentifier(path[i].Name) {
			path = slices.Concat(path[:i].Key(path[i].Name), path[i+1:])
		}
	}
	return path.String()
}

// reportEdit returns a finding on a block, or a note if the edit is not certain.
func (c *checker) reportEdit(edit ignoredEdit, r *config.Resource, block config.Declaration, at hcl.Range,
	address string) (out outcome.Outcome) {
	entryAt := fmt.Sprintf("%s at %s:%d", edit.entry.Text, edit.entry.Range.Filename, edit.entry.Range.Start.Line)
	what := spell(r, edit.Path)
	if block.Type == "module" {
		what += " of " + r.Type + "." + r.Name
	}
	p := problem{rule: editIsIgnored, block: block, at: at, entry: edit.entry.Text, Remark: outcome.Remark{
		Text:   fmt.Sprintf("%s is edited, but no apply changes it on the existing object, because of the entry %s", what, entryAt),
		Advice: "take the entry out for one apply, or change the live object yourself; if the edit is only for new objects, add # " + policy.AllowWord + " edit-is-ignored"}}
	// A comment on the entry speaks for every edit under it.
	onEntry := problem{rule: editIsIgnored, block: r.Active().Declaration, at: edit.entry.Range}
	switch {
	case c.isAllowed(onEntry) || !c.shows(p):
	case edit.Change == evaluate.Edited:
		out.Findings = append(out.Findings, c.findings(address, p)...)
	default:
		out.Note(outcome.At(at, address), fmt.Sprintf("the source does not tell whether %s changes on an existing object, which the entry %s would prevent", what, entryAt),
			"tfignore audit shows the values that are not in force")
	}
	return out
}
