package lsp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

func (e *editor) expectError(answer gjson.Result, code int64) {
	e.Helper()
	if answer.Get("error.code").Int() != code {
		e.Errorf("want the error %d, got %s", code, answer)
	}
}

func TestBadMessagesAreAnsweredAndEndNothing(t *testing.T) {
	e := newEditor(t)
	for body, code := range map[string]int64{
		``: -32700, `{"method": `: -32700, `{"method": "x"} }`: -32700, strings.Repeat("[", 100_000): -32700,
		`null`: -32600, `[]`: -32600, `{}`: -32600, `[{"method": "x"}]`: -32600, `{"id": 1, "result": 1}`: -32600,
		`{"id": 1.5, "method": "x"}`: -32600, `{"method": "x", "result": 1}`: -32600,
	} {
		e.send(body)
		e.expectError(e.next(func(m gjson.Result) bool { return m.Get("id").Raw == "null" }), code)
	}
	e.write("Content-Length: -1\r\n\r\nContent-Length: 99999999999\r\n\r\nstray\rbytes")
	e.expectError(e.answer(e.ask("no/such", "{}")), -32601)
	e.expectError(e.answer(e.ask("textDocument/hover", `{"position": "here"}`)), -32602)
	e.notify("textDocument/didChange", `{"textDocument": {"uri": %q}, "contentChanges": [{}]}`, e.uri("closed.tf"))
	e.notify("$/cancelRequest", `{"id": "unknown"}`)
	for _, uri := range []string{"untitled:1", "file:", "file:///", "file://%zz", "git:/main.tf"} {
		e.notify("textDocument/didOpen", `{"textDocument": {"uri": %q}}`, uri)
		e.call("textDocument/hover", `{"textDocument": {"uri": %q}}`, uri)
	}
	e.show("main.tf", vpcIgnoring("tags.a"))
	e.notify("textDocument/didChange", `{"textDocument": {"uri": %q}}`, e.uri("main.tf"))
	for _, method := range []string{"hover", "completion", "codeAction"} {
		for _, far := range []int{-5, 1 << 40} {
			e.call("textDocument/"+method,
				`{"textDocument": {"uri": %q}, "position": {"line": %d, "character": %[2]d}}`,
				e.uri("main.tf"), far)
		}
	}
	e.expect(e.settled("main.tf"), "no-effect tags.a")
}

func TestLifeCycle(t *testing.T) {
	e := connect(t, nil)
	e.expectError(e.answer(e.ask("textDocument/hover", "{}")), -32002)
	e.initialize()
	e.call("shutdown", "null")
	e.expectError(e.answer(e.ask("textDocument/hover", "{}")), -32600)
	e.notify("exit", "null")
	e.must(<-e.ended)

	e = connect(t, nil)
	e.notify("exit", "null")
	if <-e.ended == nil {
		t.Error("exit without shutdown is no error")
	}
}

func TestRequestsThatAreOutOfDateAreCancelled(t *testing.T) {
	held := make(chan struct{})
	e := connect(t, func() (*schema.Catalog, error) { <-held; return embedded, nil })
	e.initialize()
	at := e.show("main.tf", vpcIgnoring("tags.old, ‸"))
	cancelled, outOfDate := e.ask("textDocument/completion", "%s", at), e.ask("textDocument/hover", "%s", at)
	e.notify("$/cancelRequest", `{"id": %d}`, cancelled)
	current := e.ask("textDocument/completion", "%s", e.show("main.tf", vpcIgnoring("tags.new, ‸")))
	e.answer(e.ask("no/such", "{}")) // By now the server has read all of that.
	close(held)
	e.expectError(e.answer(cancelled), -32800)
	e.expectError(e.answer(outOfDate), -32801)
	if answer := e.answer(current); answer.Get("result.items.#").Int() == 0 {
		t.Errorf("the current request got %s", answer)
	}
	e.expect(e.settled("main.tf"), "no-effect tags.new")
	if len(e.waiting) > 0 {
		t.Errorf("the old text got %s", e.waiting)
	}
}

