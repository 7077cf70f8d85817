package schema

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/source"
)

const maxPatternBytes = 2048

// Pattern is an entry as a person types it: [0] may be left out, dots and
// brackets mixed up, [*] or a name used for a position, and a leading **. for
// any depth.
type Pattern struct {
	text     string
	anyDepth bool
	steps    Path // an IndexStep keeps its digits in Name, in case it is a map key
}

// Pattern returns what the person who wrote p may have meant.
func (p Path) Pattern() Pattern {
	steps := slices.Clone(p)
	for i, step := range steps {
		if step.Kind == IndexStep {
			steps[i].Name = strconv.Itoa(step.Index)
		}
	}
	return Pattern{text: p.String(), steps: steps}
}

// ParsePattern reads an entry leniently.
func ParsePattern(text string) (Pattern, error) {
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), ","))
	switch {
	case text == "":
		return Pattern{}, errors.New(`the entry is empty; give a field such as tags["Owner"]`)
	case len(text) > maxPatternBytes:
		return Pattern{}, fmt.Errorf("the entry is longer than the limit of %d bytes", maxPatternBytes)
	case !utf8.ValidString(text):
		return Pattern{}, errors.New("the entry is not valid UTF-8")
	case text == "all":
		return Pattern{text: text}, nil
	}
	rest, anyDepth := strings.CutPrefix(text, "**.")
	pattern := Pattern{text: text, anyDepth: anyDepth}
	for rest = "." + rest; rest != ""; rest = strings.TrimSpace(rest) {
		step, after, err := cutStep(rest)
		if err == nil && len(pattern.steps) == 0 && step.Kind != AttrStep {
			err = errors.New("it must start with the name of an argument or block")
		}
		if err != nil {
			return Pattern{}, fmt.Errorf("cannot read the entry %s: %w", text, err)
		}
		pattern.steps, rest = append(pattern.steps, step), after
	}
	return pattern, nil
}

func cutStep(text string) (step Step, rest string, err error) {
	if inner, ok := strings.CutPrefix(text, "["); ok {
		return cutBrackets(strings.TrimSpace(inner))
	}
	word, ok := strings.CutPrefix(text, ".")
	if !ok {
		return step, "", fmt.Errorf("expected . or [ before %s", text)
	}
	if end := strings.IndexAny(word, ".["); end >= 0 {
		word, rest = word[:end], word[end:]
	}
	word = strings.TrimSpace(word)
	if position, ok := positionStep(word); ok {
		return position, rest, nil
	}
	switch {
	case word == "":
		err = errors.New("a name is missing")
	case word == "**":
		err = errors.New("**. can only come first, before a name")
	case !hclsyntax.ValidIdentifier(word) || strings.HasPrefix(word, "\ufeff"):
		err = fmt.Errorf(`%s is not a name; a map key goes in brackets and double quotes, as in tags["a.b/c"]`, word)
	}
	return Step{Name: word}, rest, err
}

func positionStep(word string) (Step, bool) {
	if word == "*" {
		return Step{Kind: everyStep}, true
	}
	index, err := strconv.ParseUint(word, 10, 63)
	return Step{Kind: IndexStep, Index: int(index), Name: word}, err == nil
}

func cutBrackets(text string) (Step, string, error) {
	if !strings.HasPrefix(text, `"`) {
		inner, rest, closed := strings.Cut(text, "]")
		if !closed {
			return Step{}, "", errors.New("a ] is missing")
		}
		if position, ok := positionStep(strings.TrimSpace(inner)); ok {
			return position, rest, nil
		}
		if key, ok := bareKey(strings.TrimSpace(inner)); ok {
			return Path{}.Key(key)[0], rest, nil
		}
		return Step{}, "", fmt.Errorf("brackets hold a position from 0 up, or a key in double quotes such as [%s]; "+
			"put single quotes around the whole entry so that the shell keeps them",
			source.Quote(strings.Trim(inner, ` '"“”‘’\`)))
	}
	end := 1
	for ; end < len(text) && text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	if end >= len(text) {
		return Step{}, "", errors.New(`a closing " is missing`)
	}
	rest, closed := strings.CutPrefix(strings.TrimSpace(text[end+1:]), "]")
	if !closed {
		return Step{}, "", errors.New(`a ] is missing after the key; write a " inside a key as \"`)
	}
	expr, diags := hclsyntax.ParseExpression([]byte(text[:end+1]), "", hcl.InitialPos)
	key, literal := source.String(expr)
	if diags.HasErrors() || !literal {
		return Step{}, "", errors.New(`a key is plain text; write \ as \\, ${ as $${ and %{ as %%{`)
	}
	return Step{Kind: KeyStep, Name: key}, rest, nil
}

// bareKey reads a key whose double quotes a shell has taken, as PowerShell and cmd
// do. It takes nothing that may be meant as a number or an expression.
func bareKey(text string) (string, bool) {
	if len(text) > 2 && text[0] == '\'' && text[len(text)-1] == '\'' {
		text = text[1 : len(text)-1]
	}
	first, _, dotted := strings.Cut(text, ".")
	_, notNumber := strconv.ParseFloat(text, 64)
	return text, text != "" && errors.Is(notNumber, strconv.ErrSyntax) && !strings.ContainsAny(text, `'"“”‘’\$%()[{`) &&
		!slices.Contains([]string{"true", "false", "null"}, text) &&
		(!dotted || !slices.Contains([]string{"var", "local", "each", "count", "data", "module", "terraform"}, first))
}

// String returns the pattern as it was typed.
func (p Pattern) String() string { return p.text }

// Names returns the pattern's names and keys, without its positions.
func (p Pattern) Names() []string {
	var names []string
	for _, step := range p.steps {
		if step.Kind == AttrStep || step.Kind == KeyStep {
			names = append(names, step.Name)
		}
	}
	return names
}

// Literal returns the path that was typed, and false if the pattern has ** or [*].
func (p Pattern) Literal() (Path, bool) {
	path, plain := slices.Clone(p.steps), !p.anyDepth
	for i, step := range path {
		if step.Kind == IndexStep {
			path[i].Name = ""
		}
		plain = plain && step.Kind != everyStep
	}
	return path, plain
}

// Match reports whether path is a spelling of the pattern. It needs no schema,
// and so cannot match an element by its name.
func (p Pattern) Match(path Path) bool {
	for start := range path {
		if path[start].Kind == AttrStep && matchSteps(p.steps, path[start:]) {
			return true
		}
		if !p.anyDepth {
			break
		}
	}
	return len(p.steps) == 0 && len(path) == 0
}

func matchSteps(steps, path Path) bool {
	for _, have := range path {
		if len(steps) == 0 {
			return false
		}
		switch want := steps[0]; {
		case have.Kind != IndexStep:
			if want.Kind == everyStep || want.Name != have.Name {
				return false
			}
		case want.Kind == AttrStep || want.Kind == KeyStep:
			continue // the position was left out
		case want.Kind == IndexStep && want.Index != have.Index:
			return false
		}
		steps = steps[1:]
	}
	return len(steps) == 0
}
