package edit

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
)

// MergeLinked leaves one edit for a file that several symbolic links lead to.
func MergeLinked(out *outcome.Outcome) {
	mergeUnits(out)
	verifyUnits(out)
	first := map[string]outcome.File{}
	dropped := map[string]bool{}
	for _, file := range out.Files {
		switch other, ok := first[file.Path]; {
		case !ok:
			first[file.Path] = file
		case bytes.Equal(file.After, other.After):
			out.Changes = slices.DeleteFunc(out.Changes, func(c outcome.Change) bool { return c.File == file.Name })
		default:
			dropped[file.Name], dropped[other.Name] = true, true
			out.Report(outcome.Place{File: file.Name}, outcome.Refuse(
				fmt.Sprintf("this is the same file as %s, and the two directories need different edits", other.Name),
				"pin the same provider version in both, or replace the link by a copy"))
		}
	}
	out.Files = slices.DeleteFunc(out.Files, func(file outcome.File) bool { return first[file.Path].Name != file.Name })
	out.Retract(dropped)
}
