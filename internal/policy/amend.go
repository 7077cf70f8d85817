package policy

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/splice"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Amend returns the policy files as some amendments leave them. Nothing outside the blocks in question changes.
// A file stays even if it is left empty, since another may extend it.
func Amend(amendments []outcome.Amendment) (out outcome.Outcome) {
	for _, inFile := range lists.GroupBy(amendments, func(a outcome.Amendment) string { return a.Policy.Path }) {
		amended, err := amendFile(inFile)
		if err != nil {
			out.Report(outcome.Place{File: inFile[0].Policy.Name}, outcome.Refuse(
				"the policy cannot be amended, so the next init undoes the edit: "+err.Error(),
				"edit it yourself, as docs/modules.md shows"))
			continue
		}
		out.Merge(amended)
	}
	return out
}

func amendFile(amendments []outcome.Amendment) (out outcome.Outcome, _ error) {
	file := amendments[0].Policy
	body, err := source.Parse(file.Name, file.Before)
	if err != nil {
		return out, err
	}
	written := body.(*hclsyntax.Body).Blocks // The policy has been read as HCL.
	var edits []rewrite.Edit
	var added []string
	blockOf := func(a outcome.Amendment) string { return a.Kind + " " + a.Label }
	for _, inBlock := range lists.GroupBy(amendments, blockOf) {
		first := inBlock[0]
		at := outcome.Place{File: file.Name, Line: 1, Column: 1, Resource: first.Kind + " " + source.Quote(first.Label)}
		block, exists := lists.Find(written, func(b *hclsyntax.Block) bool {
			return b.Type == first.Kind && b.Labels[0] == first.Label
		})
		if exists {
			at = outcome.At(block.DefRange(), at.Resource)
		}
		add, remove, notes := settle(inBlock, at)
		if out.Append(notes); add == nil && remove == nil {
			continue
		}
		for _, entry := range slices.Concat(add, remove) {
			out.Changes = append(out.Changes, outcome.Change{Place: at, Action: outcome.Amend, Entry: entry})
		}
		if !exists {
			added = append(added, newBlock(at.Resource, first.Arguments, add))
			continue
		}
		edit, err := editBlock(file.Before, block, add, remove)
		if err != nil {
			return out, err
		}
		edits = append(edits, edit)
	}
	if out.Changes == nil {
		return out, nil
	}
	if file.After, err = assemble(file.Before, edits, added); err != nil {
		return out, err
	}
	if _, err := Parse(filepath.Dir(file.Path), file.Name, file.After); err != nil {
		return out, err
	}
	if added != nil {
		out.Note(outcome.Place{File: file.Name}, "commit this file, since init installs a module without its override",
			"after each init, tfignore check --fix writes the override again")
	}
	out.Files = []outcome.File{file}
	return out, nil
}

// settle returns the entries that one block gains and loses. It loses one only if every root that it serves does.
func settle(amendments []outcome.Amendment, at outcome.Place) (add, remove []string, notes outcome.Messages) {
	for _, same := range lists.GroupBy(amendments, func(a outcome.Amendment) string { return a.Entry }) {
		first := same[0]
		left := lists.Filter(first.Sharers, func(root string) bool {
			return !slices.ContainsFunc(same, func(a outcome.Amendment) bool { return a.Root == root })
		})
		switch {
		case !first.Removes:
			add = append(add, first.Entry)
		case len(left) == 0:
			remove = append(remove, first.Entry)
		default:
			notes.Report(at, outcome.Refuse(
				fmt.Sprintf("%s stays in this block, which also serves %s", first.Entry, source.FirstFew(left, 3)),
				"name every root in one command, or put this one in except_paths; until then, "+
					"check --fix adds it again"))
		}
	}
	return add, remove, notes
}

func newBlock(header, arguments string, entries []string) string {
	list := strings.Join(entries, ", ")
	if len(entries) > 1 {
		list = "\n" + strings.Join(entries, ",\n") + ",\n"
	}
	return string(hclwrite.Format(fmt.Appendf(nil, "%s {\n%sentries = [%s]\n}\n", header, arguments, list)))
}

// editBlock deletes a block that is left with nothing to ask for.
func editBlock(src []byte, block *hclsyntax.Block, add, remove []string) (rewrite.Edit, error) {
	edit := rewrite.Edit{Start: block.Range().Start.Byte, End: block.Range().End.Byte}
	d := &decoder{src: src}
	entries := d.entries(block.Body, nil)
	stays := func(entry schema.Pattern) bool { return !slices.Contains(remove, entry.String()) }
	if add == nil && !slices.ContainsFunc(entries, stays) && block.Body.Attributes["preset"] == nil {
		// Its line end and one blank line go too.
		for range 2 {
			edit.End += len(lineEnd().Find(src[edit.End:]))
		}
		return edit, nil
	}
	editor := splice.NewEditor(src, block)
	editor.EditList("", "entries", func(list *splice.List) {
		for _, entry := range add {
			list.Append(entry, "")
		}
		for i, entry := range slices.Backward(entries) {
			if !stays(entry) {
				list.Remove(i)
			}
		}
	})
	result, err := editor.Finish("")
	if err == nil {
		edit.Text = string(result.Source())
	}
	return edit, err
}

var lineEnd = parallel.Regexp(`^[ \t]*\r?\n`)

// assemble makes the edits and puts the new blocks at the end, with the line ends that the file has.
func assemble(src []byte, edits []rewrite.Edit, blocks []string) ([]byte, error) {
	newline := "\n"
	if bytes.Contains(src, []byte("\r\n")) {
		newline = "\r\n"
	}
	edited, err := rewrite.Apply(src, edits...)
	text := string(edited)
	// The blank line above a last block goes with it.
	if slices.ContainsFunc(edits, func(e rewrite.Edit) bool { return e.Text == "" && e.End == len(src) }) &&
		strings.HasSuffix(text, newline+newline) {
		text = strings.TrimSuffix(text, newline)
	}
	for _, block := range blocks {
		for text != "" && !strings.HasSuffix(text, newline+newline) {
			text += newline
		}
		text += strings.ReplaceAll(block, "\n", newline)
	}
	return []byte(text), err
}
