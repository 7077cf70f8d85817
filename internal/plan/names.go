package plan

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// Namer spells the paths of one loaded resource, and remembers what it looks up.
type Namer struct {
	r         *config.Resource
	instances []*Instance
	setters   map[string]setters // by the map's path
	rules     []presetRule
}

// NameOf spells a path for a message, without a key that may be a secret.
func (n *Namer) NameOf(c Group) (name string, secret bool) {
	if first := c.Leaves[0]; first.Kind == Described {
		return first.description.path, false
	}
	for at, step := range c.Path {
		if step.Kind == schema.KeyStep && n.isSecretKey(c, at) && n.PresetsAt(c.Path).Machine == "" {
			return c.Path[:at].String() + "[(sensitive)]", true
		}
	}
	return c.Path.String(), false
}

// isSecretKey judges one step of a path. A key that an outsider has just added is
// no secret, unless another instance configures it.
func (n *Namer) isSecretKey(c Group, at int) bool {
	parent, key := c.Path[:at], c.Path[at].Name
	if slices.ContainsFunc(c.Leaves, func(l Leaf) bool {
		return (l.Kind != AddedKey || at < len(c.Path)-1) && l.Instance.MayBeSecret(parent, key)
	}) {
		return true
	}
	setter := n.settersAt(parent).byKey[key]
	return setter != nil && setter.MayBeSecret(parent, key)
}

func (n *Namer) settersAt(path schema.Path) setters {
	found, ok := n.setters[path.String()]
	if !ok && len(n.instances) > 1 {
		if n.setters == nil {
			n.setters = map[string]setters{}
		}
		found = findSetters(n.r, n.instances, path)
		n.setters[path.String()] = found
	}
	return found
}

// NewNamer starts one for a resource and all of its instances.
func NewNamer(r *config.Resource, instances []*Instance) *Namer {
	return &Namer{r: r, instances: instances}
}

// Namer starts one for the instance's block.
func (i *Instance) Namer() *Namer {
	if i.Resource == nil {
		return &Namer{}
	}
	return NewNamer(i.Resource, i.Block().Instances)
}

// SetterOf returns an instance that configures the last key of a path, or none.
func (n *Namer) SetterOf(path schema.Path) outcome.Other {
	key, _ := path.FinalKey()
	return n.settersAt(path.Parent()).of(key)
}

// Labels returns what messages call each instance.
func Labels(instances []*Instance) []string {
	return lists.Map(instances, func(each *Instance) string { return each.Label })
}

// FewLabels names a few instances for a message.
func FewLabels(instances []*Instance) string { return source.FirstFew(Labels(instances), 3) }

// PresetMatch names the presets that have a path.
type PresetMatch struct {
	// All holds those with an entry for the path or for something that holds it.
	All []string
	// Routine is the first routine one with the exact path, and machine the first
	// that marks it as written by machines.
	Routine, Machine string
}

// presetRule is a rule that covers some resource's type.
type presetRule struct {
	*policy.Rule
	preset *policy.Preset
}

func (n *Namer) selectingRules() []presetRule {
	rules := []presetRule{}
	for _, preset := range policy.NarrowestPresets() {
		for i := range preset.Rules {
			if rule := &preset.Rules[i]; rule.Selects(n.r.Type, n.r.Name) {
				rules = append(rules, presetRule{rule, preset})
			}
		}
	}
	return rules
}

// FirstAmong returns the first of the presets that is among some names, or "".
func (m PresetMatch) FirstAmong(names []string) string {
	first, _ := lists.Find(m.All, func(name string) bool { return slices.Contains(names, name) })
	return first
}

// PresetsAt looks a path up in the presets.
func (n *Namer) PresetsAt(path schema.Path) (found PresetMatch) {
	if n.rules == nil {
		n.rules = n.selectingRules()
	}
	for _, rule := range n.rules {
		steps := rule.matchedSteps(path)
		if steps == 0 && !rule.matchesGlob(path) {
			continue
		}
		found.All = append(found.All, rule.preset.Name)
		if rule.OnProvider || steps < len(path) {
			continue
		}
		if found.Routine == "" && rule.preset.Routine {
			found.Routine = rule.preset.Name
		}
		if found.Machine == "" && rule.MachineWritten {
			found.Machine = rule.preset.Name
		}
	}
	return found
}

// matchesGlob reports whether a rule for provider blocks has a pattern for a key.
func (rule presetRule) matchesGlob(path schema.Path) bool {
	key, isKey := path.FinalKey()
	return isKey && rule.OnProvider && slices.ContainsFunc(rule.Entries, func(entry schema.Pattern) bool {
		setting, err := presetSettings.Get(entry.String(), func() (provider.Setting, error) {
			return provider.SettingFor(entry)
		})
		return err == nil && slices.Equal(setting.Map, path.Parent()) && setting.Matches(key)
	})
}

// presetSettings saves compiling a preset's pattern for every key.
var presetSettings parallel.Memo[string, provider.Setting]

// matchedSteps returns the length of the longest start of a path that the rule has.
func (rule presetRule) matchedSteps(path schema.Path) int {
	steps := len(path)
	for steps > 0 && !slices.ContainsFunc(rule.Entries, func(e schema.Pattern) bool { return e.Match(path[:steps]) }) {
		steps--
	}
	return steps
}

// Environment names the one that the instance's plan is for.
func (i *Instance) Environment() outcome.Environment {
	return outcome.Environment{Name: i.Plan.Env.Name, IsNotable: i.Plan.Env.Declared != nil || i.Plan.hasNeighbours}
}
