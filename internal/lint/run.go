package lint

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/since"
	"github.com/tfignore/tfignore/internal/source"

	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Run checks the targets, and whatever the policy files among them govern. The outcome holds the findings and,
// with Fix, the mended files; nothing is written. A workspace serves one run.
// With Base, no name stands for whatever has changed below the current directory.
func Run(ctx context.Context, w *workspace.Workspace, named []string, options Options) (outcome.Outcome, error) {
	var compared since.Result
	if options.Base != nil {
		compared = options.Base.Compare(ctx, named)
		options.findMove = compared.MoveFinder()
	}
	if options.KeepsOld {
		named = slices.DeleteFunc(slices.Clone(named), func(n string) bool { return !files.IsConfig(filepath.Base(n)) })
	} else if options.Base != nil {
		named = append(options.Base.Targets(named), compared.MovedFiles()...)
	}
	targets := named
	if slices.ContainsFunc(named, workspace.MayBePolicy) {
		apart, err := workspace.New(w.Options)
		if err != nil {
			return outcome.Outcome{}, err
		}
		targets = apart.WithGoverned(named)
	}
	var speller typeSpeller
	w.Late = append([]string{ignoreChanges}, versionedTypes...)
	out, err := w.Run(ctx, targets, func(m *workspace.Module) edit.Draft {
		draft := options.check(m)
		draft.Append(speller.check(m))
		return draft
	})
	if err == nil && options.Base != nil {
		err = options.Base.Err()
	}
	if err != nil {
		return outcome.Outcome{}, err
	}
	for _, err := range w.Repository.CheckDeclarations() {
		out.Report(outcome.Place{}, err)
	}
	out.Merge(reportEdits(w, compared))
	out.Append(w.NotePolicies(named, out))
	out.Append(noteUnfittedPolicy(out))
	return out, nil
}

// noteUnfittedPolicy points at a policy entry that no selected type has. It is no
// finding, since files that were not passed may have one.
func noteUnfittedPolicy(run outcome.Outcome) (notes outcome.Messages) {
	for _, miss := range run.Misses {
		var problem *schema.Problem
		lacksField := errors.As(miss.Cause, &problem) && problem.Cause == schema.NoField
		if lacksField && miss.File != "" && !slices.Contains(run.Fitted, miss.Label) {
			notes.Note(miss.Place,
				fmt.Sprintf("this block fits none of the resources checked: on %s, %s", miss.Type, problem), "")
		}
	}
	return notes
}

// typeSpeller points at misspelt resource types in a policy, which would select
// nothing. Its zero value is ready to use.
type typeSpeller struct {
	notes parallel.Memo[hcl.Range, []string]
}

// check notes the misspellings in the policy that covers a module. They are no
// errors, since a newer provider may have the type.
func (s *typeSpeller) check(m *workspace.Module) (found outcome.Messages) {
	for _, rule := range m.Rules() {
		notes, _ := s.notes.Get(rule.At, func() (notes []string, _ error) {
			own := rule.Selectors[0]
			for _, glob := range slices.Concat(own.Types, own.Resources, own.Except) {
				resourceType, _, _ := strings.Cut(glob, ".")
				if near := nearestTypes(m.Project.Catalog, resourceType); len(near) > 0 {
					notes = append(notes, fmt.Sprintf("no schema at hand has the type %s%s", resourceType,
						source.DidYouMean(near)))
				}
			}
			return notes, nil
		})
		for _, note := range notes {
			found.Note(outcome.At(rule.At, ""), note, "")
		}
	}
	return found
}

// nearestTypes returns nothing for a glob, or for a type that a schema has.
func nearestTypes(catalog *schema.Catalog, resourceType string) []string {
	prefix, _, _ := strings.Cut(resourceType, "_")
	providers := slices.DeleteFunc(catalog.Providers(), func(p *schema.Provider) bool {
		return !strings.HasSuffix(p.Source, "/"+prefix)
	})
	hasType := func(p *schema.Provider) bool {
		node, _ := p.Resource(resourceType)
		return node != nil
	}
	if len(providers) == 0 || strings.ContainsAny(resourceType, "*?") || slices.ContainsFunc(providers, hasType) {
		return nil
	}
	types, _ := providers[0].Types()
	return source.Nearest(resourceType, types)
}
