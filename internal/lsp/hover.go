package lsp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lint"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// hover answers in plain text, so that no key can pass for markup.
func (s state) hover(ctx context.Context, d *document, p params) (*hover, error) {
	var said []string
	offset := d.offset(p.Position)
	err := s.visitResource(ctx, d, offset, func(m *workspace.Module, r *config.Resource, part *config.Part) {
		for _, entry := range part.Entries() {
			if entry.Range.ContainsOffset(offset) {
				said = explainEntry(m, r, part, entry)
			}
		}
		if _, patterns := d.entriesAt(offset); patterns != nil {
			said = explainArgument(r, patterns[0])
		}
	})
	if said == nil {
		return nil, err
	}
	return &hover{markup{"plaintext", strings.Join(said, "\n\n")}}, nil
}

// entriesAt returns the entries for the key, argument or block at an offset and then, if that differs, for its line.
func (d *document) entriesAt(offset int) (address string, patterns []schema.Pattern) {
	address, entries := mend.EntriesUnder(d.path, d.text, d.position(offset).Line+1, offset)
	for _, entry := range entries {
		if pattern, err := schema.ParsePattern(entry); err == nil && policy.CheckEntry(pattern, false) == nil {
			patterns = append(patterns, pattern)
		}
	}
	return address, patterns
}

func explainEntry(m *workspace.Module, r *config.Resource, part *config.Part, entry rewrite.Entry) (said []string) {
	if part != r.Active() {
		return []string{"This entry does nothing, because the list in " + filepath.Base(r.Active().File.Path) +
			" replaces this one."}
	}
	said = append(said, lint.Explain(m, r, entry))
	if preset := policy.NarrowestWith(func(rule policy.Rule) bool {
		return entry.Invalid == "" && rule.AsksFor(r.Type, r.Name, entry.Path)
	}); preset != nil {
		said = append(said, "Preset: "+preset.Name+"\nWritten by: "+preset.Writer+"\nHides: "+preset.Hides)
	}
	return said
}

func explainArgument(r *config.Resource, pattern schema.Pattern) (said []string) {
	resolution, err := r.Resolve(pattern)
	path, _ := pattern.Literal()
	var problem *schema.Problem
	if errors.As(err, &problem) {
		path = problem.Path // It may lie in a set that is ignored whole.
	} else if err == nil {
		path = resolution.Paths[0]
	}
	frozen := provider.Frozen(r)
	because := func(e rewrite.Effect) string {
		return fmt.Sprintf(" are not applied to the existing object, because of the entry %s at %s:%d.",
			e.Text, filepath.Base(e.Range.Filename), e.Range.Start.Line)
	}
	if i := slices.IndexFunc(frozen, func(e rewrite.Effect) bool { return e.Ignores.Covers(path) }); i >= 0 {
		return []string{"Edits here" + because(frozen[i])}
	}
	for _, effect := range frozen {
		if _, unset := r.Written(effect.Ignores); problem == nil && path.Covers(effect.Ignores) && !unset {
			said = append(said, "Edits to "+effect.Ignores.String()+because(effect))
		}
	}
	return said
}
