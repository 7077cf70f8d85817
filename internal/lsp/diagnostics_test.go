package lsp

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lint"
	"github.com/tfignore/tfignore/schema"
)

func TestRangesCountUTF16Units(t *testing.T) {
	e := newEditor(t)
	long := `tags["` + strings.Repeat("🙂e\u0301", 100) + `"]`
	text := vpcIgnoring(`tags["é🙂"], tags.a, ` + long + `, tags.b, tags["é🙂"]`)
	for _, saved := range []string{text, strings.ReplaceAll(text, "\n", "\r\n"), "\ufeff" + text} {
		e.show("main.tf", saved)
		e.expect(e.diagnostics("main.tf"), "no-effect tags.a", "no-effect tags.b", `redundant-entry tags["é🙂"]`)
	}
	e.show("a.tf.json", "\ufeff"+`{"resource": {"aws_vpc": {"b": {"lifecycle": {"ignore_changes": ["tags.c"]}}}}}`)
	e.expect(e.diagnostics("a.tf.json"), `no-effect "tags.c"`)
}

const ownerPolicy = "ignore \"owner\" {\n  types   = [\"aws_*\"]\n  entries = [tags[\"Owner\"]]\n}\n"

func TestEveryOpenTextCountsWhateverItsURI(t *testing.T) {
	const dir = "a b+c@é#100%"
	e := newEditor(t, dir+"/saved.tf", "")
	e.must(os.Symlink(dir, filepath.Join(e.dir, "link")))
	name, policy := dir+"/new one.tofu", "link/.tfignore.hcl"
	e.show(name, vpcIgnoring("cidr_block"))
	e.expect(e.settled(name))
	e.show(policy, ownerPolicy)
	e.expect(e.diagnostics(name), `missing-entry resource "aws_vpc" "a"`)
	e.show(policy, "ignore {")
	e.expectOne(e.diagnostics(name), "not checked: "+filepath.Join(dir, ".tfignore.hcl")+":1: ")
	e.expectOne(e.diagnostics(policy), "not checked: does not parse")
	e.notify("textDocument/didClose", `{"textDocument": {"uri": %q}}`, e.uri(policy))
	e.expect(e.diagnostics(name))
}

func TestALinkLeadsToTheUnsavedText(t *testing.T) {
	e := newEditor(t, "shared/policy.hcl", "")
	e.must(os.Symlink(filepath.Join("shared", "policy.hcl"), filepath.Join(e.dir, ".tfignore.hcl")))
	e.show("shared/policy.hcl", ownerPolicy)
	e.show("main.tf", vpcIgnoring("cidr_block"))
	e.expect(e.diagnostics("main.tf"), `missing-entry resource "aws_vpc" "a"`)
}

func TestClosingATextClearsItsDiagnostics(t *testing.T) {
	e := newEditor(t)
	e.show("main.tf", vpcIgnoring("tags.a"))
	e.expect(e.settled("main.tf"), "no-effect tags.a")
	e.notify("textDocument/didClose", `{"textDocument": {"uri": %q}}`, e.uri("main.tf"))
	e.expect(e.diagnostics("main.tf"))
}

func release(fallback string) string {
	return "variable \"v\" {\n  default = \"" + fallback + "\"\n}\n" +
		"resource \"helm_release\" \"a\" {\n  version = var.v\n}\n"
}

func caller(version string) string {
	return "module \"a\" {\n  source = \"../chart\"\n  v = \"" + version + "\"\n}\n"
}

func TestAFindingFromCallersComesSecondAndStays(t *testing.T) {
	e := newEditor(t, "chart/main.tf", "", "prod/main.tf", caller("~> 1.0"))
	const own, fromCaller = "no-effect tags.a", "inexact-chart-version var.v"
	text := vpcIgnoring("tags.a") + release("1.0.0")
	e.show("chart/main.tf", text)
	e.expect(e.diagnostics("chart/main.tf"), own)
	e.expect(e.diagnostics("chart/main.tf"), own, fromCaller)
	for _, typed := range []string{"# 🙂\n" + text, "# 🙂\n" + text + "\n# below\n"} {
		e.show("chart/main.tf", typed)
		e.expect(e.diagnostics("chart/main.tf"), own, fromCaller)
	}
	e.expect(e.diagnostics("chart/main.tf"), own, fromCaller)
	e.show("prod/main.tf", caller("1.0.0"))
	e.expect(e.diagnostics("chart/main.tf"), own)
}

func TestTheFirstAnswerDoesNotTakeACalledModuleForARoot(t *testing.T) {
	e := newEditor(t, "chart/main.tf", "", "prod/main.tf", caller("1.0.0"),
		"chart/.tfignore.hcl", "ignore \"a\" {\n  on_provider = true\n  entries = [tags[\"a\"]]\n}\n")
	e.show("chart/main.tf", release("~> 1.0")+"provider \"aws\" {}\n")
	e.expect(e.diagnostics("chart/main.tf"))
	e.expect(e.diagnostics("chart/main.tf"))
}

