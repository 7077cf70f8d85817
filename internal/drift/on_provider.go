package drift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// From this many blocks with one key, a provider's setting is worth suggesting.
const suggestSettingFrom = 3

// home is the provider block that configures an instance.
type home struct {
	module *plan.Module
	block  *config.ProviderBlock
	// dir is what a command calls the module.
	dir string
}

// route is how a key gets into the settings of the providers that it has drifted under.
type route struct {
	setting provider.Setting
	entry   schema.Path
	homes   []home
}

func (p *proposer) routeOf(c plan.Group) (found route, ok bool) {
	// Not every provider's setting reaches a key that is in state already.
	if slices.ContainsFunc(c.Leaves, func(l plan.Leaf) bool { return l.Kind != plan.AddedKey && !l.InKeyedSet }) {
		return found, false
	}
	if found.setting, found.entry, ok = provider.SettingForKey(p.r, c.Path); !ok {
		return found, false
	}
	found.setting.Label = found.entry.String()
	for _, each := range c.Instances() {
		at, ok := p.homeOf(each, found.setting)
		if !ok {
			return found, false
		}
		if !slices.ContainsFunc(found.homes, func(h home) bool { return h.block.Place() == at.block.Place() }) {
			found.homes = append(found.homes, at)
		}
	}
	return found, true
}

// homeOf returns false if the provider has no block that this run may edit.
func (p *proposer) homeOf(of *plan.Instance, setting provider.Setting) (home, bool) {
	written, _, err := of.ModuleScope().ProviderOf(p.r)
	in := of.Plan.Root()
	if written != nil {
		in = p.ModuleOf(written.Parts[0].File.Module)
	}
	if err != nil || in == nil || in.Installed != nil {
		return home{}, false
	}
	blocks, _ := in.Providers() // ProviderOf has reported any error
	block, found := lists.Find(blocks, func(b *config.ProviderBlock) bool {
		if written == nil { // an empty block configures nothing, and can take the setting
			return setting.AppliesTo(b.Source) && !strings.Contains(b.Name, ".")
		}
		return b.Name == written.Name
	})
	if !found || !in.IsTarget(block.Parts[0].File) {
		return home{}, false
	}
	if in == of.Plan.Root() {
		return home{in, block, of.Plan.Env.Dir}, true
	}
	return home{in, block, in.Dir}, true
}

func (r route) command() string {
	command := provider.OnProviderCommand(r.entry)
	command.Write, command.Paths = true, slices.Compact(lists.Map(r.homes, func(at home) string { return at.dir }))
	return command.String()
}

// judgeKeyInSet decides on a key that no entry reaches.
func (p *proposer) judgeKeyInSet(d *decision) {
	d.left.Reason, d.taken.Grounds = outcome.OnlyOnProvider, outcome.AddedOutside
	if d.Has(plan.SavedKey) {
		d.taken.Grounds = outcome.AnyKeyInState
	}
	rivals := d.Rivals()
	if rivals != nil {
		d.blameRivals(rivals)
	}
	if route, ok := p.routeOf(d.Group); ok {
		d.mayTake, d.left.Command = true, route.command()
		d.take = p.OnProvider && rivals == nil && !isCut(d) && (!d.Has(plan.SavedKey) || p.DeletedKeys)
	}
}

// harms remembers why a setting must not be written, by its entry and its block.
type harms map[[2]string]error

func (s run) harmOf(r route, known harms) (notes outcome.Messages, _ error) {
	for _, at := range r.homes {
		key := [2]string{r.setting.Label, at.module.ID() + at.block.Name}
		if _, ok := known[key]; !ok {
			if _, known[key] = r.setting.Inspect(at.module.Module.Module, at.block); known[key] == nil {
				doubts, refusal := s.refuseConfigured([]provider.Setting{r.setting})
				notes, known[key] = append(notes, doubts...), refusal
			}
		}
		if known[key] != nil {
			return notes, known[key]
		}
	}
	return notes, nil
}

// moveToProviders proposes settings in place of the entries that they can replace.
func (s run) moveToProviders(blocks []*proposer) (out edit.Draft) {
	settings, known := map[*plan.Module][]provider.Setting{}, harms{}
	for _, p := range blocks {
		for _, d := range p.decisions {
			needsSetting := d.Leaves[0].InKeyedSet
			if !d.take || d.fields != nil || !s.OnProvider && !needsSetting {
				continue
			}
			route, ok := p.routeOf(d.Group)
			if !ok {
				continue
			}
			notes, err := s.harmOf(route, known)
			switch out.Append(notes); {
			case err != nil && needsSetting:
				out.Report(p.r.Place(), err)
				d.drop(outcome.EntryRefused)
			case err != nil:
				out.Note(outcome.Place{},
					fmt.Sprintf("%s gets entries, not a provider's setting: %s", route.entry, err), "")
			default:
				d.taken.Setting = "the provider's " + route.setting.Name()
				route.setting.Comment, route.setting.IsTyped = s.Comment, true
				route.settle(d)
				for _, at := range route.homes {
					isSame := func(other provider.Setting) bool { return other.Label == route.setting.Label }
					if !slices.ContainsFunc(settings[at.module], isSame) {
						settings[at.module] = append(settings[at.module], route.setting)
					}
				}
			}
		}
	}
	for _, in := range s.Modules {
		out.Join(mend.EditProviders(in.Module, settings[in], outcome.Add))
	}
	return out
}

// settle ties a decision to the edit of a provider block, or leaves it if every block has the setting already.
func (r route) settle(d *decision) {
	for _, at := range r.homes {
		if present, _ := r.setting.IsIn(at.block); !present { // EditProviders reports any error.
			d.change = outcome.Change{Place: at.block.Place(), Action: outcome.Add, Entry: r.setting.Entry()}
		}
	}
	if d.change.Entry == "" {
		d.drop(outcome.AlreadyIgnored)
	}
}

// suggestProviders points out a key that many blocks get an entry for.
func (s run) suggestProviders(blocks []*proposer) (out outcome.Messages) {
	if s.OnProvider {
		return nil
	}
	holders := map[string][]*proposer{}
	for _, p := range blocks {
		for _, d := range p.decisions {
			key, isKey := d.Path.FinalKey()
			if !isKey || d.taken.EditedFile == "" || len(holders[key]) == suggestSettingFrom ||
				slices.Contains(holders[key], p) {
				continue
			}
			route, ok := p.routeOf(d.Group)
			if !ok {
				continue
			}
			if holders[key] = append(holders[key], p); len(holders[key]) < suggestSettingFrom {
				continue
			}
			if _, harm := s.harmOf(route, harms{}); harm == nil {
				out.Note(outcome.Place{},
					fmt.Sprintf("%s gets an entry in many blocks, where one line in the provider's %s would do",
						route.entry, route.setting.Name()),
					"pass --on-provider to write that instead")
			}
		}
	}
	return out
}