func TestACancelledRunReadsNoMore(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s, dir := state{disk: files.Disk(), catalog: func() (*schema.Catalog, error) { return embedded, nil }}, t.TempDir()
	w, _ := s.workspace(ctx, newDocument(uriOf(filepath.Join(dir, "main.tf")), nil, nil))
	cancel()
	_, listErr := w.FS.ReadDir(dir)
	_, readErr := w.FS.ReadFile(dir, 1)
	_, resolveErr := w.FS.Resolve(dir)
	for _, err := range []error{listErr, readErr, resolveErr} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("it still reads: %v, %v, %v", listErr, readErr, resolveErr)
		}
	}
}

func TestAFaultEndsOnlyItsOwnAnswer(t *testing.T) {
	t.Parallel()
	e := connect(t, func() (*schema.Catalog, error) { panic("broken\n\nstack") })
	e.initialize()
	e.expectError(e.answer(e.ask("textDocument/completion", "%s", e.show("main.tf", vpcIgnoring("‸")))), -32603)
	e.expect(e.settled("main.tf"), "not checked: a fault in tfignore: broken")
}

func TestHugeAndBrokenTextsAreNotTakenForSound(t *testing.T) {
	e := newEditor(t)
	for text, cause := range map[string]string{
		vpcIgnoring("‸") + strings.Repeat(" ", source.MaxBytes):  "not checked: larger than the limit of 10 MiB",
		vpcIgnoring("‸") + "x = " + strings.Repeat("[", 100_000): "not checked: ",
		vpcIgnoring(`tags["‸`):                                   "not checked: ",
		strings.ReplaceAll(vpcIgnoring("tags.a‸"), "\n", "\r"):   "not checked: a line ends in CR alone",
	} {
		at := e.show("main.tf", text)
		for _, method := range []string{"hover", "completion", "codeAction"} {
			e.call("textDocument/"+method, "%s", at)
		}
		e.expectOne(e.diagnostics("main.tf"), cause)
	}
	e.show("main.tf", vpcIgnoring("tags.a"))
	e.expect(e.diagnostics("main.tf"), "no-effect tags.a")
}

func TestTheServerWritesNoFileAndRunsNoTerragrunt(t *testing.T) {
	e := connect(t, func() (*schema.Catalog, error) { return schema.NewCatalog(os.Getenv("CACHE")), nil })
	t.Setenv("CACHE", filepath.Join(e.dir, "cache"))
	t.Setenv("PATH", e.dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	e.must(os.WriteFile(filepath.Join(e.dir, "terragrunt"), []byte("#!/bin/sh\ntouch \"$0.ran\"\n"), 0o755))
	const unit = "terraform {\n  source = run_cmd(\"echo\", \"..\")\n}\n"
	e.save("unit/terragrunt.hcl", unit)
	e.save("main.tf", service("2"))
	e.commit()
	// With a new time and its old text, a file makes git want to rewrite the index.
	e.must(os.Chtimes(filepath.Join(e.dir, "unit", "terragrunt.hcl"), time.Unix(1, 0), time.Unix(1, 0)))
	listing := func() (all []string) {
		e.must(filepath.Walk(e.dir, func(path string, info os.FileInfo, err error) error {
			all = append(all, fmt.Sprint(path, info.ModTime()))
			return err
		}))
		return all
	}
	before := listing()
	e.initialize()
	e.show("unit/terragrunt.hcl", unit)
	e.expect(e.settled("unit/terragrunt.hcl"))
	at := e.show("main.tf", strings.Replace(service("3"), "tags", "‸tags", 1))
	e.expectEdited("main.tf", "no-effect tags.a", "edit-is-ignored 3")
	for _, method := range []string{"hover", "completion", "codeAction"} {
		e.call("textDocument/"+method, "%s", at)
	}
	e.expect(listing(), before...)
}

func TestEveryCursorInEveryPrefixIsSafe(t *testing.T) {
	text := vpcIgnoring("\r\n tags[\"🙂\\\"]\"], /* a */ b[0].c # d\n]] x = {")
	for end := range len(text) + 1 {
		d := newDocument("file:///main.tf", nil, []byte(text[:end]))
		for cursor := range end + 1 {
			if l := listAt(d, cursor); l != nil {
				l.emptied(d)
				if l.typedFrom > cursor || cursor > l.typedTo || strings.Contains(text[l.typedFrom:l.typedTo], "\n") {
					t.Fatalf("at %d in %q, the entry is %+v", cursor, d.text, l)
				}
			}
		}
	}
}
