package drift

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// diagnoseMetadata explains the update of a release in which no argument changes.
func (p proposal) diagnoseMetadata(of *instance) {
	if of.action == updated && of.state.unknown.Get("metadata").Bool() && provider.IsHelmRelease(p.r) {
		p.out.Note(p.r.Place(), "only metadata changes, and "+provider.MetadataCause, provider.MetadataCure)
	}
}

func isMetadataDiagnosis(message outcome.Message) bool {
	return message.Advice == provider.MetadataCure
}

// noteOutsideValues reports a helm upgrade. It shows only in the drift of the
// release's metadata: the plan is quiet until an unrelated update reverts it.
func (p proposal) noteOutsideValues() error {
	const fate = " was set outside Terraform, and no entry keeps it: the release's next update reverts it"
	for _, each := range p.instances {
		differing := differingValues("", values{saved: releaseValues(each.state.saved), live: releaseValues(each.state.live)}, 0)
		if differing == nil || each.action == replaced {
			continue
		}
		if err := p.r.Load(); err != nil {
			return err
		}
		names, others := namesInSet(each, differing)
		for _, name := range names {
			advice := "in the module's source, take it out of set and add reuse_values = true"
			if p.r.Module.Call == "" {
				advice = "to hand it over: " + p.commandFor("add --reuse-values", p.r, schema.Path{}.Attr("set").Key(name))
			}
			p.out.Note(p.r.Place(), "the Helm value "+source.Quote(name)+fate, advice)
		}
		if others && !each.state.planned.Get("reuse_values").Bool() {
			p.out.Note(p.r.Place(), "a Helm value"+fate, "to keep it, add reuse_values = true and leave the value out of the configuration; tfignore add --reuse-values does that for one in set")
		}
	}
	return nil
}

// releaseValues reads metadata, which is a list in provider 2 and an object in 3.
func releaseValues(release gjson.Result) gjson.Result {
	return gjson.Parse(elementAt(release.Get("metadata").Array(), 0).Get("values").String())
}

// differingValues returns the dotted names of what differs from the saved values.
func differingValues(name string, v values, depth int) (names []string) {
	switch {
	case sameMember(v.saved, v.live):
	case depth < maxDepth && (v.saved.IsObject() || v.live.IsObject()):
		v.members(func(key string, member values) {
			names = append(names, differingValues(strings.TrimPrefix(name+"."+key, "."), member, depth+1)...)
		})
	default:
		names = []string{name}
	}
	return names
}

// namesInSet returns the names in set that are among the differing values, and
// whether any others differ. Those may come from anywhere, so they are not printed.
func namesInSet(of *instance, differing []string) (names []string, others bool) {
	for i, element := range of.state.planned.Get("set").Array() {
		name := element.Get("name").String()
		position := slices.Index(differing, strings.ReplaceAll(name, `\`, ""))
		if position >= 0 && !isMarked(of.plannedMarks, schema.Path{}.Attr("set").Index(i).Attr("name")) {
			names, differing = append(names, name), slices.Delete(differing, position, position+1)
		}
	}
	return names, len(differing) > 0
}
