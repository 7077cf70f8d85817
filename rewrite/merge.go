package rewrite

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/lists"
)

// Merge returns a list with the changes of both l and other, which must have been
// read from the same block. It fails if they change one entry in different ways.
func (l *List) Merge(other *List) (*List, error) {
	merged := &List{original: l.original, bracketed: l.bracketed}
	for _, was := range l.original {
		ours, theirs := l.inPlaceOf(was), other.inPlaceOf(was)
		switch {
		case spelledAlike(ours, []Entry{was}):
			ours = theirs
		case !spelledAlike(theirs, []Entry{was}) && !spelledAlike(ours, theirs):
			return nil, fmt.Errorf("two edits change %s in different ways", was.Text)
		}
		merged.entries = append(merged.entries, ours...)
	}
	for _, entry := range slices.Concat(l.entries, other.entries) {
		if entry.appended {
			merged.Insert(entry.Path, entry.comment)
		}
	}
	return merged, nil
}

// inPlaceOf returns the entries that stand where an original one stood.
func (l *List) inPlaceOf(original Entry) []Entry {
	return lists.Filter(l.entries, func(e Entry) bool { return !e.appended && e.Range == original.Range })
}
