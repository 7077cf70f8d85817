package plantext

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/parallel"
)

const (
	clock = `\d\d:\d\d:\d\d(?:[.,]\d+)?`
	stamp = `(?:\d{4}-\d\d-\d\d[T ])?` + clock + `(?:Z|[-+]\d\d:?\d\d)?`
)

var (
	colour = parallel.Regexp(`\x1b\[[0-9;]*[A-Za-z]`)
	// The groups of logPrefix name a Terragrunt unit.
	logPrefix = parallel.Regexp(`^(?:` + strings.Join([]string{
		// Terragrunt.
		clock + ` (?:STDOUT|STDERR|INFO|WARN|ERROR) +(?:\[([^\]]+)\] )?(?:\S*(?:terraform|tofu)\S*:(?: |$))?`,
		// Its key-value format.
		`time=\S+ level=\w+ (?:prefix=(\S+) )?.*?msg=`,
		// CI systems.
		`\[?` + stamp + `\]?(?: \d\d[OE][ +]| |$)`,
		// The job and the step that gh run view adds. The form is strict, since a heredoc may hold tabs and times too.
		`[^\s\x{a0}>!~+-][^\t]*\t[^\t]*\t\x{feff}?[\d-]{10}T[\d:]{8}\.\d{7}Z(?: |$)`,
		// Terratest.
		`\S+ ` + stamp + ` \w+\.go:\d+:(?: |$)`,
		`\[([^\]\s"]+)\](?: |$)`, // an older Terragrunt
		`>(?: |$)`,               // a quotation in Markdown
	}, "|") + `)`)
	atlantisHeading = parallel.Regexp("^(?:Ran Plan for|### \\d+\\.) .*?dir: `([^`]+)` workspace: `([^`]+)`")
)

// unwrap takes a log's additions off one of its lines. A line of Terragrunt's JSON log holds several of the plan's.
func unwrap(text string) (unit, rest string) {
	if strings.Contains(text, "\x1b") {
		text = colour().ReplaceAllString(text, "")
	}
	text = strings.TrimRight(text, "\r\n")
	// One log may be written into another, as Terragrunt's is in CI.
	for range 4 {
		if strings.HasPrefix(text, " ") { // No prefix starts so, and most lines of a plan do.
			break
		}
		if strings.HasPrefix(text, `{"time":`) {
			return gjson.Get(text, "working-dir").Str, colour().ReplaceAllString(gjson.Get(text, "msg").Str, "")
		}
		found := logPrefix().FindStringSubmatch(text[:min(len(text), 1024)])
		if found == nil {
			break
		}
		if named := strings.Trim(strings.Join(found[1:], ""), "[]"); named != "" {
			unit = named
		}
		text = text[len(found[0]):]
	}
	return unit, text
}

// line is a line of a plan, split at its marker.
type line struct {
	number int
	mark   Mark
	// column is where text starts. Atlantis moves a marker to the margin, but leaves the text where it was.
	column int
	text   string
}

func split(number int, text string) line {
	// A plan escapes both kinds of blank in its strings, so they come from a browser or an editor.
	text = strings.TrimRight(strings.ReplaceAll(strings.ReplaceAll(text, "\u00a0", " "), "\t", "    "), " \r\n")
	l := line{number: number, text: strings.TrimLeft(text, " ")}
	if first, rest, _ := strings.Cut(l.text, " "); marks[first] != Same {
		l.mark, l.text = marks[first], strings.TrimLeft(rest, " ")
	}
	l.column = len(text) - len(l.text)
	return l
}

var marks = map[string]Mark{"+": Added, "-": Removed, "~": Changed, "!": Changed, "-/+": Replaced, "+/-": Replaced,
	"<=": other, ".": other}

// isFlush reports whether the line may have lost its indentation, as text does in Markdown.
func (l line) isFlush() bool { return l.column <= len("~ ") }
