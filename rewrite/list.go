// Package rewrite reads a resource's ignore_changes list and changes it by
// splicing the original bytes. It does no I/O.
//
// [Ensure] does the whole job for one entry. For anything else, read a [List],
// change it in memory, turn it into an [Edit] and [Apply] that.
package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

const (
	lifecycle     = "lifecycle"
	ignoreChanges = "ignore_changes"
	maxEntries    = 2000
)

// Entry is one element of a list, or the keyword all, whose Path is empty.
type Entry struct {
	// Path means nothing if Invalid is set.
	Path schema.Path
	// Text is the entry as it is spelled.
	Text string
	// Range is where it stands or, if it is new, where the one it replaces stood.
	Range hcl.Range
	// Invalid says why Terraform rejects the entry, whatever the schema.
	Invalid string
	// Legacy is set for a quoted entry or a position written as .0.
	Legacy bool

	position int // in the list as it was read, or -1
	respelt  bool
	appended bool
	comment  string
}

// IsAll reports whether the entry is the keyword all.
func (e Entry) IsAll() bool { return len(e.Path) == 0 && e.Invalid == "" }

// IsOriginal reports whether the entry is as it was read.
func (e Entry) IsOriginal() bool { return e.position >= 0 && !e.respelt }

// List is a resource's ignore_changes, which may be missing or empty.
type List struct {
	entries, original []Entry
	bracketed         bool
}

// ReadList reads the list in a resource's body, which was parsed from src. It
// fails if the lifecycle block is one that Terraform rejects.
func ReadList(src []byte, body hcl.Body) (*List, error) {
	blocks := source.Nested(body, lifecycle, 0)
	if len(blocks) > 1 {
		return nil, source.ErrorAt(blocks[1].DefRange, "a resource can have only one lifecycle block; merge them")
	}
	if native, ok := body.(*hclsyntax.Body); ok {
		if attribute := native.Attributes[lifecycle]; attribute != nil {
			return nil, source.ErrorAt(attribute.NameRange, "lifecycle is a block; drop the =")
		}
		for _, block := range native.Blocks {
			if len(block.Labels) > 0 &&
				(block.Type == lifecycle || block.Type == "dynamic" && block.Labels[0] == lifecycle) {
				return nil, source.ErrorAt(block.TypeRange,
					"lifecycle cannot be dynamic or have a label; write a plain lifecycle block")
			}
		}
	}
	list := &List{bracketed: true}
	if len(blocks) == 0 {
		return list, nil
	}
	expr := source.Argument(blocks[0].Body, ignoreChanges)
	if expr == nil {
		return list, nil
	}
	elements, diags := hcl.ExprList(expr)
	if len(elements) > maxEntries {
		return nil, source.LimitAt(expr.Range(),
			fmt.Sprintf("past the limit of %d entries in a list; ignore their parent instead", maxEntries))
	}
	for position, element := range elements {
		entry := readEntry(src, element)
		entry.position = position
		list.entries = append(list.entries, entry)
	}
	if diags.HasErrors() {
		whole := Entry{Text: string(expr.Range().SliceBytes(src)), Range: expr.Range()}
		if source.Size(expr) > source.MaxExpressionBytes || hcl.ExprAsKeyword(expr) != "all" {
			whole.Invalid = "ignore_changes takes a list in brackets or the keyword all, and no expression"
		} else {
			whole.Text = "all"
		}
		list.entries, list.bracketed = []Entry{whole}, false
	}
	list.original = slices.Clone(list.entries)
	return list, nil
}

func readEntry(src []byte, expr hcl.Expression) Entry {
	entry := Entry{Text: string(expr.Range().SliceBytes(src)), Range: expr.Range(),
		Invalid: "an entry is a plain path, with no splat, variable, function or parentheses"}
	if len(entry.Text) > source.MaxExpressionBytes {
		return entry
	}
	_, native := expr.(hclsyntax.Expression)
	traversal, diags := hcl.AbsTraversalForExpr(expr)
	if text, quoted := source.String(expr); quoted {
		traversal, diags = hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
		entry.Legacy, entry.Invalid = native, "the quoted text is not a path"
		if text == "*" {
			entry.Invalid = `"*" was replaced by the keyword all`
		}
		if !native && !diags.HasErrors() {
			entry.Text = text
		}
	}
	if diags.HasErrors() {
		return entry
	}
	entry.Path, entry.Invalid = schema.PathOf(traversal), ""
	for _, step := range traversal {
		if _, ok := step.(hcl.TraverseIndex); ok && native && !entry.Legacy {
			entry.Legacy = strings.HasPrefix(string(step.SourceRange().SliceBytes(src)), ".")
		}
	}
	return entry
}

// Entries returns the list as it stands after the changes so far.
func (l *List) Entries() []Entry { return slices.Clone(l.entries) }

// Changed reports whether the list differs from the one that was read.
func (l *List) Changed() bool { return !spelledAlike(l.entries, l.original) }

func spelledAlike(a, b []Entry) bool {
	return slices.EqualFunc(a, b, func(a, b Entry) bool { return a.Text == b.Text })
}

// Clone returns a list that can be changed apart from l.
func (l *List) Clone() *List {
	return &List{entries: l.Entries(), original: l.original, bracketed: l.bracketed}
}

// Insert adds an entry at the end, unless the list has it. The comment, if any,
// must be one line. [List.Ensure] also knows what covers an entry.
func (l *List) Insert(path schema.Path, comment string) {
	if !l.Has(path) {
		l.append(path, comment)
	}
}

func (l *List) append(path schema.Path, comment string) {
	l.entries = append(l.entries,
		Entry{Path: path, Text: path.String(), position: -1, appended: true, comment: comment})
}

// Replace puts paths where Entries()[i] stands. The first keeps its comments.
// With no paths, it removes the entry.
func (l *List) Replace(i int, paths []schema.Path, comment string) {
	old := l.entries[i]
	replacements := make([]Entry, len(paths))
	for n, path := range paths {
		replacements[n] = Entry{Path: path, Text: path.String(), Range: old.Range, position: -1, appended: old.appended,
			comment: comment}
	}
	if len(paths) > 0 {
		replacements[0].position, replacements[0].respelt = old.position, true
	}
	l.entries = slices.Replace(l.entries, i, i+1, replacements...)
}

// Remove takes out Entries()[i]. Its comments stay, and the one beside it moves to the end of the list.
func (l *List) Remove(i int) { l.Replace(i, nil, "") }

// IsLiteral is false if ignore_changes is set to an expression that is neither
// a list in brackets nor all. Such a list can only be replaced.
func (l *List) IsLiteral() bool {
	return l.bracketed || len(l.entries) == 0 || l.entries[0].Invalid == ""
}

// Has reports whether an entry has exactly this path.
func (l *List) Has(path schema.Path) bool {
	return slices.ContainsFunc(l.entries, func(e Entry) bool { return e.Invalid == "" && slices.Equal(e.Path, path) })
}
