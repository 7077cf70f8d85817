package drift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// From this many blocks with one key, a provider's setting is worth suggesting.
const suggestSettingFrom = 3

// home is the provider block that configures an instance.
type home struct {
	module *module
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

func (p *proposer) routeOf(c candidate) (found route, ok bool) {
	// Not every provider's setting reaches a key that is in state already.
	if slices.ContainsFunc(c.leaves, func(l leaf) bool { return l.kind != addedKey && !l.inKeyedSet }) {
		return found, false
	}
	if found.setting, found.entry, ok = provider.SettingForKey(p.r, c.path); !ok {
		return found, false
	}
	found.setting.Label = found.entry.String()
	for _, each := range c.instances() {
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
func (p *proposer) homeOf(of *instance, setting provider.Setting) (home, bool) {
	written, _, err := of.in.scope.ProviderOf(p.r)
	in := of.plan.modules[""].module
	if written != nil {
		in = p.byID[written.Parts[0].File.Module.ID()]
	}
	if err != nil || in == nil || in.Installed != nil {
		return home{}, false
	}
	blocks, _ := in.Providers() // ProviderOf has reported any error
	i := slices.IndexFunc(blocks, func(b *config.ProviderBlock) bool {
		if written == nil { // an empty block configures nothing, and can take the setting
			return setting.AppliesTo(b.Source) && !strings.Contains(b.Name, ".")
		}
		return b.Name == written.Name
	})
	if i < 0 || !in.IsTarget(blocks[i].Parts[0].File) {
		return home{}, false
	}
	if in == of.plan.modules[""].module {
		return home{in, blocks[i], of.plan.root}, true
	}
	return home{in, blocks[i], in.Dir}, true
}

func (r route) command() string {
	words := []string{"tfignore add --on-provider -w", outcome.ShellWord(r.entry.String())}
	for _, at := range r.homes {
		words = append(words, outcome.ShellPath(at.dir))
	}
	return strings.Join(slices.Compact(words), " ")
}

// judgeKeyInSet decides on a key that no entry reaches.
func (p *proposer) judgeKeyInSet(d *decision) {
	d.left.Reason, d.taken.Grounds = outcome.OnlyOnProvider, outcome.AddedOutside
	if d.has(savedKey) {
		d.taken.Grounds = outcome.AnyKeyInState
	}
	rivals := d.rivals()
	if rivals != nil {
		d.blameRivals(rivals)
	}
	if route, ok := p.routeOf(d.candidate); ok {
		d.mayTake, d.left.Command = true, route.command()
		d.take = p.OnProvider && rivals == nil && (!d.has(savedKey) || p.DeletedKeys)
	}
}

// harms remembers why a setting must not be written, by its entry and its block.
type harms map[[2]string]error

func (m *Mapping) harmOf(r route, known harms) (notes outcome.Messages, _ error) {
	for _, at := range r.homes {
		key := [2]string{r.setting.Label, at.module.ID() + at.block.Name}
		if _, ok := known[key]; !ok {
			if _, known[key] = r.setting.Inspect(at.module.Module.Module, at.block); known[key] == nil {
				doubts, refusal := m.refuseConfigured([]provider.Setting{r.setting})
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
func (m *Mapping) moveToProviders(blocks []*proposer, options Options) (out edit.Draft) {
	settings, known := map[*module][]provider.Setting{}, harms{}
	for _, p := range blocks {
		for _, d := range p.decisions {
			needsSetting := d.leaves[0].inKeyedSet
			if !d.take || d.fields != nil || !options.OnProvider && !needsSetting {
				continue
			}
			route, ok := p.routeOf(d.candidate)
			if !ok {
				continue
			}
			notes, err := m.harmOf(route, known)
			switch out.Append(notes); {
			case err != nil && needsSetting:
				out.Report(p.r.Place(), err)
				d.take, d.left.Reason, d.left.Command = false, outcome.EntryRefused, ""
			case err != nil:
				out.Note(outcome.Place{}, fmt.Sprintf("%s gets entries, not a provider's setting: %s", route.entry, err), "")
			default:
				d.taken.Setting = "the provider's " + route.setting.Name()
				route.setting.Comment, route.setting.IsTyped = options.Comment, true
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
	for _, in := range m.modules {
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
		d.take, d.left.Reason, d.left.Command = false, outcome.AlreadyIgnored, ""
	}
}

// suggestProviders points out a key that many blocks get an entry for.
func (m *Mapping) suggestProviders(blocks []*proposer, options Options) (out outcome.Messages) {
	if options.OnProvider {
		return nil
	}
	holders := map[string][]*proposer{}
	for _, p := range blocks {
		for _, d := range p.decisions {
			key, isKey := d.path.FinalKey()
			if !isKey || d.taken.EditedFile == "" || len(holders[key]) == suggestSettingFrom || slices.Contains(holders[key], p) {
				continue
			}
			route, ok := p.routeOf(d.candidate)
			if !ok {
				continue
			}
			if holders[key] = append(holders[key], p); len(holders[key]) < suggestSettingFrom {
				continue
			}
			if _, harm := m.harmOf(route, harms{}); harm == nil {
				out.Note(outcome.Place{}, fmt.Sprintf("%s gets an entry in many blocks, where one line in the provider's %s would do", route.entry, route.setting.Name()),
					"pass --on-provider to write that instead")
			}
		}
	}
	return out
}
