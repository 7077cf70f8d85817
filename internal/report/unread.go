package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// Unread words what a run did not look at, for the end of its summary.
func Unread(u outcome.Unread) string {
	var parts []string
	if u.IgnoredFiles > 0 {
		parts = append(parts, Count(u.IgnoredFiles, "file")+" that git ignores")
	}
	// Most ignored directories hold build output, so they count only where nothing else was found.
	if u.Read == 0 && u.IgnoredDirs > 0 {
		parts = append(parts, Count(u.IgnoredDirs, "directory")+" that git ignores")
	}
	if called := slices.Compact(slices.Sorted(slices.Values(u.Called))); len(called) > 0 {
		parts = append(parts, fmt.Sprintf("%s outside the targets (%s)", Count(len(called), "called module"), plain(source.FirstFew(called, 3))))
	}
	var text string
	if parts != nil {
		text = "; not read: " + strings.Join(parts, " and ")
	}
	if units := slices.Compact(slices.Sorted(slices.Values(u.Units))); len(units) > 0 {
		text += fmt.Sprintf("; not followed: the source of %s (%s)", Count(len(units), "Terragrunt unit"), plain(source.FirstFew(units, 3)))
	}
	if dirs := slices.Sorted(slices.Values(u.Callers)); len(dirs) > 0 {
		text += "; not followed: the callers of " + plain(source.FirstFew(dirs, 3)) + " (a directory as the target follows them)"
	}
	if u.CutOffs > 0 {
		text += "; not evaluated: " + Count(u.CutOffs, "expression")
	}
	return text
}
