package lsp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lint"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/since"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// counted is a service whose only finding can be a swallowed edit.
func counted(count string) string { return strings.Replace(service(count), ", tags.a", "", 1) }

const appCall = "module \"app\" {\n  source = \"../app\"\n}\n"

// messages waits for some answers on a text's last version, and gives the words of each.
func (e *editor) messages(name string, answers int) (all []string) {
	e.Helper()
	for range answers {
		var words []string
		for _, message := range e.published(name).Get("#.message").Array() {
			words = append(words, message.Str)
		}
		all = append(all, strings.Join(words, "\n"))
	}
	return all
}

// checked saves a text, and gives the words of what check --since HEAD then finds in it.
func (e *editor) checked(name string) string {
	e.save(name, e.texts[name])
	w := workspace.NewIn(e.dir, workspace.Options{Catalog: embedded, FS: files.Disk()})
	base, err := since.Open(e.Context(), w, "HEAD", ".", true)
	e.must(err)
	defer base.Close()
	out, err := lint.Run(e.Context(), w, nil, lint.Options{Base: base})
	e.must(err)
	var words []string
	for _, f := range out.Findings {
		if f.File == filepath.FromSlash(name) {
			words = append(words, withAdvice(f.Remark))
		}
	}
	for _, skip := range out.Skips {
		words = append(words, "skipped: "+withAdvice(skip))
	}
	return strings.Join(words, "\n")
}

func TestALiteralEditIsMarkedBeforeTheSearchAndKeepsItsWords(t *testing.T) {
	const name = "app/main.tf"
	e := newEditor(t, name, counted("2"), "prod/main.tf", appCall)
	e.commit()
	e.show(name, counted("3"))
	said := e.messages(name, 3)
	e.expectOne(said[1:2], "desired_count is edited, but no apply changes it")
	e.expectOne(said[1:2], "to apply it: take the entry out")
	e.expectOne(said[2:], "desired_count is edited in prod, but no apply changes it")
	e.expect(said[2:], e.checked(name))
	for _, typed := range []string{counted("30"), counted("30") + "# more\n"} {
		e.show(name, typed)
		e.expect(e.messages(name, 2), said[2], said[2])
	}
	e.show(name, counted("2"))
	e.expect(e.messages(name, 3), said[2], "", "")
}

func TestAnEditedInputIsMarkedAfterTheSearchAndStays(t *testing.T) {
	const name = "envs/prod.tfvars"
	e := newEditor(t, "main.tf", "variable \"n\" {}\n"+counted("var.n"), name, "n = 2\n")
	e.commit()
	e.show(name, "n = 3\n")
	said, want := e.messages(name, 2), e.checked(name)
	e.expectOne([]string{want}, "no apply changes it")
	e.expect(said, "", want)
	e.show(name, "n = 30\n")
	e.expect(e.messages(name, 2), want, want)
}

func TestATextThatIsHalfTypedKeepsItsMark(t *testing.T) {
	e := newEditor(t, "main.tf", counted("2"))
	e.commit()
	e.show("main.tf", counted("3"))
	e.expectEdited("main.tf", "edit-is-ignored 3")
	e.show("main.tf", counted("3")+"locals {")
	if got := e.diagnostics("main.tf"); !slices.Contains(got, "edit-is-ignored 3") {
		t.Errorf("the mark is gone: %q", got)
	}
}

func TestASecondEditUnderOneEntryIsMarkedBeforeTheSearch(t *testing.T) {
	tagged := func(a, b string) string {
		return strings.Replace(vpcIgnoring("tags"), "{", "{\n  tags = {\n    a = "+a+"\n    b = "+b+"\n  }", 1)
	}
	e := newEditor(t, "vpc.tf", tagged("1", "1"))
	e.commit()
	e.show("vpc.tf", tagged("2", "1"))
	e.expectEdited("vpc.tf", "hides-managed-keys tags", "edit-is-ignored 2")
	e.show("vpc.tf", tagged("2", "3"))
	e.expectEdited("vpc.tf", "hides-managed-keys tags", "edit-is-ignored 2", "edit-is-ignored 3")
}

// glancedEdits gives the marks of a glance at the edits in a text.
func (e *editor) glancedEdits(disk files.FS, name, text string) []string {
	d := newDocument(e.uri(name), nil, []byte(text))
	s := state{disk: disk, catalog: func() (*schema.Catalog, error) { return embedded, nil }}
	return lists.Map(s.glanceAtEdits(e.Context(), d).marks, func(m mark) string {
		return m.rule + " " + text[m.start:m.end]
	})
}

func TestAGlanceAtEditsReadsOneDirectory(t *testing.T) {
	const call = "module \"below\" {\n  source = \"../other\"\n}\n"
	e := newEditor(t, "a[1]/main.tf", call+counted("2"), "other/main.tf", counted("2"))
	e.commit()
	e.save("a[1]/main.tf", call+counted("3"))
	disk := watched{files.Disk(), &sync.Map{}}
	e.expect(e.glancedEdits(disk, "a[1]/main.tf", call+counted("3")), "edit-is-ignored 3")
	if _, isSearched := disk.listed.Load("other"); isSearched {
		t.Error("another directory was listed")
	}
}