func service(count string) string {
	return "resource \"aws_ecs_service\" \"a\" {\n  desired_count = " + count +
		"\n  lifecycle {\n    ignore_changes = [desired_count, tags.a]\n  }\n}\n"
}

func TestAnUnsavedEditUnderAnEntryIsReported(t *testing.T) {
	e := newEditor(t, "main.tf", service("2"))
	e.commit()
	e.show("main.tf", service("3"))
	e.expectEdited("main.tf", "no-effect tags.a", "edit-is-ignored 3")
	e.show("main.tf", service("2"))
	e.expectEdited("main.tf", "no-effect tags.a")
}

func TestAFileAsGitAndTheEditorSpellItIsNoEdit(t *testing.T) {
	e := newEditor(t, "main.tf", "\ufeff"+strings.ReplaceAll(service("2"), "\n", "\r\n"),
		"unit/terragrunt.hcl", "terraform {\n  source = \"git::https://example.com/a.git\"\n}\n")
	e.commit()
	e.show("main.tf", service("2"))
	e.expect(e.settled("main.tf"), "no-effect tags.a")
	saved, err := os.ReadFile(filepath.Join(e.dir, "unit/terragrunt.hcl"))
	e.must(err)
	e.show("unit/terragrunt.hcl", string(saved))
	e.expect(e.settled("unit/terragrunt.hcl"))
	e.show("unit/terragrunt.hcl", string(saved)+"inputs = { a = 1 }\n")
	e.expectOne(e.settled("unit/terragrunt.hcl"), "skipped: an edited Terragrunt unit was not compared")
}

func TestAnEditToAnInputIsReportedInItsFile(t *testing.T) {
	code := "variable \"n\" {}\n" + service("var.n")
	e := newEditor(t, "root/main.tf", code, "root/envs/prod.tfvars", "n = 1\n",
		"unit/main.tf", code, "unit/terragrunt.hcl", "inputs = { n = 1 }\n")
	e.commit()
	e.show("root/envs/prod.tfvars", "# 🙂\r\nn = 2\r\n")
	e.expect(e.settled("root/envs/prod.tfvars"), "edit-is-ignored 2")
	e.show("unit/terragrunt.hcl", "inputs = { \"é🙂\" = 0, n = 3 }\n")
	e.expect(e.settled("unit/terragrunt.hcl"), "edit-is-ignored 3")
}

func TestASavedEditInAClosedFileIsReportedUntilItIsGone(t *testing.T) {
	code := service(`file("count.txt")`)
	e := newEditor(t, "main.tf", code, "count.txt", "\ufeffa\n1")
	e.commit()
	e.save("count.txt", "\ufeffa\n2")
	e.texts["count.txt"] = "a\n2"
	e.show("main.tf", code)
	e.expect(e.diagnostics("count.txt"), "edit-is-ignored 2")
	e.save("count.txt", "\ufeffa\n1")
	e.notify("workspace/didChangeWatchedFiles", "{}")
	e.expect(e.diagnostics("count.txt"))
}

func TestATroubleShowsOnlyWhereItMatters(t *testing.T) {
	e := newEditor(t, "a/.tfignore.hcl", "ignore {", "b/main.tf", "", "c/main.tf", "")
	e.commit()
	for name, text := range map[string]string{"a/main.tf": vpcIgnoring("tags"), "b/main.tf": vpcIgnoring("tags.a"),
		"c/main.tf": strings.Replace(vpcIgnoring("a"), "aws_vpc", "acme_it", 1), "gone/main.tf": ""} {
		e.show(name, text)
		e.settled(name)
	}
	e.show("z.tf", "")
	e.settled("z.tf")
	e.waiting = nil // That came last.
	e.show("z.tf", "")
	e.expectOne(e.diagnostics("a/main.tf"), "not checked: "+filepath.Join("a", ".tfignore.hcl"))
	e.expect(e.diagnostics("b/main.tf"), "no-effect tags.a")
	e.expectOne(e.diagnostics("c/main.tf"), "skipped: only the syntax")
	e.expectOne(e.diagnostics("gone/main.tf"), "not checked: ")
	e.expect(e.settled("z.tf"))
}

func TestABrokenRepositoryIsNotTakenForUnedited(t *testing.T) {
	e := newEditor(t, ".git", "not a repository")
	e.show("main.tf", vpcIgnoring("tags.a"))
	got := e.settled("main.tf")
	e.expect(got[:1], "no-effect tags.a")
	e.expectOne(got[1:], "not checked: the edits since HEAD: ")
}

