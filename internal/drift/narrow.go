package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Narrow replaces each map that is ignored whole by the live keys that the
// configuration does not set.
func (m *Mapping) Narrow(comment string, out *outcome.Outcome) {
	m.each(out, func(r *workspace.Resource, instances []*instance, out *outcome.Outcome) error {
		if !r.Mentions("ignore_changes") || !r.Module.Reaches() {
			return nil
		}
		if err := r.Load(); err != nil {
			return err
		}
		if _, err := r.Candidates(); err != nil {
			out.Skips = append(out.Skips, outcome.Skip{Reason: err.Error(), Advice: workspace.PullAdvice})
			return nil
		}
		return m.narrow(r, instances, comment, out)
	})
	switch at := (outcome.Place{File: m.plan.name}); {
	case len(out.Changes) == 0:
	case m.plan.incomplete:
		out.Note(at, "the plan is partial, as with -target, and the instances that it leaves out may have other keys", "read a full plan before you apply")
	case !m.plan.hasDrift:
		out.Note(at, "the plan records no outside change since the last apply, which is also how a plan made with -refresh=false looks",
			"if it was, newer keys are missing from it; make it again without that flag")
	}
}

func (m *Mapping) narrow(r *workspace.Resource, instances []*instance, comment string, out *outcome.Outcome) error {
	list, done := r.List(), &outcome.Outcome{}
	shift := 0
	for position, entry := range list.Entries() {
		reading := r.Read(entry.Path)
		if entry.Invalid != "" || reading.Fault != schema.Sound || reading.ReadOnly || reading.Node == nil || reading.Node.Kind != schema.Map {
			continue
		}
		at := outcome.At(entry.Range, r.Address())
		if entry.Path.String() == provider.AllTags {
			out.Note(at, entry.Text+" stays, because the provider computes it", "it can hide changes to default_tags; remove it if a plan is quiet without it")
			continue
		}
		found, why := m.keysAt(r, instances, entry.Path, reading.Node)
		if why != "" {
			out.Report(at, outcome.Refuse(fmt.Sprintf("%s stays, because %s", entry.Text, why), fmt.Sprintf(
				"this always works: tfignore remove -w -r %s %s %s, plan again, then tfignore from-plan --deleted-keys",
				outcome.ShellWord(r.Type+"."+r.Name), outcome.ShellWord(entry.Path.String()), outcome.ShellPath(r.Active().File.Name))))
			continue
		}
		var paths []schema.Path
		for _, key := range found.outside {
			if path := entry.Path.Key(key); !list.Has(path) {
				paths = append(paths, path)
				done.Changes = append(done.Changes, outcome.Change{Place: r.EditPlace(), Action: string(mend.Narrowed), Entry: path.String()})
			}
		}
		if paths == nil {
			done.Changes = append(done.Changes, outcome.Change{Place: r.EditPlace(), Action: "remove", Entry: entry.Text})
		}
		list.Replace(position+shift, paths, comment)
		shift += len(paths) - 1
		found.announce(at, entry.Text, done)
	}
	if done.Changes == nil {
		return nil
	}
	if len(list.Entries()) == 0 && len(r.OwnEntries()) > 0 {
		return outcome.Refuse("the module's own list is not needed, but an empty override cannot replace it", "change the module at its source")
	}
	if err := r.Save(list); err != nil {
		return err
	}
	out.Merge(done)
	return nil
}

// keys sorts the keys of a map over all instances of a block.
type keys struct {
	outside   []string // live, and set by neither the configuration nor the provider
	swallowed []string // configured, and not so in the live object
	uncertain []string // configured, with a value that cannot be worked out
}

func (k keys) announce(at outcome.Place, entry string, out *outcome.Outcome) {
	if len(k.outside) == 0 {
		out.Note(at, entry+" is not needed, since no outsider has set a key there, and is removed", "")
	} else {
		out.Note(at, fmt.Sprintf("narrowed %s to the keys that the configuration does not set: %s", entry, mend.KeyList(k.outside)),
			"a key whose line you deleted looks the same; take its entry out to have it deleted")
	}
	if len(k.swallowed) > 0 {
		out.Note(at, fmt.Sprintf("%s was hiding a difference in %s, which the next apply will change", entry, strings.Trim(source.QuoteList(k.swallowed), "[]")), "")
	}
	if len(k.uncertain) > 0 {
		out.Note(at, fmt.Sprintf("the next apply may also change %s, whose configured value is known only to Terraform", mend.KeyList(k.uncertain)), "")
	}
}

// keysAt returns the keys, or why they cannot be known.
func (m *Mapping) keysAt(r *workspace.Resource, instances []*instance, path schema.Path, node *schema.Node) (keys, string) {
	if _, unset := r.Setting(path); unset && node.Computed() {
		return keys{}, "the provider fills that map in, so its keys cannot be told from an outsider's"
	}
	outside, configuredIn := map[string]bool{}, map[string]*instance{}
	swallowed, uncertain := map[string]bool{}, map[string]bool{}
	for _, each := range instances {
		in := m.modules[each.module]
		configured := in.scope.Instance(r.Argument("for_each"), each.key).MapAt(r, path)
		if !configured.Complete {
			return keys{}, fmt.Sprintf("the keys that %s configures depend on more than literals, locals, variables and merge", each.address)
		}
		supplied := suppliedKeys(r, in, path)
		if !supplied.Complete {
			return keys{}, "the keys of the provider's default_tags cannot be worked out"
		}
		live := valueAt(each.state.live, path).Map()
		for key, value := range configured.Values {
			configuredIn[key] = each
			text, known := evaluate.Text(value)
			if have, ok := live[key]; !ok || known && have.String() != text {
				swallowed[key] = true
			} else if !known {
				uncertain[key] = true
			}
		}
		for key := range live {
			_, isConfigured := configured.Values[key]
			if _, isSupplied := supplied.Values[key]; !isConfigured && !isSupplied {
				outside[key] = true
			}
		}
	}
	found := keys{slices.Sorted(maps.Keys(outside)), slices.Sorted(maps.Keys(swallowed)), slices.Sorted(maps.Keys(uncertain))}
	for _, key := range found.outside {
		if other := configuredIn[key]; other != nil {
			return keys{}, fmt.Sprintf("%s is an outsider's key in one instance and configured in %s", mend.KeyList([]string{key}), other.address)
		}
	}
	return found, ""
}

func suppliedKeys(r *workspace.Resource, in *moduleInstance, path schema.Path) evaluate.Map {
	prefix, _, _ := strings.Cut(r.Type, "_")
	block, scope, err := in.providerBlock(cmp.Or(r.ProviderReference(), prefix))
	if block == nil {
		return evaluate.Map{Complete: err == nil}
	}
	return provider.SuppliedKeys(block, scope, path)
}
