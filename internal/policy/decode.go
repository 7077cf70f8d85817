package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// decoder reads typed arguments and keeps the first mistake.
type decoder struct {
	src   []byte
	dir   string // where globs for files start
	err   error
	slips []Slip
}

func (d *decoder) fail(at hcl.Range, text string) {
	if d.err == nil {
		d.err = source.ErrorAt(at, text)
	}
}

// allow rejects any argument or block that is not listed.
func (d *decoder) allow(body *hclsyntax.Body, arguments, blocks []string) {
	unknown := func(at hcl.Range, kind, name string, known []string) {
		hint := source.DidYouMean(source.Nearest(name, known))
		switch {
		case slices.Contains(blocks, name):
			hint = fmt.Sprintf(`; write a block, as in %s "name" { … }`, name)
		case slices.Contains(arguments, name):
			hint = fmt.Sprintf("; write an argument, as in %s = …", name)
		case hint == "":
			hint = "; expected " + strings.Join(slices.Concat(arguments, blocks), ", ")
		}
		d.fail(at, fmt.Sprintf("unknown %s %s%s", kind, name, hint))
	}
	for name, attribute := range lists.InOrder(body.Attributes) {
		if !slices.Contains(arguments, name) {
			unknown(attribute.NameRange, "argument", name, arguments)
		}
	}
	for _, block := range body.Blocks {
		if !slices.Contains(blocks, block.Type) {
			unknown(block.TypeRange, "block", block.Type, blocks)
		}
	}
}

func (d *decoder) text(body *hclsyntax.Body, name string, check func(string) error) string {
	if attribute := body.Attributes[name]; attribute != nil {
		return d.string(attribute.Expr, name+" takes text in double quotes", check)
	}
	return ""
}

func (d *decoder) string(expr hcl.Expression, expected string, check func(string) error) string {
	text, ok := source.String(expr)
	if !ok {
		d.fail(expr.Range(), expected)
	} else if check != nil {
		if err := check(text); err != nil {
			d.fail(expr.Range(), err.Error())
		}
	}
	return text
}

func (d *decoder) flag(body *hclsyntax.Body, name string) bool {
	attribute := body.Attributes[name]
	if attribute == nil {
		return false
	}
	value, ok := source.Literal(attribute.Expr)
	if !ok || value.Type() != cty.Bool {
		d.fail(attribute.Expr.Range(), name+" takes true or false, without quotes")
		return false
	}
	return value.True()
}

func (d *decoder) list(body *hclsyntax.Body, name string) []hcl.Expression {
	attribute := body.Attributes[name]
	if attribute == nil {
		return nil
	}
	elements, diags := hcl.ExprList(attribute.Expr)
	switch {
	case diags.HasErrors():
		d.fail(attribute.Expr.Range(), fmt.Sprintf("%s takes a list, as in %s = [ … ]", name, name))
	case len(elements) == 0 && slices.Contains([]string{"types", "resources", "paths", "entries"}, name):
		d.fail(attribute.Expr.Range(), name+" is empty; fill it or leave it out")
	}
	return elements
}

func (d *decoder) texts(body *hclsyntax.Body, name string, check func(string) error) []string {
	return lists.Map(d.list(body, name), func(element hcl.Expression) string { return d.item(element, name, check) })
}

func (d *decoder) item(element hcl.Expression, list string, check func(string) error) string {
	return d.string(element, "each item of "+list+" is text in double quotes", check)
}

func (d *decoder) entries(body *hclsyntax.Body, check func(schema.Pattern) error) []schema.Pattern {
	var patterns []schema.Pattern
	for _, element := range d.list(body, "entries") {
		text, quoted := source.String(element)
		if !quoted {
			text = string(element.Range().SliceBytes(d.src))
		}
		pattern, err := schema.ParsePattern(text)
		if err == nil && check != nil {
			err = check(pattern)
		}
		if errors.Is(err, ErrGlob) {
			err = fmt.Errorf("%w; name each key or, for AWS tags and a Kubernetes object's own metadata, "+
				"set on_provider = true", err)
		}
		if err != nil {
			d.fail(element.Range(), err.Error())
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

// globs reads a list of patterns for files.
func (d *decoder) globs(body *hclsyntax.Body, name string) Globs {
	patterns := d.texts(body, name, CheckFileGlob)
	if len(patterns) > 0 && strings.HasPrefix(patterns[0], "!") {
		text, at := source.Quote(patterns[0])+" takes back nothing, since no pattern comes before it",
			d.list(body, name)[0].Range()
		if name != "exclude" {
			d.fail(at, text+`; start with one such as "**"`)
		} else if body.Attributes["extends"] == nil {
			d.slips = append(d.slips, Slip{at, text, "put it after the pattern that excludes those files"})
		}
	}
	return Globs{d.dir, patterns}
}

// selection reads the arguments by which both kinds of block pick resources.
func (d *decoder) selection(body *hclsyntax.Body) (Selector, Files) {
	files := Files{Only: d.globs(body, "paths"), Except: d.globs(body, "except_paths")}
	names := func(argument string, check func(string) error) (globs []string) {
		for _, element := range d.list(body, argument) {
			glob, _ := source.String(element)
			slip := func(text, advice string) {
				d.slips = append(d.slips, Slip{element.Range(), source.Quote(glob) + text, advice})
			}
			// No address has a slash, so the meaning is plain.
			switch isPath := strings.Contains(glob, "/"); {
			case isPath && argument == "except":
				slip(" is a path, and is read as if it stood in except_paths",
					"move it there, since except takes types and addresses")
				files.Except.Patterns = append(files.Except.Patterns, d.string(element, "", CheckFileGlob))
				continue
			case isPath:
				slip(" is a path, so in "+argument+" it matches nothing", "move it to paths")
			case strings.HasPrefix(glob, "!"):
				slip(" matches nothing, since ! works only in globs for files",
					"name what to leave out in except, without the !")
			}
			globs = append(globs, d.item(element, argument, check))
		}
		return globs
	}
	selector := Selector{Types: names("types", CheckTypeGlob), Resources: names("resources", CheckResourceGlob),
		Except: names("except", CheckGlob)}
	return selector, files
}

func (d *decoder) levels(top *hclsyntax.Body) []RuleLevel {
	const shape = `rules takes names and levels, as in rules = { hides-managed-keys = "off" }`
	attribute := top.Attributes["rules"]
	if attribute == nil {
		return nil
	}
	pairs, diags := hcl.ExprMap(attribute.Expr)
	if diags.HasErrors() {
		d.fail(attribute.Expr.Range(), shape)
	}
	var levels []RuleLevel
	seen := map[string]bool{}
	for _, pair := range pairs {
		name := hcl.ExprAsKeyword(pair.Key)
		if key, ok := pair.Key.(*hclsyntax.ObjectConsKeyExpr); ok && name == "" {
			name = d.string(key.Wrapped, shape, nil)
		}
		if seen[name] {
			d.fail(pair.Key.Range(), fmt.Sprintf("%s is set twice; keep one", source.Quote(name)))
		}
		seen[name] = true
		text, _ := source.String(pair.Value)
		if !slices.Contains([]Level{Off, Warning, Error}, Level(text)) {
			d.fail(pair.Value.Range(), fmt.Sprintf("a rule is %q, %q or %q, in double quotes", Off, Warning, Error))
		}
		levels = append(levels, RuleLevel{name, Level(text), pair.Key.Range()})
	}
	return levels
}
