package lint

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// checkChanges looks for ignored edits in a module and in those that it calls. An edit
// in one file may reach a resource in another, so it goes by the whole directory.
func (c *checker) checkChanges() (out outcome.Outcome) {
	m := c.module
	if !c.isOn(editIsIgnored.Name) {
		return out
	}
	for _, r := range c.withEntries(m.Module) {
		if then := c.before.resource(r.Parts[0].Declaration); then != nil && !m.Excludes(r.Parts[0].File) {
			out.Merge(c.checkOwnEdits(versions{then, r, c.before.moduleOf(then), m.Module}))
		}
	}
	if calls, _ := m.Find("module", "source"); len(calls) > 0 {
		for dir := range c.before.dirsOf(calls[0].File) {
			if then := c.before.revision.Module(dir); then != nil && len(then.Files) > 0 {
				out.Merge(c.checkCalls(then.Module))
				break
			}
		}
	}
	return out
}

// withEntries returns a module's selected resources that have a list, loaded.
func (c *checker) withEntries(m *env.Module) []*config.Resource {
	word := ignoreChanges
	if m.HasOverrides {
		word = "resource"
	}
	blocks, _ := m.Find("resource", word) // a target that does not parse has been reported
	return slices.DeleteFunc(m.Resources(blocks), func(r *config.Resource) bool {
		return !r.Mentions(ignoreChanges) || !c.module.Selector.SelectsIn(m.Installed.CallPaths(), r.Type, r.Name) || r.Load() != nil
	})
}

func (c *checker) checkOwnEdits(v versions) (out outcome.Outcome) {
	if c.before.unchanged(v.then.Declarations(), v.now.Declarations(), v.was) || v.then.Load() != nil {
		return out
	}
	edits := v.editsUnder(v.was.Bare(), v.is.Bare())
	if v.now.Mentions("var") || v.now.Mentions("local") || v.then.Mentions("var") || v.then.Mentions("local") {
		edits = nil
		for _, pair := range pairScopes(v.was, v.is) {
			for _, edit := range v.editsUnder(pair[0], pair[1]) {
				edits = keepSurest(edits, edit)
			}
		}
	}
	for _, edit := range edits {
		at := edit.At
		if !slices.ContainsFunc(v.now.Parts, func(p *config.Part) bool { return p.File.Name == at.Filename }) {
			at = edit.entry.Range
		}
		out.Merge(c.reportEdit(edit, v.now, v.now.PartAt(at).Declaration, at, v.now.Address()))
	}
	return out
}

// pairScopes returns a module's scopes in both revisions. Both get the arguments that its callers pass today.
func pairScopes(was, is *env.Module) (pairs [][2]evaluate.Scope) {
	for _, instance := range is.Instances() {
		switch e := instance.Environment; {
		case e == nil || e.Path != is.Path || e.Unit != nil:
			pairs = append(pairs, [2]evaluate.Scope{was.With(instance), instance.Scope})
		case !e.MayBeUnused:
			pairs = append(pairs, [2]evaluate.Scope{was.In(e), instance.Scope})
		}
	}
	return pairs
}

// unchanged saves the evaluation of a block whose text is the same, where no local or variable has changed either.
func (e *earlier) unchanged(then, now []config.Declaration, was *env.Module) bool {
	if !slices.EqualFunc(then, now, func(a, b config.Declaration) bool { return bytes.Equal(a.Text, b.Text) }) {
		return false
	}
	is := e.now.Module
	same, _ := e.sameInputs.Get(was, func() (bool, error) { return slices.Equal(inputTexts(was, is), inputTexts(is, was)), nil })
	return same
}

