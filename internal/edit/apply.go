package edit

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// Fewer blocks than this are verified on one core.
const parallelFrom = 32

// Applied is a draft whose proposals have been decided. The outcome holds the edited files, what the accepted
// proposals report, and a refusal for each other one. Nothing has been written.
type Applied struct {
	outcome.Outcome
	Accepted []*Proposal
}

// verdict is what became of one proposal.
type verdict struct {
	refusal error
	// path is the file that holds the edit, or "" if no text changes.
	path string
	// repeats is set if earlier proposals made the same edit, as when x.tf and x.tofu share an override.
	repeats bool
}

// Apply accepts or refuses each proposal of a draft, in order. It changes neither the draft nor the modules.
// The targets must hold every proposal's module, and they give the order of the files.
func Apply(draft Draft, targets ...*Target) Applied {
	verdicts, blocks := decide(draft.proposals, targets)
	out := draft.Outcome
	out.Messages, out.Findings = nil, nil
	var done pending
	for i, p := range draft.proposals {
		out.Append(draft.Messages[done.messagesBefore:p.messagesBefore])
		out.Findings = append(out.Findings, draft.Findings[done.findingsBefore:p.findingsBefore]...)
		out.Merge(verdicts[i].outcomeOf(p.Proposal))
		done = p
	}
	out.Append(draft.Messages[done.messagesBefore:])
	out.Findings = inOrder(append(out.Findings, draft.Findings[done.findingsBefore:]...))
	for _, target := range targets {
		if len(blocks[target]) > 0 {
			out.Merge(target.files(blocks[target]))
		}
	}
	out, dropped := mergeFiles(out)
	applied := Applied{Outcome: out}
	for i, p := range draft.proposals {
		if verdicts[i].refusal == nil && !dropped[verdicts[i].path] {
			applied.Accepted = append(applied.Accepted, p.Proposal)
		}
	}
	return applied
}

// Combine joins the outcomes of drafts that were applied apart, so that a sweep need not keep its modules in memory.
func Combine(parts ...outcome.Outcome) (out outcome.Outcome) {
	for _, part := range parts {
		out.Merge(part)
	}
	out, _ = mergeFiles(out)
	return out
}

// blockID tells blocks apart. One in tfignore's override may not exist yet, so it goes by its resource's address.
type blockID struct {
	module  *config.Module
	block   *source.Block
	address string
}

func idOf(d config.Declaration) blockID {
	if d.File.IsGenerated() {
		return blockID{module: d.File.Module, address: d.Local().String()}
	}
	return blockID{module: d.File.Module, block: d.Block}
}

// decide takes the proposals for one block in order, and different blocks in parallel.
func decide(proposals []pending, targets []*Target) ([]verdict, map[*Target][]editedBlock) {
	targetOf := map[*config.Module]*Target{}
	for _, target := range targets {
		targetOf[target.module] = target
	}
	var changing []int
	for i, p := range proposals {
		if p.changesText() {
			changing = append(changing, i)
		}
	}
	byBlock := lists.GroupBy(changing, func(i int) blockID { return idOf(proposals[i].Block) })
	verdicts := make([]verdict, len(proposals))
	edited := parallel.MapIf(len(byBlock) >= parallelFrom, byBlock, func(positions []int) (block editedBlock) {
		for _, i := range positions {
			next, err := targetOf[proposals[i].Block.File.Module].try(block, proposals[i].Proposal)
			if err != nil {
				verdicts[i].refusal = err
				continue
			}
			verdicts[i] = verdict{path: next.path, repeats: block.File != nil && block.text == next.text}
			block = next
		}
		return block
	})
	blocks := map[*Target][]editedBlock{}
	for _, block := range edited {
		if block.File != nil {
			target := targetOf[block.File.Module]
			blocks[target] = append(blocks[target], block)
		}
	}
	return verdicts, blocks
}

func (v verdict) outcomeOf(p *Proposal) (out outcome.Outcome) {
	if v.refusal != nil {
		out.Report(p.Place, v.refusal)
		out.Findings = p.IfRefused
		return out
	}
	for _, finding := range p.Findings {
		if finding.Fix != nil && finding.Fix.Proposed {
			fix := *finding.Fix
			fix.EditedPath, finding.Fix = v.path, &fix
		}
		out.Findings = append(out.Findings, finding)
	}
	if !v.repeats {
		out.Changes, out.Messages = p.Changes, p.Messages
	}
	return out
}

// inOrder sorts findings by place. It drops the repeats that come of checking a resource for both CLIs.
func inOrder(findings []outcome.Finding) []outcome.Finding {
	slices.SortStableFunc(findings, func(a, b outcome.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column,
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Entry, b.Entry))
	})
	return slices.CompactFunc(findings, func(a, b outcome.Finding) bool {
		return a.Place == b.Place && a.Rule == b.Rule && a.Entry == b.Entry
	})
}

// mergeFiles leaves one edit for a file that several modules reach, as a unit's or through links.
// It also returns the paths of the files whose edits it had to refuse.
func mergeFiles(out outcome.Outcome) (_ outcome.Outcome, dropped map[string]bool) {
	out.Files, dropped = mergeUnits(out.Files), map[string]bool{}
	first, names := map[string]outcome.File{}, map[string]bool{}
	for _, file := range out.Files {
		refusal := checkUnitIntact(file)
		switch other, isSeen := first[file.Path]; {
		case !isSeen:
			first[file.Path] = file
		case bytes.Equal(file.After, other.After):
			out.Changes = slices.DeleteFunc(out.Changes, func(c outcome.Change) bool { return c.File == file.Name })
		default:
			refusal = outcome.Refuse(
				fmt.Sprintf("this is the same file as %s, and the two directories need different edits", other.Name),
				"pin the same provider version in both, or replace the link by a copy")
		}
		if refusal != nil {
			out.Report(outcome.Place{File: file.Name}, refusal)
			dropped[file.Path], names[file.Name], names[first[file.Path].Name] = true, true, true
		}
	}
	out.Files = slices.DeleteFunc(out.Files, func(file outcome.File) bool { return first[file.Path].Name != file.Name })
	out.Retract(names)
	return out, dropped
}
