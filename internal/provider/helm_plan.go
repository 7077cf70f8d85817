package provider

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// HiddenChange is an outside change that a plan does not list.
type HiddenChange struct {
	// Path is how the change is listed.
	Path string
	outcome.Remark
	// Cause is set where the change may not be an outsider's.
	Cause outcome.Cause
	// HandOver, if set, is the entry that add --reuse-values takes to keep it.
	HandOver schema.Path
}

func explainMetadata(of *planfile.Instance) *outcome.Remark {
	if of.Action != planfile.Updated || !of.State.Unknown.Get("metadata").Bool() {
		return nil
	}
	return &outcome.Remark{Text: "only metadata changes, and " + metadataCause, Advice: metadataCure}
}

// outsideValues finds a helm upgrade. It shows only in the drift of the release's
// metadata: the plan is quiet until an unrelated update reverts it.
func outsideValues(of *planfile.Instance, _ *config.Resource, _ evaluate.Scope) (changes []HiddenChange) {
	const fate = " was set outside Terraform, and no entry keeps it: the release's next update reverts it"
	if of.Action == planfile.Replaced {
		return nil
	}
	names, others := namesInSet(of,
		differingValues("", planfile.Values{Saved: releaseValues(of.State.Saved),
			Live: releaseValues(of.State.Live)}, 0))
	for _, name := range names {
		entry := schema.Path{}.Attr("set").Key(name)
		changes = append(changes, HiddenChange{Path: entry.String(), HandOver: entry,
			Remark: outcome.Remark{Text: "the Helm value " + source.Quote(name) + fate,
				Advice: "in the module's source, take it out of set and add reuse_values = true"}})
	}
	if others && !of.State.Planned.Get(reuseValues).Bool() {
		changes = append(changes, HiddenChange{Path: "values", Remark: outcome.Remark{Text: "a Helm value" + fate,
			Advice: "to keep it, add reuse_values = true and leave the value out of the configuration; " +
				"tfignore add --reuse-values does that for one in set"}})
	}
	return changes
}

// releaseValues reads metadata, which is a list in provider 2 and an object in 3.
func releaseValues(release gjson.Result) gjson.Result {
	return gjson.Parse(planfile.ElementAt(release.Get("metadata").Array(), 0).Get("values").String())
}

// differingValues returns the dotted names of what differs from the saved values.
func differingValues(name string, v planfile.Values, depth int) (names []string) {
	switch {
	case planfile.SameMember(v.Saved, v.Live):
	case depth < planfile.MaxDepth && (v.Saved.IsObject() || v.Live.IsObject()):
		v.Members(func(key string, member planfile.Values) {
			names = append(names, differingValues(strings.TrimPrefix(name+"."+key, "."), member, depth+1)...)
		})
	default:
		names = []string{name}
	}
	return names
}

// namesInSet returns the names in set that are among the differing values, and
// whether any others differ. Those may come from anywhere, so they are not printed.
func namesInSet(of *planfile.Instance, differing []string) (names []string, others bool) {
	for i, element := range of.State.Planned.Get("set").Array() {
		name := element.Get("name").String()
		position := slices.Index(differing, strings.ReplaceAll(name, `\`, ""))
		if position >= 0 && !planfile.IsMarked(of.PlannedMarks, schema.Path{}.Attr("set").Index(i).Attr("name")) {
			names, differing = append(names, name), slices.Delete(differing, position, position+1)
		}
	}
	return names, len(differing) > 0
}
