package plan

import (
	"fmt"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// Keys says which keys the resources of the block's module configure, in any environment.
func (b Block) Keys() provider.Keys { return provider.KeysIn(b.Module.Module.Module) }

// Spell is the entry for a path of the block's loaded resource. It refuses one that would do harm in any instance,
// whether or not that is planned.
func (b Block) Spell(r *config.Resource, path schema.Path) (schema.Path, error) {
	paths, err := b.Keys().Resolve(r, path.Pattern())
	// A plan may have variables that the source does not show.
	if _, isKey := path.FinalKey(); isKey && provider.FillsIn(r, path.Parent()) {
		for i := 0; err == nil && i < len(b.Instances); i++ {
			_, err = provider.KeysOf(b.Instances[i].ModuleScope()).Resolve(r, path.Pattern())
		}
	}
	if err != nil {
		return nil, err
	}
	return paths[0], nil
}

// WarnOfHarm names the entries of a loaded resource that cause differences, or keep an apply from ending them.
func (b Block) WarnOfHarm(r *config.Resource) (notes outcome.Messages) {
	list := r.List()
	for _, entry := range list.Entries() {
		if entry.Invalid != "" || !r.Verdict(entry.Path).Works() {
			continue
		}
		if drawback := b.Keys().DrawbackOf(r, list, entry); drawback != nil && drawback.Harm == provider.Damages {
			notes.Note(r.PlaceOf(entry), "warning: "+drawback.Text, drawback.Advice)
		}
	}
	return notes
}

// WarnOfShifts says where the plan gives an ignored position to another element.
func (b Block) WarnOfShifts(r *config.Resource) (notes outcome.Messages) {
	var leaves []Leaf
	for _, each := range b.Instances {
		for _, path := range each.shifted {
			leaves = append(leaves, Leaf{Path: path, Instance: each})
		}
	}
	for _, c := range GroupByPath(leaves) {
		notes.Note(r.Place(),
			fmt.Sprintf("warning: %s is ignored by position, and in %s the plan gives that position another name, "+
				"so the apply would put one element's value on another", c.Path, FewLabels(c.Instances())),
			"before you apply, put the elements back in their order, "+
				"or take the entry out for this apply and then write it with the new position")
	}
	return notes
}
