package since

import (
	"context"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
)

// countOverridden counts the edited defaults that reach an entry only if a directory which shows no sign of being a
// root is one all the same.
func (s *search) countOverridden(ctx context.Context, edited []string, result *Result) {
	variables := slices.DeleteFunc(s.editedDefaults(edited), result.hasEditIn)
	dirs := lists.Map(variables, func(variable config.Declaration) string { return variable.File.Module.Path })
	alone := s.compareAll(ctx, s.appliedAlone(lists.Distinct(dirs)))
	for _, variable := range lists.Filter(variables, alone.hasEditIn) {
		result.skip(variable.Range.String(), "an edited default reaches an entry only if its module is also a root",
			"if it is one, say so in an environment block")
	}
}

func (r *Result) hasEditIn(block config.Declaration) bool {
	return slices.ContainsFunc(r.Edits, func(edit Edit) bool { return block.Range.Overlaps(edit.Place.Range) })
}

// editedDefaults returns the variables with a default that have an edited line, in some directories.
func (s *search) editedDefaults(dirs []string) (found []config.Declaration) {
	for _, dir := range dirs {
		if m, err := s.now.Repository.ModuleAt(dir); err == nil {
			variables, _ := m.Find("variable", "default") // the file's fault is reported where it is checked
			found = append(found, variables...)
		}
	}
	return lists.Filter(found, func(variable config.Declaration) bool {
		t := s.textAt(variable.File.Path)
		_, isEdited := t.firstIn(variable.Range, t.edited)
		return isEdited
	})
}