func TestAChangeMayHoldOnlyARange(t *testing.T) {
	e := newEditor(t)
	e.show("main.tf", vpcIgnoring(`tags["🙂"]`))
	e.texts["main.tf"], e.versions["main.tf"] = vpcIgnoring(`tags["🙂"], tags.a`), 9
	const at = `{"line": 2, "character": 32}`
	e.notify("textDocument/didChange", `{"textDocument": {"uri": %q, "version": 9},
		"contentChanges": [{"range": {"start": %s, "end": %[2]s}, "text": ", tags.a"}]}`, e.uri("main.tf"), at)
	e.expect(e.diagnostics("main.tf"), "no-effect tags.a")
}

// Nothing in a module shows that it has no caller, or what a caller makes of its text.
func TestAnEditThatFeedsOnlyACallerIsReported(t *testing.T) {
	const root = "terraform {\n  backend \"s3\" {}\n}\noutput \"n\" {\n  value = 1\n}\n"
	const calls = "module \"root\" {\n  source = \"../root\"\n}\nmodule \"plain\" {\n  source = \"../plain\"\n}\n"
	e := newEditor(t, "root/main.tf", root, "plain/main.tf", "# 1\n",
		"prod/main.tf", calls+service(`"${module.root.n}"`)+
			strings.Replace(service(`file("../plain/main.tf")`), `"a"`, `"b"`, 1))
	e.commit()
	e.show("root/main.tf", strings.Replace(root, "1", "2", 1))
	e.expect(e.settled("root/main.tf"), "edit-is-ignored 2")
	e.show("plain/main.tf", "# 2\n")
	e.expect(e.settled("plain/main.tf"), "edit-is-ignored # 2")
}

// watched notes the directories that are listed.
type watched struct {
	files.FS
	listed *sync.Map
}

func (w watched) ReadDir(path string) ([]fs.DirEntry, error) {
	w.listed.Store(filepath.Base(path), true)
	return w.FS.ReadDir(path)
}

func TestTheRepositoryIsSearchedOnlyAfterAnEdit(t *testing.T) {
	e := newEditor(t, "a/main.tf", "\ufeff"+service("2"), "other/main.tf", "")
	e.commit()
	for count, want := range map[string]bool{"2": false, "3": true} {
		disk := watched{files.Disk(), &sync.Map{}}
		s := state{disk: disk, catalog: func() (*schema.Catalog, error) { return embedded, nil }}
		d := newDocument(e.uri("a/main.tf"), nil, []byte(service(count)))
		if out := s.study(t.Context(), lint.Options{}, true, d); out.Messages != nil {
			t.Fatal(out.Messages)
		}
		if _, isSearched := disk.listed.Load("other"); isSearched != want {
			t.Errorf("with the count %s, searched is %t", count, isSearched)
		}
	}
}

func TestAnEditToALinkedFileIsMarkedWhereItIsTyped(t *testing.T) {
	e := newEditor(t, "shared/n.tf", "locals { n = 1 }\n", "dev/main.tf", service("local.n"), "prod/main.tf", "",
		"test/main.tf", service("local.n"))
	for _, dir := range []string{"dev", "prod", "test"} {
		e.must(os.Symlink(filepath.Join("..", "shared", "n.tf"), filepath.Join(e.dir, dir, "n.tf")))
	}
	e.commit()
	for _, name := range []string{"shared/n.tf", "prod/n.tf", "dev/n.tf"} {
		e.show(name, "# 🙂\nlocals { n = 2 }\n")
		e.expect(e.settled(name), "edit-is-ignored 2")
		e.notify("textDocument/didClose", `{"textDocument": {"uri": %q}}`, e.uri(name))
	}
}

func TestALinkOutOfTheRepositoryHidesNoEdit(t *testing.T) {
	e := newEditor(t, "main.tf", service("2"))
	outside := filepath.Join(t.TempDir(), "a.tf")
	e.must(os.WriteFile(outside, nil, 0o644))
	e.must(os.Symlink(outside, filepath.Join(e.dir, "a.tf")))
	e.commit()
	e.show("a.tf", "")
	e.show("main.tf", service("3"))
	e.expectEdited("main.tf", "no-effect tags.a", "edit-is-ignored 3")
}

func TestOpeningAFileUnderAnotherSpellingKeepsItsMarks(t *testing.T) {
	const name = "a@b.tfvars"
	code := "variable \"n\" {}\n" + service("var.n")
	e := newEditor(t, "main.tf", code, name, "n = 1\n")
	e.commit()
	e.save(name, "n = 2\n")
	e.show("main.tf", code)
	// To the editor, both spellings are one file.
	next := func() gjson.Result {
		return e.next(func(m gjson.Result) bool { return pathOf(m.Get("params.uri").Str) == pathOf(e.uri(name)) })
	}
	next()
	e.show(name, "n = 2\n")
	next() // the first answer
	for _, want := range []int64{0, 1} {
		if got := next(); got.Get("params.diagnostics.#").Int() != want {
			t.Errorf("want %d marks, got %s", want, got)
		}
	}
}
