package trial

import (
	"bytes"
	"maps"
	"slices"
	"sync"

	"github.com/tfignore/tfignore/internal/parallel"
)

// expected is a plan that is known to follow the first.
type expected struct {
	changed map[string][]byte
	// made waits for the plan, which has no drift yet. It is nil until that has started.
	made func() (Plan, error)
}

var importBlock = parallel.Regexp(`(?m)^\s*import\s*\{|"import"\s*:`)

// Expect names, before the first Plan, the files that the second will be given. That plan needs only the first one's
// saved file, so it then runs while the first is turned into JSON, which starts every provider again.
func (r *Root) Expect(changed map[string][]byte) {
	// With these, only the first plan's JSON tells whether its state can be used.
	if len(changed) > 0 && !r.mentions(archiveType) && !editsProvider(changed) &&
		!slices.ContainsFunc(slices.Collect(maps.Values(r.code)), importBlock().Match) {
		r.expected.changed = changed
	}
}

// startExpected takes the first plan's saved file.
func (r *Root) startExpected(file []byte) {
	if r.expected.changed == nil {
		return
	}
	from := r.refreshedBy(Plan{file: file})
	if from.state == nil {
		return
	}
	made := sync.OnceValues(func() (Plan, error) {
		plan, _, err := r.plan(r.life, request{changed: r.expected.changed, from: from})
		return plan, err
	})
	r.expected.made = made
	r.survey.Go(func() { _, _ = made() })
}

// hasStarted reports whether the plan of some files is under way.
func (e expected) hasStarted(changed map[string][]byte) bool {
	return e.made != nil && maps.EqualFunc(e.changed, changed, bytes.Equal)
}
