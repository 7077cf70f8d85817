package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// WithLists returns, by their paths without links, the files in which some loaded
// resources have just these entries. It serves trial plans, so it keeps no layout
// and also reaches the files that are never edited.
func WithLists(wanted map[*config.Resource][]schema.Path) (map[string][]byte, error) {
	edits := map[*config.File][]rewrite.Edit{}
	for r, paths := range wanted {
		for i, part := range r.Parts {
			if len(part.Entries()) == 0 {
				continue
			}
			// The other lists are emptied, since an empty one in an override would bring them into effect.
			var entries []string
			if part == r.Active() {
				entries = spellIn(part.File, paths)
			}
			at := source.Argument(source.Nested(r.Bodies()[i], "lifecycle", 0)[0].Body, "ignore_changes").Range()
			// The lines stay where they are, so that an error from the plan has the right place.
			list := "[" + strings.Join(entries, ", ") + strings.Repeat("\n", at.End.Line-at.Start.Line) + "]"
			edits[part.File] = append(edits[part.File],
				rewrite.Edit{Start: at.Start.Byte, End: at.End.Byte, Text: list})
		}
	}
	return applyLists(edits)
}

func spellIn(file *config.File, paths []schema.Path) []string {
	entries := lists.Map(paths, schema.Path.String)
	if source.IsJSON(file.Name) {
		return lists.Map(entries, source.QuoteJSON)
	}
	return entries
}

func applyLists(edits map[*config.File][]rewrite.Edit) (map[string][]byte, error) {
	files, byPath, sources := map[string][]byte{}, map[string][]rewrite.Edit{}, map[string][]byte{}
	for file, inFile := range edits {
		path, err := file.Module.Project.FS.Resolve(file.Path)
		if err != nil {
			return nil, source.FileError(file.Name, err)
		}
		if !file.IsGenerated() || file.Module.Installed.Unit == nil {
			// Several modules may read one file, through links or as units.
			byPath[path], sources[path] = append(byPath[path], inFile...), file.Source()
			continue
		}
		contents, err := rewrite.Apply(file.Source(), inFile...)
		if err != nil {
			return nil, source.FileError(file.Name, err)
		}
		if files[path] == nil {
			files[path] = file.Module.Installed.Unit.File.Text
		}
		files[path] = terragrunt.WithGenerate(files[path], file.Module.Installed.Generated, string(contents))
	}
	for path, inFile := range byPath {
		// Where they disagree on a list, the trial shows whether the longer one serves them all.
		slices.SortFunc(inFile, func(a, b rewrite.Edit) int {
			return cmp.Or(a.Start-b.Start, len(b.Text)-len(a.Text), strings.Compare(a.Text, b.Text))
		})
		inFile = slices.CompactFunc(inFile, func(a, b rewrite.Edit) bool { return a.Start == b.Start })
		var err error
		if files[path], err = rewrite.Apply(sources[path], inFile...); err != nil {
			return nil, source.FileError(path, err)
		}
	}
	return files, nil
}
