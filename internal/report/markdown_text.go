package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// maxInlineRunes keeps one long name from taking a whole page. It is too few to hold runs of 1 to 80 backticks.
const maxInlineRunes = 2000

var (
	// A word may hold a label or a quoted key with spaces.
	// A command runs to the first comma or semicolon outside quotes.
	nextWord    = regexp.MustCompile(`^(?:\[forces replacement\]|"(?:[^"\\]|\\.)*"|[^ ])+`)
	nextCommand = regexp.MustCompile(`^tfignore (?:'[^']*'|"[^"]*"|[^,;])*[^ ]*`)

	proseWord = regexp.MustCompile(`^(?:\pL+(?:['-]\pL+)*|\d{1,6}|)$`)
	// GitHub links these although they hold only letters: a commit, and the start of a host's name.
	linkedWord = regexp.MustCompile(`(?i)[a-f]{7}|www`)
)

// inline makes a sentence safe inside a line of Markdown. A backslash does not stop GitHub from finding mentions,
// references and emoji, but it looks for none in code. So every word that is not plain prose goes into a code span.
func inline(text string) string {
	var words []string
	for rest := clip(visible(text)); strings.Trim(rest, " ") != ""; {
		rest = strings.TrimLeft(rest, " ")
		word := nextCommand.FindString(rest)
		if word == "" || words == nil || !strings.HasSuffix(words[len(words)-1], ":") {
			word = nextWord.FindString(rest)
		}
		words, rest = append(words, inlineWord(word)), rest[len(word):]
	}
	return strings.Join(words, " ")
}

// inlineWord leaves the sentence's own punctuation outside the code span.
func inlineWord(word string) string {
	core, before, after := word, "", ""
	if last := len(core) - 1; strings.ContainsAny(core[last:], ",.:;") && !strings.HasSuffix(core, " .") {
		core, after = core[:last], core[last:]
	}
	if rest, found := strings.CutPrefix(core, "("); found {
		core, before = rest, "("
	}
	if rest, found := strings.CutSuffix(core, ")"); found && !strings.Contains(rest, "(") {
		core, after = rest, ")"+after
	}
	if proseWord.MatchString(core) && !linkedWord.MatchString(core) {
		return word
	}
	return before + codeSpan(core) + after
}

// codeSpan takes the shortest delimiter that the text lacks, since GitHub does not know one of over 80 backticks.
func codeSpan(text string) string {
	if text = clip(visible(text)); text == "" {
		return ""
	}
	delimiter, runs := "`", strings.FieldsFunc(text, func(r rune) bool { return r != '`' })
	for slices.Contains(runs, delimiter) {
		delimiter += "`"
	}
	if strings.Trim(text, "` ") != text {
		text = " " + text + " " // Markdown takes one space off each end.
	}
	return delimiter + text + delimiter
}

// fenced cannot be closed early: that takes a line of its own, and visible leaves no line break.
func fenced(command string) string { return "```sh\n" + visible(command) + "\n```\n" }

// tableRow escapes the bars, which end a cell even inside a code span.
func tableRow(cells ...string) (row string) {
	for _, cell := range cells {
		row += "| " + strings.ReplaceAll(cell, "|", `\|`) + " "
	}
	return row + "|\n"
}

// visible also keeps users' text from turning the text around it backwards.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return unicode.ReplacementChar
		}
		return r
	}, plain(text))
}

func clip(text string) string {
	if runes := []rune(text); len(runes) > maxInlineRunes {
		return string(runes[:maxInlineRunes-1]) + "…"
	}
	return text
}
