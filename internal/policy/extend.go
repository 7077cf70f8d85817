package policy

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/source"
)

// Join returns the policy of a file together with those that it extends. The files
// come nearest first, and the nearest has the last word on levels and excludes.
func Join(files []*Policy) (*Policy, error) {
	joined := &Policy{}
	blocks := map[[2]string]hcl.Range{}
	for _, file := range slices.Backward(files) {
		for _, block := range file.Blocks {
			// Messages and allow comments know a block by its name alone.
			if at, taken := blocks[[2]string{block.Kind, block.Label}]; taken {
				return nil, source.ErrorAt(block.At, fmt.Sprintf("this file extends %s, whose %s block on line %d is also called %q; rename one",
					at.Filename, block.Kind, at.Start.Line, block.Label))
			}
			blocks[[2]string{block.Kind, block.Label}] = block.At
		}
		joined.Exclude = append(joined.Exclude, file.Exclude...)
		joined.Blocks = append(joined.Blocks, file.Blocks...)
		joined.Rules = append(joined.Rules, file.Rules...)
		joined.Bans = append(joined.Bans, file.Bans...)
		joined.Levels = append(joined.Levels, file.Levels...)
	}
	for _, rule := range joined.Rules {
		joined.words = append(joined.words, rule.Word())
	}
	for _, ban := range joined.Bans {
		joined.words = append(joined.words, ban.Word())
	}
	slices.Sort(joined.words)
	joined.words = slices.Compact(joined.words)
	return joined, nil
}

// Words returns texts of which a file must contain one for a block of a joined policy to apply in it.
func (p *Policy) Words() []string { return p.words }

// Excludes reports whether no command may use the file at an absolute path.
func (p *Policy) Excludes(path string) bool {
	for _, globs := range slices.Backward(p.Exclude) {
		if excluded, decided := globs.Decide(path); decided {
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
