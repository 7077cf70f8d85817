package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

// actions returns each one's title and the list that it leads to, or the reason against it.
func (e *editor) actions(text string) (all []string) {
	for _, action := range e.call("textDocument/codeAction", "%s", e.show("main.tf", text)).Array() {
		result, change := action.Get("disabled.reason").Str, action.Get("edit.documentChanges.0")
		if change.Exists() {
			want := fmt.Sprintf(`{"uri":%q,"version":%d}`, e.uri("main.tf"), e.versions["main.tf"])
			if change.Get("textDocument").Raw != want {
				e.Errorf("the edit is for %s", change.Get("textDocument"))
			}
			_, result, _ = strings.Cut(edited(e.texts["main.tf"], change.Get("edits").Array()...), "ignore_changes = ")
		}
		all = append(all, action.Get("title").Str, result)
	}
	return all
}

func TestEachFixIsAnActionAndUnsafeOnesSaySo(t *testing.T) {
	e := newEditor(t)
	text := vpcIgnoring(`tags["🙂"], ‸tags.a, "cidr_block"`) + strings.Replace(vpcIgnoring("tags.b"), `"a"`, `"b"`, 1)
	text = strings.ReplaceAll(text, "\n", "\r\n")
	_, rest, _ := strings.Cut(text, `"cidr_block"`)
	e.expect(e.actions(text),
		`Write tags["a"] (unsafe: it can change a plan)`, `[tags["🙂"], tags["a"], "cidr_block"`+rest,
		"Write cidr_block", `[tags["🙂"], tags.a, cidr_block`+rest)
}

func TestAFixThatThePolicyForbidsIsNotOffered(t *testing.T) {
	e := newEditor(t, ".tfignore.hcl", "forbid \"a\" {\n  entries = [tags[\"a\"]]\n}\n")
	e.expect(e.actions(vpcIgnoring("‸tags.a")))
}

func TestIgnoreChangesToThis(t *testing.T) {
	e := newEditor(t)
	actionsOn := func(word string) []string { return e.actions(strings.Replace(deployment+"}\n", word, "‸"+word, 1)) }
	offer := func(entries ...string) (all []string) {
		for _, entry := range entries {
			all = append(all, "Ignore changes to this: "+entry, "["+entry+"]\n  }\n}\n")
		}
		return all
	}
	e.expect(actionsOn("replicas"), offer("spec[0].replicas")...)
	e.expect(actionsOn("template"), offer("spec[0].template")...)
	e.expect(actionsOn(`"web" }`), offer(`metadata[0].labels["app"]`, "metadata[0].labels")...)
	e.expect(actionsOn("resource"))
	e.expect(e.actions(strings.Replace(service("‸2"), ", tags.a", "", 1)))
	refused := e.actions("resource \"aws_security_group\" \"a\" {\n  ingress {\n    ‸to_port = 1\n  }\n}\n")
	e.expectOne(refused[min(1, len(refused)):], "ingress is a set")
}

const openVPC = "resource \"aws_vpc\" \"a\" {\n  ‸cidr_block = \"🙂\"\n"

func TestAnActionKeepsAllOtherText(t *testing.T) {
	e := newEditor(t)
	const list = "\n  lifecycle {\n    ignore_changes = [cidr_block]\n  }\n}"
	for _, around := range []string{"%s", "\ufeff%s\n", "# 🙂\n%s # é\n\n\nlocals {\n\ta   = 1 \n}"} {
		for _, newline := range []string{"\n", "\r\n"} {
			in := func(block string) string { return strings.ReplaceAll(fmt.Sprintf(around, block), "\n", newline) }
			edits := e.call("textDocument/codeAction", "%s", e.show("main.tf", in(openVPC+"}"))).
				Get("0.edit.documentChanges.0.edits").Array()
			e.expect([]string{edited(e.texts["main.tf"], edits...)}, in(strings.Replace(openVPC, "‸", "", 1)+list))
		}
	}
}

func TestNoEditIsOfferedThatCouldDamageAText(t *testing.T) {
	e := newEditor(t)
	refuses := func(text, why string) {
		t.Helper()
		e.expectOne(e.actions(text)[1:], why)
	}
	refuses("/* a\rb */\n"+openVPC+"}\n", "has a CR without an LF")
	refuses(openVPC+"lifecycle {\nignore_changes = [] # \ufffd\n}\n}\n", "is not UTF-8")
	e.expect(e.actions(openVPC + "}\nresource \"broken {\n"))
	refuses(vpcIgnoring("tags")+openVPC+"}\n", "aws_vpc.a is declared twice")
	e.save("override.tf", vpcIgnoring("tags"))
	refuses(openVPC+"}\n", "the edit belongs in override.tf")
	d := newDocument(e.uri("main.tf"), nil, nil)
	if (state{}).withEdits(codeAction{}, d, []outcome.Edit{{Path: "other.tf"}}).Edit != nil {
		t.Error("an edit to another file is made in this one")
	}
}

func TestAFixThatNeedsTheLastCommit(t *testing.T) {
	text := deployment + "  lifecycle {\n    ignore_changes = [‸" + sidecarImage + "]\n  }\n}\n"
	e := newEditor(t, "main.tf", strings.Replace(text, "‸", "", 1))
	e.commit()
	moved := strings.Replace(sidecarImage, "[1]", "[2]", 1)
	text = strings.Replace(text, "container {", "container { name = \"first\" }\ncontainer {", 1)
	e.expect(e.actions(text))
	e.rule = "entry-moved"
	e.expect(e.actions(text), "Write "+moved+" (unsafe: it can change a plan)", "["+moved+"]\n  }\n}\n")
}

func TestAnEditNamesItsVersionWhereTheEditorCanReadThat(t *testing.T) {
	t.Parallel()
	for abilities, form := range map[string]string{
		`{}`: "changes", `{"resourceOperations": ["create"]}`: "documentChanges",
	} {
		e := connect(t, func() (*schema.Catalog, error) { return embedded, nil })
		e.call("initialize", `{"capabilities": {"workspace": {"workspaceEdit": %s}}}`, abilities)
		edit := e.call("textDocument/codeAction", "%s", e.show("main.tf", openVPC+"}\n")).Get("0.edit")
		if len(edit.Map()) != 1 || !strings.Contains(edit.Get(form).Raw, "[cidr_block]") {
			t.Errorf("%s gets %s", abilities, edit)
		}
	}
}

func TestAFileThatIsOpenTwiceGetsEditsForEachText(t *testing.T) {
	e := newEditor(t, "shared/a.tf", "")
	e.must(os.Symlink(filepath.Join("shared", "a.tf"), filepath.Join(e.dir, "main.tf")))
	want := []string{"Ignore changes to this: cidr_block", "[cidr_block]\n  }\n}\n"}
	e.expect(e.actions(openVPC+"}\n"), want...)
	e.show("shared/a.tf", "\n\n"+vpcIgnoring("tags.a"))
	e.expect(e.actions(openVPC+"}\n"), want...)
	e.expect(e.settled("main.tf"))
}
