package drift_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/report"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// object is one instance in a written plan. Its parts are JSON, in which ' stands
// for ". Saved and planned default to live, and without live it is created.
type object struct {
	address                          string
	saved, live, planned             string
	unknown, liveMarks, plannedMarks string
	// replace holds the paths that force a replacement, and reason its action_reason.
	replace, reason string
}

var addressParts = regexp.MustCompile(`^(?:(.*)\.)?(\w+)\.(\w+)(?:\[(.*)\])?$`)

func (o object) entry(change string) string {
	parts := addressParts.FindStringSubmatch(o.address)
	index := ""
	if parts[4] != "" {
		index = `"index":` + parts[4] + ","
	}
	return fmt.Sprintf(`{"address":%q,"module_address":%q,"mode":"managed","type":%q,"name":%q,%s`+
		`"action_reason":%q,"change":{%s}}`,
		o.address, parts[1], parts[2], parts[3], index, o.reason, strings.ReplaceAll(change, "'", `"`))
}

func (o object) change() string {
	actions, planned := `'update'`, cmp.Or(o.planned, o.live)
	switch {
	case o.live == "":
		actions = `'create'`
	case o.replace != "":
		actions = `'delete','create'`
	case planned == o.live && o.unknown == "":
		actions = `'no-op'`
	}
	return o.entry(fmt.Sprintf(`'actions':[%s],'before':%s,'after':%s,'after_unknown':%s,`+
		`'before_sensitive':%s,'after_sensitive':%s,'replace_paths':[%s]`,
		actions, cmp.Or(o.live, "null"), planned, cmp.Or(o.unknown, "{}"), cmp.Or(o.liveMarks, "{}"),
		cmp.Or(o.plannedMarks, "{}"), o.replace))
}

func writePlan(variables string, objects ...object) string {
	var drifted, changes []string
	for _, each := range objects {
		if changes = append(changes, each.change()); each.saved != "" {
			change := fmt.Sprintf(`'actions':['update'],'before':%s,'after':%s`, each.saved, cmp.Or(each.live, "null"))
			drifted = append(drifted, each.entry(change))
		}
	}
	return fmt.Sprintf(`{"format_version":"1.2","variables":{%s},"resource_drift":[%s],"resource_changes":[%s]}`,
		strings.ReplaceAll(variables, "'", `"`), strings.Join(drifted, ","), strings.Join(changes, ","))
}

// scenario is a configuration, a plan of it, and what a command should make of them.
type scenario struct {
	name          string
	source, child string // main.tf and child/main.tf
	variables     string
	objects       []object
	options       drift.Options
	// changes holds each action and its entry.
	changes []string
	// says holds a pattern for each message, in any order.
	says []string
	// left, if set, holds the cause and path of each remaining difference, in order. A ! marks a replacement.
	left []string
}

type command func(*plan.Set, drift.Options) (drift.Result, error)

func narrow(m *plan.Set, options drift.Options) (drift.Result, error) {
	return drift.Result{Outcome: drift.Narrow(m, options)}, nil
}

// ending is all that a command returns.
type ending struct{ drift.Result }

func (e ending) result() outcome.Result {
	return outcome.Result{Kind: outcome.Drift, Outcome: e.Outcome, Triage: e.Triage}
}

func (e ending) json() string {
	i := slices.IndexFunc(report.Formats, func(f report.Format) bool { return f.Name == "json" })
	return report.Formats[i].Print(e.result(), report.Style{})
}

// outsideChanges returns what is printed of the differences that may be an outsider's, as notes to match.
func (e ending) outsideChanges() (notes outcome.Messages) {
	printed := gjson.Parse(e.json())
	for _, taken := range printed.Get("taken").Array() {
		notes.Note(outcome.Place{}, taken.Get("message").Str, "")
	}
	aboutKeys := []outcome.Reason{outcome.KeyInState, outcome.SecretKey, outcome.OnlyOnProvider}
	for i, left := range printed.Get("remaining").Array() {
		switch r, text, advice := e.Remaining[i], left.Get("message").Str, left.Get("help").Str; {
		case r.Reason == outcome.ToldByProvider:
			notes.Note(r.Place, text, advice)
		case r.Reason == outcome.EntryRefused, r.Reason == outcome.InReplacement, r.Reason == outcome.NoSchema:
		case r.Cause == outcome.Outside, slices.Contains(aboutKeys, r.Reason):
			notes.Note(r.Place, "not ignored: "+text, advice)
		}
	}
	return notes
}

func runScenarios(t *testing.T, do command, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeFile(t, "main.tf", s.source)
			writeFile(t, "child/main.tf", s.child)
			out, err := run(do, s.options, planOf([]byte(writePlan(s.variables, s.objects...))))
			if err != nil {
				t.Fatal(err)
			}
			s.check(t, out)
		})
	}
}

func (s scenario) check(t *testing.T, out ending) {
	t.Helper()
	var changes []string
	for _, change := range out.Changes {
		changes = append(changes, string(change.Action)+" "+change.Entry)
	}
	if !slices.Equal(changes, s.changes) || (len(out.Files) > 0) != (s.changes != nil) {
		t.Errorf("the changes are %q in %d files, want %q", changes, len(out.Files), s.changes)
	}
	messages := slices.Concat(out.outsideChanges(), out.Messages)
	unsaid := slices.Clone(messages)
	for _, pattern := range s.says {
		if i := slices.IndexFunc(unsaid, func(m outcome.Message) bool {
			return regexp.MustCompile(pattern).MatchString(fmt.Sprintf("%s: %s; %s", m.Level, m.Text, m.Advice))
		}); i >= 0 {
			unsaid = slices.Delete(unsaid, i, i+1)
		}
	}
	// Every value that must stay secret starts with VALUE.
	if len(unsaid) > 0 || len(messages) != len(s.says) || strings.Contains(out.json(), "VALUE") {
		t.Errorf("the messages are\n%swant %q and no VALUE", report.Palette(false).Messages(messages), s.says)
	}
	var left []string
	for _, each := range out.Remaining {
		mark := map[bool]string{true: "!"}[each.Replaces]
		left = append(left, strings.TrimSpace(string(each.Cause)+mark+" "+each.Path))
	}
	if s.left != nil && !slices.Equal(left, s.left) {
		t.Errorf("what is left is %q, want %q", left, s.left)
	}
}

func planOf(data []byte) plan.Source {
	return plan.Source{Name: "plan.json", Read: func() ([]byte, error) { return data, nil }}
}

func load(sources ...plan.Source) (*plan.Set, error) {
	w, err := workspace.New(workspace.Options{Catalog: schema.NewCatalog("")})
	if err != nil {
		return nil, err
	}
	return plan.Load(context.Background(), w, nil, sources...)
}

// run does a command's work in the current directory, short of printing and writing.
func run(do command, options drift.Options, sources ...plan.Source) (ending, error) {
	plans, err := load(sources...)
	if err != nil {
		return ending{}, err
	}
	result, err := do(plans, options)
	return ending{result}, err
}

func writeFile(t testing.TB, name, text string) {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func resource(resourceType string, lines ...string) string {
	return fmt.Sprintf("resource %q \"x\" {\n%s\n}\n", resourceType, strings.Join(lines, "\n"))
}

func tags(members string) string { return `{'tags':{` + members + `}}` }

// allTags is an object whose provider adds default tags to its own.
func allTags(own, all string) string { return `{'tags':{` + own + `},'tags_all':{` + all + `}}` }
