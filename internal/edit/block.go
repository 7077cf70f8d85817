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
	"github.com/tfignore/tfignore/internal/splice"
	"github.com/tfignore/tfignore/rewrite"
)

// Target is a module that may be edited. It holds no edits.
type Target struct {
	module     *config.Module
	permit     func(*config.File) (string, error)
	neighbours parallel.Memo[*config.File, *splice.Neighbours]
}

// NewTarget returns a target whose files may be written at the paths that permit gives.
func NewTarget(m *config.Module, permit func(*config.File) (path string, refusal error)) *Target {
	return &Target{module: m, permit: permit}
}

// editedBlock is a block with every proposal that has been accepted for it.
type editedBlock struct {
	config.Declaration
	path    string
	list    *rewrite.List
	splices []Splice
	text    string
}

func (d editedBlock) with(p *Proposal) (next editedBlock, err error) {
	next = editedBlock{Declaration: p.Block, list: cmp.Or(p.List, d.list), splices: slices.Clone(d.splices)}
	if d.list != nil && p.List != nil {
		next.list, err = d.list.Merge(p.List)
	}
	for _, each := range p.Splices {
		twin, found := lists.Find(next.splices, func(other Splice) bool {
			return other.Operation == each.Operation && other.Parent == each.Parent && other.Name == each.Name &&
				other.Position == each.Position && (other.Text == each.Text || each.Operation == SetArgument)
		})
		if !found {
			next.splices = append(next.splices, each)
		} else if twin.Text != each.Text {
			err = fmt.Errorf("two edits give %s different values", each.Name)
		}
	}
	return next, cannotEdit(err)
}

// try returns a block with one more proposal, or says why that is refused.
func (t *Target) try(earlier editedBlock, p *Proposal) (editedBlock, error) {
	next, err := earlier.with(p)
	if err == nil {
		next.path, next.text, err = t.verify(next, p.Resource)
	}
	return next, err
}

// verify returns the file to write and the block's new text, or says why the
// edit cannot be made.
func (t *Target) verify(d editedBlock, r *config.Resource) (path, text string, err error) {
	if err := checkOverridesParse(t.module); err != nil {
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
	path, err = t.permit(d.File)
	_, fileErr := d.File.CheckedBlocks("")
	_, blockErr := d.Outline()
	if err = cmp.Or(err, fileErr, blockErr); err != nil {
		return "", "", err
	}
	if r != nil && r.ActiveWith(d.list) != r.Home() {
		return "", "", outcome.Refuse(
			fmt.Sprintf("after this edit to %s, the list in %s would be in effect instead", d.File.Name,
				r.ActiveWith(d.list).File.Name),
			"an override's list replaces the base's unless it is empty, and all wins on either side; "+
				"merge the two lists first")
	}
	if text, err = d.render(); err == nil &&
		t.neighboursIn(d.File).MisalignedBy(d.Range.Start.Byte, d.Range.End.Byte, text) {
		err = outcome.Refuse(
			"terraform fmt lines up the comment after this block with its neighbours, and the edit would move them",
			"put that comment on a line of its own")
	}
	return path, text, err
}

func (t *Target) neighboursIn(file *config.File) *splice.Neighbours {
	return t.neighbours.Value(file, func() *splice.Neighbours { return splice.NewNeighbours(file.Source()) })
}

// checkOverridesParse refuses a broken override, since it may hold the list in effect.
func checkOverridesParse(m *config.Module) error {
	for i := 0; m.HasOverrides && i < len(m.Files); i++ {
		if file := m.Files[i]; file.IsOverride && file.Parse() != nil {
			return outcome.Refuse(
				fmt.Sprintf("the override file %s does not parse, so what is in effect is not known", file.Name),
				"mend it first: "+file.Parse().Error())
		}
	}
	return nil
}

func (d editedBlock) render() (string, error) {
	block := splice.Result{Text: d.File.Source(), Block: d.OutlinedSyntax()}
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

// files returns the module's files that some edited blocks change.
func (t *Target) files(blocks []editedBlock) (out outcome.Outcome) {
	edits, paths, overrides := map[*config.File][]rewrite.Edit{}, map[*config.File]string{}, map[string]string{}
	for _, d := range blocks {
		if d.File.IsGenerated() {
			overrides[d.Local().String()] = d.text
			continue
		}
		paths[d.File] = d.path
		edits[d.File] = append(edits[d.File],
			rewrite.Edit{Start: d.Range.Start.Byte, End: d.Range.End.Byte, Text: d.text})
	}
	if len(overrides) > 0 {
		out.Files = append(out.Files, overrideFile(t.module, overrides))
	}
	for _, file := range t.module.Files {
		if edits[file] == nil {
			continue
		}
		after, err := rewrite.Apply(file.Source(), edits[file]...)
		if err != nil {
			out.Report(outcome.Place{}, source.FileError(file.Name, err))
			continue
		}
		out.Files = append(out.Files,
			outcome.File{Name: file.Name, Path: paths[file], Before: file.Source(), After: after})
	}
	out.Files = slices.DeleteFunc(out.Files, func(f outcome.File) bool { return bytes.Equal(f.Before, f.After) })
	return out
}
