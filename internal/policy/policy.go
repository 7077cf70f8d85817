package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// FileName is what a policy file is called.
const FileName = ".tfignore.hcl"

// AllowWord starts a comment that silences a rule.
const AllowWord = "tfignore:allow"

// MaxBytes is the size limit for a policy file.
const MaxBytes = 1 << 20

const maxBlocks = 2000

// Policy is a parsed policy file.
type Policy struct {
	// Exclude holds globs relative to the file's directory.
	Exclude []string
	Rules   []Rule
}

// Parse reads a policy file and expands its presets.
func Parse(name string, src []byte) (*Policy, error) {
	body, err := source.Parse(name, src)
	if err != nil {
		return nil, withEntryHint(err, src)
	}
	top, d := body.(*hclsyntax.Body), &decoder{src: src}
	if len(top.Blocks) > maxBlocks {
		return nil, source.ErrorAt(top.Blocks[maxBlocks].TypeRange, fmt.Sprintf("past the limit of %d blocks; merge some, or give directories policies of their own", maxBlocks))
	}
	d.allow(top, []string{"exclude"}, []string{"ignore"})
	policy := &Policy{Exclude: d.texts(top, "exclude", CheckFileGlob), Rules: d.rules(top)}
	return policy, d.err
}

func withEntryHint(err error, src []byte) error {
	var fault *source.Error
	if lines := strings.Split(string(src), "\n"); errors.As(err, &fault) && fault.Line > 0 && fault.Line <= len(lines) {
		if line := lines[fault.Line-1]; strings.Contains(line, "**.") && !strings.Contains(line, `"**.`) {
			fault.Text = `an entry that starts with **. needs quotes, as in "**.container.image"`
		}
	}
	return err
}

func (d *decoder) rules(top *hclsyntax.Body) []Rule {
	var rules []Rule
	seen := map[string]bool{}
	for _, block := range top.Blocks {
		switch {
		case block.Type != "ignore":
			continue
		case len(block.Labels) != 1:
			d.fail(block.TypeRange, `an ignore block has one name, as in ignore "restarts" { … }`)
			continue
		case seen[block.Labels[0]]:
			d.fail(block.LabelRanges[0], fmt.Sprintf("another ignore block is called %q; rename one, or merge them", block.Labels[0]))
		}
		seen[block.Labels[0]] = true
		rules = append(rules, d.rule(block)...)
	}
	return rules
}

func (d *decoder) rule(block *hclsyntax.Block) []Rule {
	body := block.Body
	d.allow(body, []string{"entries", "preset", "types", "resources", "except", "modules",
		"narrow", "comment", "when", "on_provider", "machine_written"}, nil)
	own := Rule{
		Label: block.Labels[0],
		At:    block.DefRange(),
		Selectors: []Selector{{
			Types:     d.texts(body, "types", CheckTypeGlob),
			Resources: d.texts(body, "resources", CheckResourceGlob),
			Except:    d.texts(body, "except", CheckGlob),
		}},
		Modules:        d.texts(body, "modules", CheckGlob),
		Comment:        d.text(body, "comment", CheckComment),
		When:           Condition(d.text(body, "when", checkCondition)),
		Narrow:         d.flag(body, "narrow"),
		OnProvider:     d.flag(body, "on_provider"),
		MachineWritten: d.flag(body, "machine_written"),
	}
	own.Entries = d.entries(body, own.OnProvider)
	var rules []Rule
	if len(own.Entries) > 0 {
		rules = append(rules, own)
	}
	d.text(body, "preset", func(name string) error {
		preset, err := FindPreset(name)
		if err != nil {
			return err
		}
		rules = append(rules, preset.Under(own)...)
		return preset.checkReaches(own.Selectors[0].Types)
	})
	if len(rules) == 0 {
		d.fail(block.DefRange(), "this block asks for nothing; give it entries = [ … ] or a preset")
	}
	return rules
}

func checkCondition(text string) error {
	if !slices.Contains([]Condition{WhenSet, WhenUnset}, Condition(text)) {
		return fmt.Errorf("when is %q or %q", WhenSet, WhenUnset)
	}
	return nil
}

// CheckFileGlob rejects a malformed exclude pattern.
func CheckFileGlob(glob string) error {
	if glob == "" || !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a valid glob; close every [ and {, and separate directories with /", glob)
	}
	return nil
}

// CheckComment rejects text that would not stay inside a one-line comment.
func CheckComment(text string) error {
	if strings.ContainsFunc(text, unicode.IsControl) || !utf8.ValidString(text) {
		return errors.New("a comment must be one line of UTF-8 text")
	}
	return nil
}

// ErrGlob is CheckEntry's error for a key with *.
var ErrGlob = errors.New("would match nothing, because lifecycle has no globs")

// CheckEntry rejects a pattern that can be written on no resource at all.
func CheckEntry(pattern schema.Pattern, onProvider bool) error {
	names := pattern.Names()
	switch {
	case len(names) == 0:
		return errors.New("all hides every change, your own too, so tfignore does not write it; name a field")
	case !onProvider && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "*") }):
		return fmt.Errorf("%s %w", pattern, ErrGlob)
	}
	return nil
}
