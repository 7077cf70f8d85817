package policy

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

//go:embed presets/*.hcl
var presetFiles embed.FS

// Preset is a known outside writer and the entries that keep its changes.
type Preset struct {
	Name    string
	Writer  string // who changes the field
	Hides   string // what else the entries hide
	Sources []string
	// OptIn presets rest on thinner evidence or hide more.
	OptIn bool
	// Routine presets cover restarts, scaling and images, which from-plan
	// accepts without being asked where the configuration does not set them.
	Routine bool
	// Proved presets have quieted a real plan in an end-to-end story.
	Proved  bool
	Rules   []Rule
	Caveats []Caveat
}

// Caveat is something that the writer changes and the preset does not cover.
type Caveat struct {
	Types []string `json:"types"`
	// Field, if any, is a lenient entry: the caveat holds only where a resource sets it.
	Field string `json:"field,omitempty"`
	Text  string `json:"text"`
}

// Under returns the preset's rules with the settings of the block or command
// that names it.
func (p *Preset) Under(outer Rule) []Rule {
	rules := slices.Clone(p.Rules)
	for i, own := range rules {
		rule := outer
		rule.Preset, rule.Entries = p.Name, own.Entries
		rule.Selectors = slices.Concat(outer.Selectors, own.Selectors)
		rule.When = cmp.Or(outer.When, own.When)
		rule.OnProvider = outer.OnProvider || own.OnProvider
		rule.MachineWritten = outer.MachineWritten || own.MachineWritten
		rules[i] = rule
	}
	return rules
}

// checkReaches rejects a list of types of which the preset covers none.
func (p *Preset) checkReaches(types []string) error {
	reached := func(glob string) bool {
		return strings.ContainsAny(glob, "*?") ||
			slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Selects(glob, "") })
	}
	if len(types) == 0 || slices.ContainsFunc(types, reached) {
		return nil
	}
	return fmt.Errorf("the preset has no entry for %s; tfignore presets %s shows its types",
		strings.Join(types, " or "), p.Name)
}

// PresetNames lists the presets in order.
func PresetNames() []string {
	files, _ := fs.ReadDir(presetFiles, "presets") // embedded, so it is there
	return lists.Sorted(lists.Map(files, func(f fs.DirEntry) string { return strings.TrimSuffix(f.Name(), ".hcl") }))
}

// Presets returns every preset, in order.
func Presets() []*Preset { return presetsWith("") }

// PresetsFor returns, in order, those that may cover a resource type. It reads no other provider's.
func PresetsFor(resourceType string) []*Preset {
	provider, _, _ := strings.Cut(resourceType, "_")
	return presetsWith(`"` + provider + "_")
}

var presetsByWord parallel.Memo[string, []*Preset]

func presetsWith(word string) []*Preset {
	return presetsByWord.Value(word, func() (found []*Preset) {
		for _, name := range PresetNames() {
			if src, _ := presetFiles.ReadFile(presetPath(name)); source.Index(src, word) >= 0 {
				preset, err := FindPreset(name)
				if err != nil {
					panic(err) // They are embedded, and a test loads each.
				}
				found = append(found, preset)
			}
		}
		return found
	})
}

func presetPath(name string) string { return "presets/" + name + ".hcl" }

// FindPreset reads one preset.
func FindPreset(name string) (*Preset, error) {
	file := presetPath(name)
	src, err := presetFiles.ReadFile(file)
	if err != nil {
		hint := cmp.Or(source.DidYouMean(source.Nearest(name, PresetNames())), "; tfignore presets lists them")
		return nil, fmt.Errorf("there is no preset %q%s", name, hint)
	}
	body, err := source.Parse(file, src)
	if err != nil {
		return nil, err
	}
	top, d := body.(*hclsyntax.Body), &decoder{src: src}
	d.allow(top, []string{"writer", "hides", "sources", "opt_in", "routine", "proved"}, []string{"ignore"})
	preset := &Preset{
		Name:    name,
		Writer:  d.text(top, "writer", nil),
		Hides:   d.text(top, "hides", nil),
		Sources: d.texts(top, "sources", nil),
		OptIn:   d.flag(top, "opt_in"),
		Routine: d.flag(top, "routine"),
		Proved:  d.flag(top, "proved"),
		Caveats: d.takeCaveats(top),
	}
	var blocks Policy
	d.blocks(top, &blocks)
	preset.Rules = blocks.Rules
	return preset, d.err
}

// takeCaveats moves the caveats out of a preset's blocks, which leaves the language of a policy. A block that
// has a caveat and no entries goes with it.
func (d *decoder) takeCaveats(top *hclsyntax.Body) []Caveat {
	var caveats []Caveat
	var kept hclsyntax.Blocks
	for _, block := range top.Blocks {
		body := block.Body
		if body.Attributes["caveat"] != nil {
			caveats = append(caveats, Caveat{
				Types: d.texts(body, "types", CheckTypeGlob),
				Field: d.text(body, "caveat_field", nil),
				Text:  d.text(body, "caveat", nil),
			})
			delete(body.Attributes, "caveat")
			delete(body.Attributes, "caveat_field")
			if body.Attributes["entries"] == nil {
				d.allow(body, []string{"types"}, nil)
				continue
			}
		}
		kept = append(kept, block)
	}
	top.Blocks = kept
	return caveats
}

// NarrowestPresets returns the presets with the fewest entries first. Where several
// have a field, the first is the likeliest writer.
var NarrowestPresets = sync.OnceValue(func() []*Preset {
	return slices.SortedStableFunc(slices.Values(Presets()), func(a, b *Preset) int {
		return entryCount(a) - entryCount(b)
	})
})

// NarrowestWith returns the first of those that has a fitting rule, or nil.
func NarrowestWith(fits func(Rule) bool) *Preset {
	preset, _ := lists.Find(NarrowestPresets(), func(p *Preset) bool { return slices.ContainsFunc(p.Rules, fits) })
	return preset
}

func entryCount(preset *Preset) int {
	count := 0
	for _, rule := range preset.Rules {
		count += len(rule.Entries)
	}
	return count
}