func TestAGlanceClaimsNoEditThatOtherFilesUndo(t *testing.T) {
	const name = "app/main.tf"
	passing := func(argument string) string { return strings.Replace(appCall, "}", argument+"\n}", 1) }
	variable := func(value string) string { return "variable \"n\" {\n  default = " + value + "\n}\n" }
	repeated := func(line, count string) string {
		return variable("1") + strings.Replace(counted(count), "{", "{\n  "+line, 1)
	}
	named := func(fallback, count string) string {
		return variable(fallback) + strings.Replace(counted(count), "{", "{\n  name = var.n", 1)
	}
	for title, c := range map[string]struct {
		committed, saved []string
		typed            string
	}{
		"a default that the caller replaces": {typed: variable("2") + counted("var.n"),
			committed: []string{name, variable("1") + counted("var.n"), "prod/main.tf", passing("n = 5")}},
		"an object that the caller turns off": {typed: repeated("count = var.n", "3"),
			committed: []string{name, repeated("count = var.n", "2"), "prod/main.tf", passing("n = 0")}},
		"an object that a default replaces": {typed: named(`"b"`, "3"), committed: []string{name, named(`"a"`, "2")}},
		"a rule that a policy above turns off": {typed: counted("3"),
			committed: []string{name, counted("2"), ".tfignore.hcl", "rules = { edit-is-ignored = \"off\" }\n"}},
		"a file that git does not know": {typed: counted("3"),
			committed: []string{"app/a.tf", ""}, saved: []string{name, counted("2")}},
		"a digit that has moved into a file": {typed: counted(`file("../n.txt")`),
			committed: []string{name, counted(`"${file("../n.txt")}0"`), "n.txt", "1"}, saved: []string{"n.txt", "10"}},
	} {
		t.Run(title, func(t *testing.T) {
			e := newEditor(t, c.committed...)
			e.commit()
			if c.saved != nil {
				e.save(c.saved[0], c.saved[1])
			}
			e.expect(e.glancedEdits(files.Disk(), name, c.typed))
			e.show(name, c.typed)
			said := e.messages(name, 2)
			e.expect(said, "", e.checked(name))
			if strings.Contains(said[1], "no apply changes it") {
				t.Errorf("the edit is swallowed after all: %s", said[1])
			}
		})
	}
}

func TestAGlanceKnowsOfADeletedOverrideAndOfALinksPast(t *testing.T) {
	e := newEditor(t, "a/main.tf", counted("2"), "shared/main.tf", counted("2"), "b/b.tf", "",
		"a/override.tf", "resource \"aws_ecs_service\" \"a\" {\n  desired_count = 3\n}\n")
	e.must(os.Symlink(filepath.Join("..", "shared", "main.tf"), filepath.Join(e.dir, "b", "main.tf")))
	e.commit()
	e.must(os.Remove(filepath.Join(e.dir, "a", "override.tf")))
	e.expect(e.glancedEdits(files.Disk(), "a/main.tf", counted("3")))
	e.save("shared/main.tf", counted("3"))
	e.save("b/b.tf", "# A glance finds no link by itself.\n")
	e.expect(e.glancedEdits(files.Disk(), "b/main.tf", counted("2")))
	e.expect(e.glancedEdits(files.Disk(), "b/main.tf", counted("3")), "edit-is-ignored 3")
}

func TestAGlancePassesOverAnInstalledModule(t *testing.T) {
	const name = ".terraform/modules/app/main.tf"
	e := newEditor(t, ".gitignore", ".terraform\n", name, counted("2"))
	e.commit()
	e.expect(e.glancedEdits(files.Disk(), name, counted("3")))
}

// These are the cases that the manual names.
func TestAMarkThatAnotherDirectoryOverrulesIsTakenBackForGood(t *testing.T) {
	const name, prod = "app/main.tf", "prod/main.tf"
	passing := func(argument string) string { return strings.Replace(appCall, "}", argument+"\n}", 1) }
	code := func(count string) string {
		return strings.Replace(counted(count), "{", "{\n  name = var.n", 1) + "variable \"n\" { default = \"a\" }\n"
	}
	for title, call := range map[string]struct {
		committed, saved string
		left             []string
	}{
		"a comment at the call":                {appCall, "# tfignore:allow edit-is-ignored\n" + appCall, nil},
		"a call with no instance":              {passing("count = 0"), passing("count = 0"), nil},
		"a call that is new":                   {"", appCall, nil},
		"an input that may replace the object": {appCall, passing(`n = "b"`), []string{"edit-may-be-ignored 3"}},
	} {
		t.Run(title, func(t *testing.T) {
			e := newEditor(t, name, code("2"), prod, call.committed)
			e.commit()
			e.save(prod, call.saved)
			e.show(name, code("3"))
			e.expect(e.settled(name), "edit-is-ignored 3")
			e.expect(e.diagnostics(name), call.left...)
			e.show("other.tf", "")
			e.expect(e.diagnostics(name), call.left...)
			e.show(name, code("30"))
			said, want := e.messages(name, 2), e.checked(name)
			e.expect(said, want, want)
			e.show(name, code("3 +"))
			e.settled(name)
			e.show(name, code("3 + 1"))
			e.expect(e.messages(name, 2), "", e.checked(name))
		})
	}
}
