package lsp

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lint"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/since"
	"github.com/tfignore/tfignore/internal/workspace"
)

// attempt makes one run on a document. It turns the failure of the whole run into one of its messages.
func (s state) attempt(ctx context.Context, d *document, run func(*workspace.Workspace) (outcome.Outcome, error),
	resources ...string,
) (out outcome.Outcome) {
	if err := survive(func() error {
		w, err := s.workspace(ctx, d, resources...)
		if err == nil {
			out, err = run(w)
		}
		return err
	}); err != nil {
		out.Report(outcome.Place{}, err)
	}
	return out
}

// glance is check on one document, without a search of the repository.
func (s state) glance(ctx context.Context, d *document) marked {
	return marksOn(d, s.rootOf(d), s.attempt(ctx, d, func(w *workspace.Workspace) (out outcome.Outcome, err error) {
		if filepath.Base(d.path) == policy.FileName {
			_, err = w.Repository.Policies.For(filepath.Dir(d.path))
			return out, err
		}
		w.Repository.Hurried = true
		return lint.Run(ctx, w, namesOf(w, d), lint.Options{KeepsOld: true})
	}))
}

// glanceAtEdits finds the edits since HEAD that a document's own module shows to be swallowed. What keeps it from
// that, the thorough check reports.
func (s state) glanceAtEdits(ctx context.Context, d *document) marked {
	out := s.attempt(ctx, d, func(w *workspace.Workspace) (none outcome.Outcome, _ error) {
		base := since.OpenAlone(ctx, w, filepath.Dir(d.path))
		if base == nil {
			return none, nil
		}
		defer base.Close()
		w.Repository.Hurried = true
		return lint.Run(ctx, w, nil, lint.Options{Base: base, KeepsOld: true})
	})
	return marksOn(d, s.rootOf(d), outcome.Outcome{Findings: out.Findings})
}

// study is check on some documents that share a root. In a git repository, it can add what --since HEAD does.
func (s state) study(ctx context.Context, options lint.Options, sinceHead bool, all ...*document) outcome.Outcome {
	return s.attempt(ctx, all[0], func(w *workspace.Workspace) (outcome.Outcome, error) {
		// A directory that is gone would fail the run for all.
		names := lists.Filter(namesOf(w, all...), func(name string) bool {
			_, err := w.Repository.Locate(name)
			return err == nil
		})
		var gitErr error
		options.KeepsOld = true
		if sinceHead && names != nil && files.RepositoryOf(w.Repository.Cwd) != "" {
			if options.Base, gitErr = since.Open(ctx, w, "HEAD", ".", files.Unsaved(w.FS) != nil); gitErr == nil {
				defer options.Base.Close()
			}
		}
		out, err := lint.Run(ctx, w, names, options)
		if gitErr != nil {
			out.Report(outcome.Place{}, fmt.Errorf("the edits since HEAD: %w", gitErr))
		}
		return out, err
	})
}
