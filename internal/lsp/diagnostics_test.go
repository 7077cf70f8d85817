package lsp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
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
	e.expect(e.settled("main.tf"), "no-effect tags.a", "edit-is-ignored 3")
	e.show("main.tf", service("2"))
	e.expect(e.settled("main.tf"), "no-effect tags.a")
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
