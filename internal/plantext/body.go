package plantext

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// Mark is what a plan does to a value.
type Mark uint8

// The marks.
const (
	Same Mark = iota
	Added
	Removed
	Changed
	Replaced
	other // a read, or a resource that is forgotten
)

// Form is how a value is printed.
type Form uint8

// The forms.
const (
	Plain    Form = iota
	Block         // name {
	Object        // name = {, which is a map too
	List          // name = [, which is a set too
	JSONText      // jsonencode(
	Opaque        // a heredoc, or a value that changes its type
	Skipped       // a comment that stands for Hidden elements of a list
)

// Node is an argument, a block or an element.
type Node struct {
	Name, Label string
	Mark        Mark
	Form        Form
	// Old and New are a plain value as JSON.
	Old, New string
	Children []*Node
	// Hidden counts the unchanged blocks of a block, whatever their kinds.
	Hidden int
	// IsUnknown is set if the new value is known only after apply, and Forces if it forces a replacement.
	IsUnknown, IsSensitive, Forces bool
	// IsCut is set if some of its lines are missing or cannot be read.
	IsCut bool
	// HasCounts is set on a resource that counts or shows something unchanged. People filter out the comments with
	// the counts, and what is left then looks like the first elements of each list.
	HasCounts bool
}

const (
	heredoc = "<<-EOT"
	// maxDepth bounds the recursion of those who walk the nodes.
	maxDepth = 64
	// A child is indented by 4, or by 6 after jsonencode( and after a marker that Atlantis has moved.
	maxIndent = 6
	scalar    = quoted + `|\([a-z ,-]+\)|jsonencode\((?:\{\}|\[\]|[\w.-]+)\)|\{\}|\[\]|null|true|false|-?\d[\d.e+-]*`
	opener    = `\{|\[|jsonencode\(|` + heredoc
	ending    = `(?: -> (` + scalar + `|` + opener + `))?,?( +#.*?)?,?$`
)

var (
	// The groups of both end with the value, the one after an arrow, and a comment.
	valueLine = parallel.Regexp(`^(?:(` + word + `|` + quoted + `)(?: *(=) *| +(?:(` + quoted + `) )?))?(` + scalar +
		`|` + opener + `)` + ending)
	closingLine   = parallel.Regexp(`^(\}|\]|\)|EOT)` + ending)
	startsHeredoc = parallel.Regexp(`(?:^|= |-> )` + heredoc + `(?: +#.*)?$`)
	hiddenLine    = parallel.Regexp(`^# \((\d{1,9}) unchanged (attribute|block|element)s? hidden\)`)

	alwaysShown = []string{"id", "name", "tags"}

	opens  = map[string]Form{"{": Object, "[": List, "jsonencode(": JSONText, heredoc: Opaque}
	closes = map[Form]string{Block: "}", Object: "}", List: "]", JSONText: ")", Opaque: "EOT"}
)

type opened struct {
	*Node
	line line
}

// body reads the lines of one resource. Brackets give the structure, and indentation has to agree with them, so that
// a paste with lines left out never puts a value under the wrong parent.
type body struct {
	open []opened
	// keepsValue is set by a warning that only the next value's sensitivity changes.
	keepsValue bool
}

func (b *body) top() opened { return b.open[len(b.open)-1] }

func (b *body) markCut() {
	for _, each := range b.open {
		each.IsCut = true
	}
}

func (b *body) abandon() {
	b.markCut()
	*b = body{}
}

// readHeredoc returns false for a line that lies in no heredoc. Only its column tells the end from the content.
func (b *body) readHeredoc(l line) bool {
	if !b.isInHeredoc() {
		return false
	}
	switch start := b.top().line; {
	case l.column > start.column:
	case endsHeredoc(l):
		b.read(l)
	case !start.isFlush():
		// A terminal may have wrapped a line, and then more of the content follows.
		b.abandon()
		b.skipHeredoc(start)
		return false
	}
	return true
}

func endsHeredoc(l line) bool {
	return l.mark == Same && strings.HasPrefix(l.text, "EOT") && closingLine().MatchString(l.text)
}

func (b *body) isInHeredoc() bool { return len(b.open) > 0 && b.top().Form == Opaque }

// skipHeredoc passes over one that belongs to no node, since its content may look like anything.
func (b *body) skipHeredoc(start line) { b.open = append(b.open, opened{&Node{Form: Opaque}, start}) }

// readAny takes a line that may lie outside any resource, as an output's does, or after lines that are missing.
func (b *body) readAny(l line) {
	if len(b.open) > 0 && !b.isInHeredoc() {
		b.read(l)
	}
	// At the margin, only a marker tells a plan's line from someone's words.
	if !b.isInHeredoc() && (l.mark != Same || !l.isFlush()) && strings.Contains(l.text, heredoc) &&
		startsHeredoc().MatchString(l.text) {
		b.skipHeredoc(l)
	}
}

