package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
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

// The kinds of block.
const (
	IgnoreBlock = "ignore"
	ForbidBlock = "forbid"

	environmentBlock = "environment"
)

// Policy is a parsed policy file, or several that join has made one.
type Policy struct {
	// Extends is the path of another policy file, from this one's directory.
	Extends   string
	ExtendsAt hcl.Range
	Exclude   []Globs
	Levels    []RuleLevel
	Blocks    []Block
	// Rules come from the ignore blocks, and Bans from the forbid blocks.
	Rules []Rule
	Bans  []Ban
	// Environments is empty in a joined policy, since a block names its root itself.
	Environments []Environment
	// Slips are mistakes that do not stop the file from working.
	Slips []Slip

	words []string
}

// Block is what ignore and forbid blocks have in common.
type Block struct {
	Kind, Label string
	At          hcl.Range
	Selector    Selector
	Files       Files
	// Modules are globs for the installed modules that the block also covers.
	Modules []string
}

// Slip is a glob that is not where it belongs.
type Slip struct {
	At           hcl.Range
	Text, Advice string
}

// Parse reads a policy file and expands its presets. Its globs start at dir.
func Parse(dir, name string, src []byte) (*Policy, error) {
	body, err := source.Parse(name, src)
	if err != nil {
		return nil, withEntryHint(err, src)
	}
	top, ok := body.(*hclsyntax.Body)
	if !ok {
		return nil, &source.Error{File: name, Text: "a policy is written in HCL, and not in JSON"}
	}
	if len(top.Blocks) > maxBlocks {
		return nil, source.ErrorAt(top.Blocks[maxBlocks].TypeRange,
			fmt.Sprintf("past the limit of %d blocks; merge some, or give directories policies of their own",
				maxBlocks))
	}
	d := &decoder{src: src, dir: dir}
	d.allow(top, []string{"exclude", "extends", "rules"}, []string{IgnoreBlock, ForbidBlock, environmentBlock})
	policy := &Policy{Extends: d.text(top, "extends", checkExtends), Exclude: []Globs{d.globs(top, "exclude")},
		Levels: d.levels(top)}
	if policy.Extends != "" {
		policy.ExtendsAt = top.Attributes["extends"].Expr.Range()
	}
	d.blocks(top, policy)
	policy.Slips = d.slips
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

func (d *decoder) blocks(top *hclsyntax.Body, into *Policy) {
	seen := map[[2]string]bool{}
	for _, block := range top.Blocks {
		if len(block.Labels) != 1 {
			d.fail(block.TypeRange, fmt.Sprintf(`each %s block has one name, as in %[1]s "name" { … }`, block.Type))
			continue
		}
		label := block.Labels[0]
		if seen[[2]string{block.Type, label}] {
			d.fail(block.LabelRanges[0],
				fmt.Sprintf("another %s block is called %q; rename one, or merge them", block.Type, label))
		}
		seen[[2]string{block.Type, label}] = true
		if block.Type == environmentBlock {
			into.Environments = append(into.Environments, d.environment(block))
			continue
		}
		d.allow(block.Body, argumentsOf[block.Type], nil)
		common := Block{Kind: block.Type, Label: label, At: block.DefRange()}
		common.Selector, common.Files = d.selection(block.Body)
		common.Modules = d.texts(block.Body, "modules", CheckGlob)
		if into.Blocks = append(into.Blocks, common); block.Type == ForbidBlock {
			into.Bans = append(into.Bans, d.ban(common, block.Body))
		} else {
			into.Rules = append(into.Rules, d.rule(common, block.Body)...)
		}
	}
}

var argumentsOf = map[string][]string{
	IgnoreBlock: {"entries", "preset", "types", "resources", "except", "paths", "except_paths", "modules",
		"narrow", "comment", "when", "on_provider", "machine_written"},
	ForbidBlock: {"entries", "types", "resources", "except", "paths", "except_paths", "modules", "reason"},
}

func (d *decoder) rule(block Block, body *hclsyntax.Body) []Rule {
	own := Rule{
		Label: block.Label, At: block.At, Selectors: []Selector{block.Selector}, Files: block.Files,
		Modules:        block.Modules,
		Comment:        d.text(body, "comment", CheckComment),
		When:           Condition(d.text(body, "when", checkCondition)),
		Narrow:         d.flag(body, "narrow"),
		OnProvider:     d.flag(body, "on_provider"),
		MachineWritten: d.flag(body, "machine_written"),
	}
	own.Entries = d.entries(body, func(pattern schema.Pattern) error { return CheckEntry(pattern, own.OnProvider) })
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
		d.fail(block.At, "this block asks for nothing; give it entries = [ … ] or a preset")
	}
	return rules
}

func checkCondition(text string) error {
	if !slices.Contains([]Condition{WhenSet, WhenUnset}, Condition(text)) {
		return fmt.Errorf("when is %q or %q", WhenSet, WhenUnset)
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

// Words returns texts of which a file must contain one for a block of a joined policy to apply in it.
func (p *Policy) Words() []string { return p.words }

// Excludes reports whether no command may use the file at an absolute path.
func (p *Policy) Excludes(path string) bool {
	for _, globs := range slices.Backward(p.Exclude) {
		if excluded, decided := globs.decide(path); decided {
			return excluded
		}
	}
	return false
}

// LevelOf returns the level that the policy gives a rule, or "".
func (p *Policy) LevelOf(rule string) Level {
	for _, set := range slices.Backward(p.Levels) {
		if set.Rule == rule {
			return set.Level
		}
	}
	return ""
}

// Level is what a policy makes of one of check's rules.
type Level string

// The levels.
const (
	Off     Level = "off"
	Warning Level = "warning"
	Error   Level = "error"
)

// RuleLevel is one item of a policy's rules argument.
type RuleLevel struct {
	Rule  string
	Level Level
	At    hcl.Range
}
