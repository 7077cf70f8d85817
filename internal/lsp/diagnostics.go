package lsp

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lint"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/since"
)

// pause is how long typing has to stop before the costly work starts.
const pause = 150 * time.Millisecond

// check tells at once what a changed document's own directory shows. After a pause it checks every open document in
// full, which takes git and a search of the repository.
func (s *server) check(ctx context.Context, now state, changed *document) {
	var first marked
	if changed != nil {
		first = now.glance(ctx, changed)
		s.ifCurrent(ctx, func() {
			// Without these, they would vanish at each key and come back at each pause.
			s.late[changed.uri] = s.late[changed.uri].movedTo(changed)
			s.publish(ctx, first.certain().with(s.late[changed.uri].without(first.certain())))
		})
	}
	select {
	case <-ctx.Done():
		return
	case <-time.After(pause):
	}
	byRoot := map[string][]marked{}
	for _, uri := range slices.Sorted(maps.Keys(now.open)) {
		d, glance := now.open[uri], first
		if d != changed {
			glance = now.glance(ctx, d)
		}
		byRoot[now.rootOf(d)] = append(byRoot[now.rootOf(d)], glance)
	}
	var here, elsewhere []marked
	late := map[string]marked{}
	for root, glances := range byRoot {
		documents := documentsOf(glances)
		out := attempt(func() (outcome.Outcome, error) { return now.study(ctx, lint.Options{}, true, documents...) })
		out.Findings = followLinks(root, out.Findings, documents)
		elsewhere = append(elsewhere, marksElsewhere(root, out, glances)...)
		for i, all := range shareOut(root, out, glances) {
			here, late[all.uri] = append(here, all), all.without(glances[i].certain())
		}
	}
	s.ifCurrent(ctx, func() {
		// These come first, since the editor may have opened one of the files under another spelling of its URI.
		for _, old := range s.elsewhere {
			stays := slices.ContainsFunc(elsewhere, func(m marked) bool { return m.uri == old.uri })
			if !stays && now.open[old.uri] == nil {
				s.publish(ctx, marked{document: old.document})
			}
		}
		s.late, s.elsewhere = late, elsewhere
		for _, m := range slices.Concat(elsewhere, here) {
			s.publish(ctx, m)
		}
	})
}

// ifCurrent does nothing once a later change has ended ctx.
func (s *server) ifCurrent(ctx context.Context, act func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if ctx.Err() == nil {
		act()
	}
}

func (s *server) publish(ctx context.Context, m marked) {
	message := published{m.uri, m.version, []diagnostic{}}
	for _, each := range m.marks {
		message.Diagnostics = append(message.Diagnostics, m.diagnostic(each))
	}
	_ = s.conn.Notify(ctx, "textDocument/publishDiagnostics", message) // a failed write means that the editor has left
}

// attempt turns the failure of a whole run into one of its messages.
func attempt(run func() (outcome.Outcome, error)) (out outcome.Outcome) {
	if err := survive(func() (err error) { out, err = run(); return err }); err != nil {
		out.Report(outcome.Place{}, err)
	}
	return out
}

// glance is check on one document, without a search of the repository.
func (s state) glance(ctx context.Context, d *document) marked {
	return marksOn(d, s.rootOf(d), attempt(func() (out outcome.Outcome, _ error) {
		w, err := s.workspace(ctx, d)
		if err != nil {
			return out, err
		}
		if filepath.Base(d.path) == policy.FileName {
			_, err = w.Repository.Policies.For(filepath.Dir(d.path))
			return out, err
		}
		w.Repository.Hurried = true
		return lint.Run(ctx, w, namesOf(w, d), lint.Options{KeepsOld: true})
	}))
}

// study is check on some documents that share a root. In a git repository, it can add what --since HEAD does.
func (s state) study(ctx context.Context, options lint.Options, sinceHead bool, documents ...*document,
) (outcome.Outcome, error) {
	w, err := s.workspace(ctx, documents[0])
	if err != nil {
		return outcome.Outcome{}, err
	}
	// A directory that is gone would fail the run for all.
	names := slices.DeleteFunc(namesOf(w, documents...), func(name string) bool {
		_, err := w.Repository.Locate(name)
		return err != nil
	})
	var gitErr error
	options.KeepsOld = true
	if sinceHead && len(names) > 0 && files.RepositoryOf(w.Repository.Cwd) != "" && ctx.Err() == nil {
		if options.Base, gitErr = since.Open(w, "HEAD", ".", files.Unsaved(w.FS) != nil); gitErr == nil {
			defer options.Base.Close()
		} else {
			options.Base = nil
		}
	}
	out, err := lint.Run(ctx, w, names, options)
	if gitErr != nil {
		out.Report(outcome.Place{}, fmt.Errorf("the edits since HEAD: %w", gitErr))
	}
	return out, err
}
