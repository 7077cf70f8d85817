package rewrite

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/splice"
)

// Edit replaces the bytes from Start up to End by Text.
type Edit struct {
	Start, End int
	Text       string
}

// Apply returns src with the edits made. They must not overlap.
func Apply(src []byte, edits ...Edit) ([]byte, error) {
	return udiff.ApplyBytes(src,
		lists.Map(edits, func(e Edit) udiff.Edit { return udiff.Edit{Start: e.Start, End: e.End, New: e.Text} }))
}

// Edit returns the edit that gives a resource this list. The resource is the one
// that the list was read from, parsed from src.
//
// The result is parsed again, and refused unless it holds exactly this list,
// every comment, and the same bytes outside the lifecycle block.
func (l *List) Edit(src []byte, resource *hclsyntax.Block) (Edit, error) {
	whole := resource.Range()
	edit := Edit{whole.Start.Byte, whole.End.Byte, string(whole.SliceBytes(src))}
	if !l.Changed() {
		return edit, nil
	}
	if slices.ContainsFunc(l.entries,
		func(e Entry) bool { return strings.ContainsFunc(e.comment, unicode.IsControl) }) {
		return Edit{}, errors.New("a comment must be one line of text")
	}
	editor := splice.NewEditor(src, resource)
	switch {
	case len(l.entries) == 1 && l.entries[0].IsAll():
		editor.SetArgument(lifecycle, ignoreChanges, "all")
	case !l.bracketed:
		editor.SetArgument(lifecycle, ignoreChanges, "[all]")
		fallthrough
	default:
		editor.EditList(lifecycle, ignoreChanges, l.render)
	}
	result, err := editor.Finish(lifecycle)
	if err == nil {
		err = l.verify(result)
	}
	if err != nil {
		return Edit{}, err
	}
	edit.Text = string(result.Source())
	return edit, nil
}

// render turns text, which holds the original entries, into the current ones. It
// adds before it removes, so that new entries have neighbours to follow. With b
// removed, c replaced by x and y, and z inserted:
//
//	original      [a, b, c, d]
//	after adding  [a, b, x, y, d, z]   dropped holds 1
//	at the end    [a, x, y, d, z]
func (l *List) render(text *splice.List) {
	var dropped []int
	at, nextOriginal := 0, 0 // the position in text, and in the original list
	dropUpTo := func(position int) {
		for ; nextOriginal < position; nextOriginal, at = nextOriginal+1, at+1 {
			dropped = append(dropped, at)
		}
	}
	for _, entry := range l.entries {
		switch {
		case entry.position >= 0: // It has an original's place.
			dropUpTo(entry.position)
			nextOriginal++
			if entry.respelt {
				text.Set(at, entry.Text)
			}
			if entry.comment != "" {
				text.Annotate(at, entry.comment)
			}
		case entry.appended:
			dropUpTo(len(l.original))
			text.Append(entry.Text, entry.comment)
		default: // It is one of several that replace an entry, and follows the one before.
			if at == 0 {
				dropUpTo(1) // the entry that it followed is gone
			}
			text.InsertAfter(at-1, entry.Text, entry.comment)
		}
		at++
	}
	dropUpTo(len(l.original))
	for _, position := range slices.Backward(dropped) {
		text.Remove(position)
	}
}

func (l *List) verify(result splice.Result) error {
	reread, err := ReadList(result.Text, result.Block.Body)
	if err != nil {
		return err
	}
	same := func(a, b Entry) bool { return a.Invalid == b.Invalid && slices.Equal(a.Path, b.Path) }
	if !slices.EqualFunc(reread.entries, l.entries, same) {
		return errors.New("the edited list would not read back as intended")
	}
	return nil
}
