package edit

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/splice"
	"github.com/tfignore/tfignore/rewrite"
)

// Set holds the accepted proposals of one module. Those for different blocks may
// be submitted at the same time.
type Set struct {
	// WantsPreviews is set if the run prints the edits of each fix.
	WantsPreviews bool

	module *config.Module
	// permit returns the path at which a file may be written, or a refusal.
	permit func(*config.File) (string, error)

	mutex      sync.Mutex
	drafts     map[blockID]draft
	neighbours parallel.Memo[*config.File, *splice.Neighbours]
}

// blockID tells blocks apart. One in tfignore's override may not exist yet, so
// it goes by its resource's address.
type blockID struct {
	block   *source.Block
	address string
}

// draft is a block with every proposal that has been accepted for it.
type draft struct {
	config.Declaration
	path    string
	list    *rewrite.List
	splices []Splice
	text    string
}

// NewSet starts with no edit.
func NewSet(m *config.Module, permit func(*config.File) (path string, refusal error)) *Set {
	return &Set{module: m, permit: permit, drafts: map[blockID]draft{}}
}

// Submit accepts a proposal or refuses it, and reports which. It takes nil for none.
func (s *Set) Submit(p *Proposal, out *outcome.Outcome) {
	if p == nil {
		return
	}
	path, repeats, err := s.accept(p)
	if err != nil {
		out.Report(p.Place, err)
		out.Findings = append(out.Findings, p.IfRefused...)
		return
	}
	for _, finding := range p.Findings {
		if finding.Fix != nil && finding.Fix.Proposed {
			finding.Fix.EditedPath = path
		}
	}
	out.Findings = append(out.Findings, p.Findings...)
	if !repeats {
		out.Changes, out.Messages = append(out.Changes, p.Changes...), append(out.Messages, p.Messages...)
	}
}

// accept sets repeats if earlier proposals have made the same edit, as when the
// x.tf and x.tofu versions of a resource share an override.
func (s *Set) accept(p *Proposal) (path string, repeats bool, err error) {
	if p.Splices == nil && (p.List == nil || !p.List.Changed()) {
		return "", false, nil
	}
	id := blockID{block: p.Block.Block}
	if p.Block.File.IsGenerated() {
		id = blockID{address: strings.Join(p.Block.Labels, ".")}
	}
	s.mutex.Lock()
	earlier, hasEarlier := s.drafts[id]
	s.mutex.Unlock()
	next, err := earlier.with(p)
	if err == nil {
		next.path, next.text, err = s.verify(next, p.Resource)
	}
	if err != nil {
		return "", false, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.drafts[id] = next
	return next.path, hasEarlier && earlier.text == next.text, nil
}

func (d draft) with(p *Proposal) (next draft, err error) {
	next = draft{Declaration: p.Block, list: cmp.Or(p.List, d.list), splices: slices.Clone(d.splices)}
	if d.list != nil && p.List != nil {
		next.list, err = d.list.Merge(p.List)
	}
	for _, each := range p.Splices {
		i := slices.IndexFunc(next.splices, func(other Splice) bool {
			return other.Operation == each.Operation && other.Parent == each.Parent && other.Name == each.Name &&
				other.Position == each.Position && (other.Text == each.Text || each.Operation == SetArgument)
		})
		if i < 0 {
			next.splices = append(next.splices, each)
		} else if next.splices[i].Text != each.Text {
			err = fmt.Errorf("two edits give %s different values", each.Name)
		}
	}
	return next, cannotEdit(err)
}

// verify returns the file to write and the block's new text, or says why the
// edit cannot be made.
func (s *Set) verify(d draft, r *config.Resource) (path, text string, err error) {
	if err := checkOverridesParse(s.module); err != nil {
		return "", "", err
	}
	if d.File.IsGenerated() {
		text, err = d.overrideText(r)
		return d.File.Path, text, err
	}
	if source.IsJSON(d.File.Name) {
		return "", "", outcome.Refuse(fmt.Sprintf("the edit belongs in %s, and JSON files are not edited", d.File.Name),
			"make the change in the program that generates the file")
	}
	path, err = s.permit(d.File)
	_, fileErr := d.File.CheckedBlocks("")
	_, blockErr := d.Body()
	if err = cmp.Or(err, fileErr, blockErr); err != nil {
		return "", "", err
	}
	if r != nil && r.ActiveWith(d.list) != r.Home {
		return "", "", outcome.Refuse(
			fmt.Sprintf("after this edit to %s, the list in %s would be in effect instead", d.File.Name, r.ActiveWith(d.list).File.Name),
			"an override's list replaces the base's unless it is empty, and all wins on either side; merge the two lists first")
	}
	if text, err = d.render(); err == nil && s.neighboursIn(d.File).MisalignedBy(d.Range.Start.Byte, d.Range.End.Byte, text) {
		err = outcome.Refuse("terraform fmt lines up the comment after this block with its neighbours, and the edit would move them",
			"put that comment on a line of its own")
	}
	return path, text, err
}

func (s *Set) neighboursIn(file *config.File) *splice.Neighbours {
	found, _ := s.neighbours.Get(file, func() (*splice.Neighbours, error) { return splice.NewNeighbours(file.Source()), nil })
	return found
}

// checkOverridesParse refuses a broken override, since it may hold the list in effect.
func checkOverridesParse(m *config.Module) error {
	for i := 0; m.HasOverrides && i < len(m.Files); i++ {
		if file := m.Files[i]; file.IsOverride && file.Parse() != nil {
			return outcome.Refuse(fmt.Sprintf("the override file %s does not parse, so what is in effect is not known", file.Name),
				"mend it first: "+file.Parse().Error())
		}
	}
	return nil
}

func (d draft) render() (string, error) {
	block := splice.Result{Text: d.File.Source(), Block: d.Syntax()}
	if d.splices != nil {
		editor := splice.NewEditor(block.Text, block.Block)
		makeSplices(editor, d.splices)
		var err error
		if block, err = editor.Finish(""); err != nil || d.list == nil {
			return string(block.Source()), cannotEdit(err)
		}
	}
	edit, err := d.list.Edit(block.Text, block.Block)
	return edit.Text, cannotEdit(err)
}

func cannotEdit(err error) error {
	if err == nil {
		return nil
	}
	return outcome.Refuse(err.Error(), "nothing was changed in this block")
}

// Collect adds the edited files to the outcome.
func (s *Set) Collect(out *outcome.Outcome) {
	edits, paths, overrides := map[*config.File][]rewrite.Edit{}, map[*config.File]string{}, map[string]string{}
	for id, d := range s.drafts {
		if id.block == nil {
			overrides[id.address] = d.text
			continue
		}
		paths[d.File] = d.path
		edits[d.File] = append(edits[d.File], rewrite.Edit{Start: d.Range.Start.Byte, End: d.Range.End.Byte, Text: d.text})
	}
	var files []outcome.File
	if len(overrides) > 0 {
		files = append(files, overrideFile(s.module, overrides))
	}
	for _, file := range s.module.Files {
		if edits[file] == nil {
			continue
		}
		if after, err := rewrite.Apply(file.Source(), edits[file]...); err != nil {
			out.Report(outcome.Place{}, source.FileError(file.Name, err))
		} else {
			files = append(files, outcome.File{Name: file.Name, Path: paths[file], Before: file.Source(), After: after})
		}
	}
	out.Files = append(out.Files, slices.DeleteFunc(files, func(f outcome.File) bool { return bytes.Equal(f.Before, f.After) })...)
}
