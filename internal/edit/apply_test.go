package edit_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

// memory is a file system that is not the disk.
type memory struct{ files fstest.MapFS }

func (m memory) ReadDir(path string) ([]fs.DirEntry, error)    { return m.files.ReadDir(path[1:]) }
func (m memory) ReadFile(path string, _ int64) ([]byte, error) { return m.files.ReadFile(path[1:]) }
func (m memory) Resolve(path string) (string, error)           { return path, nil }
func (m memory) IsDir(string) bool                             { return false }
func (m memory) Exists(path string) bool                       { return m.files[path[1:]] != nil }

func block(arguments, entries string) string {
	return "resource \"a\" \"b\" {\n" + arguments + "\n  lifecycle {\n    ignore_changes = [" + entries + "]\n  }\n}\n"
}

func insertZ(p *edit.Proposal) { p.List.Insert(schema.Path{}.Attr("z"), "") }

func replace(position int, names ...string) func(*edit.Proposal) {
	return func(p *edit.Proposal) {
		var paths []schema.Path
		for _, name := range names {
			paths = append(paths, schema.Path{}.Attr(name))
		}
		p.List.Replace(position, paths, "")
	}
}

func splice(operation edit.Operation, name, text string, position int) func(*edit.Proposal) {
	return func(p *edit.Proposal) {
		p.Splices = append(p.Splices, edit.Splice{Operation: operation, Name: name, Text: text, Position: position})
	}
}

func both(first, second func(*edit.Proposal)) func(*edit.Proposal) {
	return func(p *edit.Proposal) { first(p); second(p) }
}

func TestProposalsForOneBlock(t *testing.T) {
	const list = "  l = [0, 1, 2]\n"
	setN := func(text string) func(*edit.Proposal) { return splice(edit.SetArgument, "n", text, 0) }
	for _, c := range []struct {
		name          string
		first, second func(*edit.Proposal)
		want          string
		reported      int
		refusal       string
	}{
		{"an argument, then an entry", setN("1"), insertZ, block(list+"  n = 1\n", "x, y, z"), 2, ""},
		{"an entry, then an argument", insertZ, setN("1"), block(list+"  n = 1\n", "x, y, z"), 2, ""},
		{"two entries", replace(0), both(replace(1, "p", "q"), insertZ), block(list, "p, q, z"), 2, ""},
		{"two positions", splice(edit.RemoveElement, "l", "", 0), splice(edit.RemoveElement, "l", "", 1),
			block("  l = [2]\n", "x, y"), 2, ""},
		{"the same twice", both(insertZ, replace(0)), both(insertZ, replace(0)), block(list, "y, z"), 1, ""},
		{"one entry in two ways", replace(0, "p"), both(replace(0, "q"), setN("1")), block(list, "p, y"), 1,
			"two edits change x"},
		{"one argument in two ways", setN("1"), both(setN("2"), insertZ), block(list+"  n = 1\n", "x, y"), 1,
			"two edits give n"},
		{"the second does not parse", insertZ, both(setN("("), replace(0)), block(list, "x, y, z"), 1,
			"would not parse"},
	} {
		t.Run(c.name, func(t *testing.T) {
			project := &config.Project{View: files.View{FS: memory{fstest.MapFS{"m/main.tf": {Data: []byte(
				block(list, "x, y"))}}}}}
			listing, _, err := project.List("m", "/m")
			if err != nil {
				t.Fatal(err)
			}
			m := project.Open(listing)
			declarations, _ := m.Find("resource", "resource")
			r := m.Resources(declarations)[0]
			if err := r.Load(); err != nil {
				t.Fatal(err)
			}
			var draft edit.Draft
			for _, change := range []func(*edit.Proposal){c.first, c.second} {
				p := edit.To(r)
				change(p)
				p.Record(outcome.Add, "")
				draft.Propose(p)
			}
			out := edit.Apply(draft, edit.NewTarget(m, func(f *config.File) (string, error) { return f.Path, nil }))
			if (len(out.Accepted) == 1) != (c.refusal != "") {
				t.Errorf("%d proposals were accepted, and the refusal should be %q", len(out.Accepted), c.refusal)
			}
			if got := string(out.Files[0].After); got != c.want || len(out.Changes) != c.reported {
				t.Errorf("%d changes give\n%swant %d and\n%s", len(out.Changes), got, c.reported, c.want)
			}
			if out.Has(outcome.Refused) != (c.refusal != "") || !strings.Contains(fmt.Sprint(out.Messages), c.refusal) {
				t.Errorf("the messages are %v, want %q", out.Messages, c.refusal)
			}
			if len(r.List().Entries()) != 2 || r.List().Changed() {
				t.Error("the model has changed")
			}
		})
	}
}
