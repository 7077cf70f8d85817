// Package edit turns proposals into files. Producers return a Draft. Apply composes its proposals by block,
// verifies the result, and accepts or refuses each one whole. Write puts the files on the disk.
package edit

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/splice"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Proposal is a change to one block. Making one changes nothing.
type Proposal struct {
	// Place is where a refusal is reported.
	Place outcome.Place
	Block config.Declaration
	// List is what Resource's list should become. Both are nil for other blocks.
	Resource *config.Resource
	List     *rewrite.List
	// Wanted and Unwanted are what the user has asked to add and to remove, even if List is so already. The policy
	// that keeps an installed module's override may not be.
	Wanted, Unwanted []schema.Path
	// Splices change the block's other arguments.
	Splices []Splice

	// Changes, Messages and Findings are reported if the proposal is accepted.
	Changes []outcome.Change
	outcome.Messages
	Findings []outcome.Finding
	// IfRefused holds the findings that stand otherwise.
	IfRefused []outcome.Finding
}

// To starts a proposal for a loaded resource, with a copy of its list to change.
func To(r *config.Resource) *Proposal {
	return &Proposal{Place: r.Place(), Block: r.Home().Declaration, Resource: r, List: r.List()}
}

// Record describes a change to the resource's list.
func (p *Proposal) Record(action outcome.Action, entry string) {
	p.Changes = append(p.Changes, outcome.Change{Place: p.Resource.EditPlace(), Action: action, Entry: entry})
}

func (p *Proposal) changesText() bool { return p.Splices != nil || p.List != nil && p.List.Changed() }

// Draft is what a producer returns: what it has found, and the proposals that are yet to be applied.
type Draft struct {
	outcome.Outcome
	proposals []pending
}

// pending is a proposal, and how many of its draft's messages and findings come before its own.
type pending struct {
	*Proposal
	messagesBefore, findingsBefore int
}

// Propose adds a proposal. It takes nil for none.
func (d *Draft) Propose(p *Proposal) {
	if p != nil {
		d.proposals = append(d.proposals, pending{p, len(d.Messages), len(d.Findings)})
	}
}

// Join appends another draft to d.
func (d *Draft) Join(other Draft) {
	for _, p := range other.proposals {
		p.messagesBefore += len(d.Messages)
		p.findingsBefore += len(d.Findings)
		d.proposals = append(d.proposals, p)
	}
	d.Merge(other.Outcome)
}

// Operation is what a Splice does.
type Operation int

// The operations.
const (
	SetArgument Operation = iota
	AppendElement
	RemoveElement
	RemoveBlock
)

// Splice is a change to an argument, to a list in one, or to a nested block.
type Splice struct {
	Operation Operation
	// Parent is the type of the nested block that holds Name, or "".
	Parent, Name  string
	Text, Comment string
	// Position counts in the block as it was read.
	Position int
}

func (s Splice) removes() bool { return s.Operation == RemoveElement || s.Operation == RemoveBlock }

// makeSplices removes last, and from the end, so that every position still holds:
//
//	[a, b, c]  append d, remove 0, remove 2  →  [a, b, c, d]  →  [a, b, d]  →  [b, d]
func makeSplices(editor *splice.Editor, splices []Splice) {
	removals := lists.Filter(splices, Splice.removes)
	slices.SortStableFunc(removals, func(a, b Splice) int { return b.Position - a.Position })
	for _, s := range append(slices.DeleteFunc(slices.Clone(splices), Splice.removes), removals...) {
		switch s.Operation {
		case SetArgument:
			editor.SetArgument(s.Parent, s.Name, s.Text)
		case AppendElement:
			editor.EditList(s.Parent, s.Name, func(list *splice.List) { list.Append(s.Text, s.Comment) })
		case RemoveElement:
			editor.EditList(s.Parent, s.Name, func(list *splice.List) { list.Remove(s.Position) })
		case RemoveBlock:
			editor.RemoveBlock(s.Name, s.Position)
		}
	}
}
