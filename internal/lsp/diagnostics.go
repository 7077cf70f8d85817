package lsp

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tfignore/tfignore/internal/lint"
	"github.com/tfignore/tfignore/internal/lists"
)

// pause is how long typing has to stop before a thorough check that it has cut short starts again.
const pause = 150 * time.Millisecond

// turn lets one piece of work run at a time. What is out of date before its turn never starts.
type turn chan struct{}

func (t turn) take(ctx context.Context, work func()) {
	select {
	case t <- struct{}{}:
		defer func() { <-t }()
		if ctx.Err() == nil {
			work()
		}
	case <-ctx.Done():
	}
}

// carried is what a document keeps from key to key, or its marks would come, go and change their words at each.
type carried struct {
	// late holds what it shows besides its own findings, and edits what the last glance at its edits has found.
	late, edits marked
}

// check tells at once what a changed document's own directory shows. After a delay it checks every open document in
// full, which takes a search of the repository.
func (s *server) check(ctx context.Context, now state, changed *document, delay time.Duration) {
	var first marked
	if changed != nil {
		s.glancing.take(ctx, func() { first = s.checkAlone(ctx, now, changed) })
		// A text that is half typed has not taken its edits back.
		if !slices.ContainsFunc(first.marks, mark.isFailure) {
			s.comparing.take(ctx, func() { s.checkEdits(ctx, now, first.certain()) })
		}
	}
	select {
	case <-ctx.Done():
	case <-time.After(delay):
		s.searching.take(ctx, func() { s.checkThoroughly(ctx, now, first) })
	}
}

// checkAlone returns the document's own marks.
func (s *server) checkAlone(ctx context.Context, now state, d *document) marked {
	first := now.glance(ctx, d)
	s.ifCurrent(ctx, func() {
		s.show(ctx, first.certain(), carried{s.carried[d.uri].late.movedTo(d), s.carried[d.uri].edits})
	})
	return first
}

// checkEdits adds to a document's own marks the swallowed edits that its module shows.
func (s *server) checkEdits(ctx context.Context, now state, own marked) {
	edits := now.glanceAtEdits(ctx, own.document)
	s.ifCurrent(ctx, func() {
		// Only what is new or gone counts, since a thorough check may have overruled or reworded the rest.
		c := s.carried[own.uri]
		if added, gone := edits.without(c.edits), c.edits.without(edits); added.marks != nil || gone.marks != nil {
			s.show(ctx, own, carried{c.late.without(gone).with(added.without(c.late)), edits})
		}
	})
}

func (s *server) show(ctx context.Context, own marked, c carried) {
	s.carried[own.uri] = c
	s.publish(ctx, own.with(c.late.without(own)))
}

func (s *server) checkThoroughly(ctx context.Context, now state, first marked) {
	documents := lists.Map(slices.Sorted(maps.Keys(now.open)), func(uri string) *document { return now.open[uri] })
	var here, elsewhere []marked
	late := map[string]marked{}
	for _, documents := range lists.GroupBy(documents, now.rootOf) {
		glances := lists.Map(documents, func(d *document) marked {
			if d == first.document {
				return first
			}
			return now.glance(ctx, d)
		})
		root, out := now.rootOf(documents[0]), now.study(ctx, lint.Options{}, true, documents...)
		out.Findings = followLinks(root, out.Findings, documents)
		elsewhere = append(elsewhere, marksElsewhere(root, out.Findings, documents)...)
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
		s.elsewhere, s.delay = elsewhere, 0
		for uri, m := range late {
			s.carried[uri] = carried{m, s.carried[uri].edits}
		}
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