// inputTexts returns what defines a module's locals and variables, less the files that another version has too.
func inputTexts(m, other *env.Module) (texts []string) {
	for _, name := range m.VarFiles {
		text, _ := m.Project.Read(name, filepath.Join(m.Path, name), source.MaxBytes)
		texts = append(texts, string(text))
	}
	for _, file := range m.Files {
		if slices.ContainsFunc(other.Files, func(f *config.File) bool { return bytes.Equal(f.Source(), file.Source()) }) {
			continue
		}
		blocks, _ := file.Blocks("locals", "variable") // a target that does not parse has been reported
		for _, block := range blocks {
			if block.Type == "locals" || block.Type == "variable" {
				texts = append(texts, string(block.Text))
			}
		}
	}
	return texts
}

// checkCalls follows the module calls whose arguments have changed down to the resources that get them.
func (c *checker) checkCalls(then *env.Module) (out outcome.Outcome) {
	now := c.module.Module
	oldBlocks, _ := then.Find("module", "source")
	if blocks, _ := now.Find("module", "source"); c.before.unchanged(oldBlocks, blocks, then) {
		return out
	}
	oldCalls, _ := then.Calls()
	calls, _ := now.Calls()
	for _, call := range calls {
		former := now.FormerAddresses("module." + call.Name)
		i := slices.IndexFunc(oldCalls, func(old *config.ModuleCall) bool { return slices.Contains(former, "module."+old.Name) })
		if i < 0 || c.module.Excludes(call.Parts[0].File) || c.before.unchanged(oldCalls[i].Parts, call.Parts, then) {
			continue
		}
		// Both versions of the call lead to today's module, so an edit to that is not reported twice.
		was, is := then.Alone().FormOf(oldCalls[i].Parts, "source", "version"), now.Alone().FormOf(call.Parts, "source", "version")
		if evaluate.Compare(was, is).Change != evaluate.Unchanged || config.Argument(call.Parts, "for_each") != nil {
			out.Merge(c.checkCall(then, oldCalls[i], call))
		}
	}
	return out
}

func (c *checker) checkCall(then *env.Module, oldCall, call *config.ModuleCall) (out outcome.Outcome) {
	node := c.module.Tree().Child(call)
	if node.Err != nil {
		out.Skips = append(out.Skips, outcome.Remark{Text: "an edited module call was not followed, since " + node.Err.Error(), Advice: "run terraform init first"})
		return out
	}
	resources := map[*env.Module][]*config.Resource{}
	for _, each := range append(node.Descendants(), node) {
		if each.Err == nil && resources[each.Module] == nil {
			if found := c.withEntries(each.Module); len(found) > 0 {
				resources[each.Module] = found
			}
		}
	}
	if len(resources) == 0 {
		return out
	}
	before, after := then.Alone(), c.module.Alone()
	if !c.module.IsRoot() && len(c.module.Callers()) > 0 {
		before, after = then.Bare(), c.module.Bare()
	}
	if hasNoInstance(before, config.Argument(oldCall.Parts, "count")) || hasNoInstance(after, config.Argument(call.Parts, "count")) {
		return out
	}
	earlier := map[string]evaluate.Scope{}
	for _, instance := range node.CallsThrough(before, oldCall) {
		earlier[strings.Replace(instance.Inside.Address(), "/"+oldCall.Name+"/", "/"+call.Name+"/", 1)] = instance.Inside
	}
	edits := map[*config.Resource][]ignoredEdit{}
	var order []*config.Resource
	for _, instance := range node.CallsThrough(after, call) {
		if was, existed := earlier[instance.Inside.Address()]; existed {
			for _, r := range resources[instance.Module] {
				for _, edit := range (versions{r, r, instance.Module, instance.Module}).editsUnder(was, instance.Inside) {
					edits[r], order = keepSurest(edits[r], edit), append(order, r)
				}
			}
		}
	}
	for _, r := range order {
		for _, edit := range edits[r] {
			out.Merge(c.reportEdit(edit, r, call.Parts[0], call.Parts[0].Header(), "module."+call.Name+"."+strings.TrimPrefix(r.Address(), "module."+call.Name+".")))
		}
		delete(edits, r)
	}
	return out
}