func (b *body) read(l line) {
	if strings.HasPrefix(l.text, "#") {
		b.readComment(l.text)
	} else if found := closingLine().FindStringSubmatch(l.text); found != nil {
		b.close(l, found[1], found[2], found[3])
	} else if found := valueLine().FindStringSubmatch(l.text); found != nil {
		b.add(l, found)
	} else if b.top().line.isFlush() && l.isFlush() {
		b.abandon() // Nothing would show where the text goes on.
	} else {
		b.markCut()
	}
}

func (b *body) readComment(text string) {
	switch parent, found := b.top(), hiddenLine().FindStringSubmatch(text); {
	case found != nil:
		count, _ := strconv.Atoi(found[1])
		if b.open[0].HasCounts = true; parent.Form == List {
			parent.Children = append(parent.Children, &Node{Form: Skipped, Hidden: count})
		} else if found[2] == "block" {
			parent.Hidden += count
		}
	case strings.HasPrefix(text, "# At least one attribute in this block is"):
		parent.IsSensitive = true
	case strings.HasSuffix(text, "The value is unchanged."):
		b.keepsValue = true
	case strings.Contains(text, "..."), strings.Contains(text, "…"):
		b.markCut()
	}
}

func (b *body) add(l line, found []string) {
	parent, first, second := b.top(), found[4], found[5]
	indent := l.column - parent.line.column
	if len(b.open) > maxDepth || indent > maxIndent || indent <= 0 && !parent.line.isFlush() {
		b.abandon()
		return
	}
	n := &Node{Name: unquote(found[1]), Label: unquote(found[3]), Mark: l.mark, Form: opens[first],
		Forces: forces(found[6])}
	if l.mark == Changed && second == "" && strings.HasPrefix(first, "jsonencode(") {
		n.Form = JSONText // On one line, only its white space changes.
	}
	isNamed, isBlock := found[1] != "", found[1] != "" && found[2] == ""
	// The last two cases are an edit as a person writes it, which would pass for a deletion.
	if isNamed != (parent.Form == Block || parent.Form == Object) ||
		isBlock && first != "{" && first != "{}" && first != unknown ||
		n.Form == Plain && l.mark == Changed && second == "" && first[0] != '(' ||
		l.mark == Removed && second != "" && second != "null" && second != unknown ||
		isNamed && !isBlock && len(parent.Children) > 0 && parent.Children[len(parent.Children)-1].Name == n.Name {
		b.markCut()
		return
	}
	n.Old, n.IsSensitive = toJSON(first), strings.HasPrefix(first, "(sensitive")
	n.New, n.IsUnknown = n.Old, first == unknown
	if isBlock {
		n.Form = Block
	}
	if parent.Form == Block && l.mark == Same && !slices.Contains(alwaysShown, n.Name) {
		b.open[0].HasCounts = true // Before 0.14, nothing was hidden.
	}
	if b.keepsValue || strings.HasPrefix(first, "(write-only") {
		n.Mark, b.keepsValue = Same, false
	}
	parent.Children = append(parent.Children, n)
	if opens[first] != Plain {
		b.open = append(b.open, opened{n, l})
	} else {
		b.becomes(n, l, second)
	}
}

func (b *body) close(l line, bracket, next, comment string) {
	n := b.top()
	// The first line of a paste, or one that Atlantis has moved, may be up to two columns off.
	if offset := l.column - n.line.column; bracket != closes[n.Form] || offset > 2 || offset < -2 && len(b.open) > 1 {
		b.abandon()
		return
	}
	b.open, n.Forces = b.open[:len(b.open)-1], n.Forces || forces(comment)
	if n.Form == JSONText {
		// The comment stands inside, where no path leads.
		n.Forces = n.Forces || slices.ContainsFunc(n.Children, func(inner *Node) bool { return inner.Forces })
	}
	b.becomes(n.Node, n.line, next)
}

const unknown = "(known after apply)"

// becomes reads what follows an arrow.
func (b *body) becomes(n *Node, l line, next string) {
	switch {
	case next == "":
	case next == unknown:
		n.IsUnknown = true
	// Terraform prints an empty string as null, so only the marker tells an edit to one from a deletion.
	case next == "null" && (l.mark != Changed || n.Form == Object || n.Form == List || n.Form == Block):
		n.Mark = Removed
	case n.Form == Plain && opens[next] == Plain:
		n.New, n.IsSensitive = toJSON(next), n.IsSensitive || strings.HasPrefix(next, "(sensitive")
	default:
		if n.Form, n.Children = Opaque, nil; opens[next] != Plain {
			b.open = append(b.open, opened{&Node{Form: opens[next]}, l})
		}
	}
}

func forces(comment string) bool {
	return strings.Contains(comment, "forces replacement") || strings.Contains(comment, "changes force replacement")
}

func unquote(text string) string {
	if plain, err := strconv.Unquote(text); err == nil {
		return plain
	}
	return text
}

func toJSON(scalar string) string {
	if inner, ok := strings.CutPrefix(scalar, "jsonencode("); ok {
		scalar = strings.TrimSuffix(inner, ")")
	} else if scalar == unknown {
		return "null"
	} else if json.Valid([]byte(scalar)) {
		return scalar
	}
	return source.QuoteJSON(unquote(scalar))
}
