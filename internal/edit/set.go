package workspace

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/splice"
	"github.com/tfignore/tfignore/rewrite"
)

// Save stages list as the resource's list in effect, or says why it cannot be.
func (r *Resource) Save(list *rewrite.List) error {
	return r.SaveWith(list, nil)
}

// SaveWith is Save together with an edit to other arguments of the resource,
// which must have no overrides. Both are staged, or neither.
func (r *Resource) SaveWith(list *rewrite.List, change func(*splice.Editor)) error {
	if err := r.Module.brokenOverride(); err != nil {
		return err
	}
	if r.Module.generated != nil {
		return r.Module.generated.save(r, list)
	}
	part := r.Active()
	if err := part.File.editable(); err != nil {
		return err
	}
	if err := r.checkStaysActive(part, list); err != nil {
		return err
	}
	edited := splice.Result{Text: part.File.src, Block: part.Syntax()}
	if change != nil {
		var err error
		if edited, err = part.change(change); err != nil {
			return err
		}
	}
	edit, err := list.Edit(edited.Text, edited.Block)
	if err != nil {
		return cannotEdit(err)
	}
	if err := part.stage(edit.Text); err != nil {
		return err
	}
	part.list = list
	return nil
}

// checkStaysActive refuses a list that would hand the effect to another file's.
func (r *Resource) checkStaysActive(part *Part, list *rewrite.List) error {
	parts := slices.Clone(r.Parts)
	proposed := &Part{part.Declaration, list}
	parts[slices.Index(parts, part)] = proposed
	if winner := active(parts); winner != proposed && len(winner.Entries()) > 0 {
		return outcome.Refuse(fmt.Sprintf("after this edit to %s, the list in %s would be in effect instead", part.File.Name, winner.File.Name),
			"an override's list replaces the base's unless it is empty, and all wins on either side; merge the two lists first")
	}
	return nil
}

// Edit stages a change to a block's arguments, or says why it cannot be made.
func (d Declaration) Edit(change func(*splice.Editor)) error {
	if err := d.File.module.brokenOverride(); err != nil {
		return err
	}
	if err := d.File.editable(); err != nil {
		return err
	}
	result, err := d.change(change)
	if err != nil {
		return err
	}
	return d.stage(string(result.Source()))
}

func (d Declaration) change(change func(*splice.Editor)) (splice.Result, error) {
	editor := splice.NewEditor(d.File.src, d.Syntax())
	change(editor)
	result, err := editor.Finish("")
	return result, cannotEdit(err)
}

func cannotEdit(err error) error {
	if err == nil {
		return nil
	}
	return outcome.Refuse(err.Error(), "nothing was changed in this block")
}

func (d Declaration) stage(text string) error {
	edit := rewrite.Edit{Start: d.Range.Start.Byte, End: d.Range.End.Byte, Text: text}
	if splice.MisalignsNeighbours(d.File.src, edit.Start, edit.End, text) {
		return outcome.Refuse("terraform fmt lines up the comment after this block with its neighbours, and the edit would move them",
			"put that comment on a line of its own")
	}
	d.File.stage(d.Block, edit)
	return nil
}
