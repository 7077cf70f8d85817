package plan

import (
	"cmp"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/schema"
)

// rebuildText gives an instance of a plan's text its values, and returns the schema that they follow, or nil.
// Without the source, that is the newest one which describes most of the text.
func rebuildText(of *Instance) (best *rebuilder, root *schema.Node) {
	roots := []*schema.Node{nil}
	if of.Resource != nil {
		roots[0], _ = SchemaOf(of.Resource) // Propose reports the error, if the block is selected.
	} else if candidates, err := of.typed().Candidates(); err == nil {
		roots = lists.Map(candidates, func(c config.Candidate) *schema.Node { return c.Node })
	}
	for _, each := range roots {
		b := &rebuilder{of: of, doubts: map[string][]int{}}
		if b.rebuild(each); best == nil || len(b.gaps) < len(best.gaps) {
			best, root = b, each
		}
	}
	of.State, of.ReplacePaths = best.state, best.replacePaths()
	return best, root
}

// settle words the leaves of a text. Its values make each look like an edit, although an outsider may as well have
// made it. So each is weighed like an outside change, for drift to take only on request.
func (b *rebuilder) settle() {
	of := b.of
	for i := range of.Leaves {
		l := &of.Leaves[i]
		// A replacement starts afresh, so what the provider once filled in looks deleted.
		l.Unlisted = l.Unlisted || of.Resource == nil && of.Action == planfile.Replaced && !l.Replaces &&
			l.Kind == Edited && !planfile.IsPresent(of.At(l.Path).Planned)
		switch spelled, candidates := b.candidates(l.Path); {
		case spelled != "":
			*l = l.notShown(spelled, "differs, and the text does not say at which position")
			l.candidates = candidates
		case l.isMerged:
			*l = l.notShown(l.Path.String(), "differs in one of the provider's default tags, which no entry keeps")
		case l.Kind != Edited || l.IsUnknown || l.MovesBy != "" || of.Action != planfile.Updated:
		case l.Whole != outcome.NotWhole:
			l.Kind = Inexact
		default:
			l.Kind = Changed
			l.DiffersFromSource = of.Resource != nil && of.At(l.Path).Planned.Raw != notShown &&
				differsFromSource(*l)
		}
	}
	// Even a whole text leaves the comment off some values, such as triggers_replace or one that changes its type.
	if of.Action == planfile.Replaced && b.forcing == nil && of.IsReplacedByArgument() {
		of.Leaves = append(of.Leaves,
			Leaf{Instance: of, Replaces: true}.notShown("", "is replaced, and no line that can be read says why"))
	}
	for _, each := range b.gaps {
		spelled, _ := b.candidates(each.path)
		found := Leaf{Instance: of, Replaces: slices.ContainsFunc(b.forcing, each.path.Covers)}
		if found.Replaces { // The leaf for what forces a replacement says no more than the gap does.
			of.Leaves = slices.DeleteFunc(of.Leaves, func(l Leaf) bool { return each.path.Covers(l.Path) })
		}
		of.Leaves = append(of.Leaves, found.notShown(cmp.Or(spelled, each.path.String()), each.why))
	}
}

func (l Leaf) notShown(path, why string) Leaf {
	return Leaf{Kind: Described, Instance: l.Instance, Replaces: l.Replaces, Unlisted: l.Unlisted,
		description: description{path, outcome.NotShown, outcome.Unclear, outcome.Remark{Text: why}}}
}

// remainingInText describes the differences of an instance whose text is at hand, and whose source is not. The
// command checks its entry against the source when it is run. It only previews, since without a file to name, it
// reaches the blocks of that name in every module below.
func remainingInText(of *Instance) (all []outcome.Remaining) {
	namer := NewNamer(of.typed(), nil)
	for _, c := range GroupAlike(of.listedLeaves()) {
		first := c.Leaves[0]
		left := c.Remaining(outcome.Place{Resource: of.Label}, first.description.path)
		if first.Kind != Described {
			left.Path = c.Path.String()
		}
		isWritable := first.Kind != Described && !first.InKeyedSet && first.Whole != outcome.WholeDynamic &&
			!first.IsIdentity && (of.Action == planfile.Updated || left.Replaces)
		if isWritable {
			command := outcome.Command{Name: "add", Resource: of.Address, Entry: left.Path}
			if of.LacksSchema {
				command.Flags = []string{"--unverified"}
			}
			left.Command = command.String()
		}
		if known := namer.PresetsAt(c.Path).All; isWritable && known != nil {
			left.Preset = known[0]
		}
		all = append(all, left)
	}
	return all
}

func (l Leaf) reasonInText() outcome.Reason {
	switch {
	case l.InKeyedSet:
		return outcome.OnlyOnProvider
	case l.Kind == SavedKey:
		return outcome.KeyInState
	case l.Kind == Inexact:
		return outcome.NoExactEntry
	}
	return outcome.MayBeEdit
}
