package lsp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/schema"
)

// editor drives a server over pipes. It counts positions by itself, so that it can tell if the server's are wrong.
type editor struct {
	*testing.T
	dir      string
	in       io.WriteCloser
	received chan gjson.Result
	ended    chan error
	// waiting holds the messages that no test has asked for yet.
	waiting []gjson.Result
	texts   map[string]string // by name
	counter int
	// versions holds the last of each text.
	versions map[string]int
	// rule is that of the finding at the cursor.
	rule string
}

var embedded = schema.NewCatalog("")

// newEditor saves some files, given as names and texts by turns, and starts a server.
func newEditor(t *testing.T, saved ...string) *editor {
	t.Parallel()
	e := connect(t, func() (*schema.Catalog, error) { return embedded, nil })
	for pair := range slices.Chunk(saved, 2) {
		e.save(pair[0], pair[1])
	}
	e.initialize()
	return e
}

func connect(t *testing.T, catalog func() (*schema.Catalog, error)) *editor {
	e := &editor{T: t, dir: resolved(t.TempDir()), received: make(chan gjson.Result, 1000), ended: make(chan error, 1),
		texts: map[string]string{}, versions: map[string]int{}}
	requests, in := io.Pipe()
	answers, out := io.Pipe()
	e.in = in
	go func() {
		e.ended <- Serve(t.Context(), requests, out, catalog)
		_ = out.Close()
	}()
	go func() {
		defer close(e.received)
		for reader := bufio.NewReader(answers); ; {
			body, err := readBody(reader)
			if err != nil {
				return
			}
			e.received <- gjson.ParseBytes(body)
		}
	}()
	t.Cleanup(func() {
		_ = in.Close()
		for range e.received {
			continue
		}
	})
	return e
}

func (e *editor) initialize() {
	e.call("initialize", `{"rootUri": %q, "capabilities": {"workspace": {"workspaceEdit": {"documentChanges": true}},
		"textDocument": {"codeAction": {"disabledSupport": true}}}}`, uriOf(e.dir))
}

func (e *editor) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e *editor) expect(got []string, want ...string) {
	e.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		e.Errorf("(-want +got):\n%s", diff)
	}
}

func (e *editor) save(name, text string) {
	path := filepath.Join(e.dir, name)
	e.must(os.MkdirAll(filepath.Dir(path), 0o755))
	e.must(os.WriteFile(path, []byte(text), 0o644))
}

func (e *editor) commit() {
	for _, args := range []string{"init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm saved"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir, git.Env = e.dir, []string{"GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
		e.must(git.Run())
	}
}

func (e *editor) write(raw string) {
	_, err := io.WriteString(e.in, raw)
	e.must(err)
}

func (e *editor) send(body string) {
	e.write(fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body))
}

func (e *editor) notify(method, format string, args ...any) {
	e.send(fmt.Sprintf(`{"jsonrpc": "2.0", "method": %q, "params": %s}`, method, fmt.Sprintf(format, args...)))
}

func (e *editor) ask(method, format string, args ...any) (id int) {
	e.counter++
	e.send(fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": %q, "params": %s}`, e.counter, method,
		fmt.Sprintf(format, args...)))
	return e.counter
}

func (e *editor) next(fits func(gjson.Result) bool) gjson.Result {
	e.Helper()
	for {
		if i := slices.IndexFunc(e.waiting, fits); i >= 0 {
			defer func() { e.waiting = slices.Delete(e.waiting, i, i+1) }()
			return e.waiting[i]
		}
		message, isOpen := <-e.received
		if !isOpen {
			e.Fatal("the server has ended")
		}
		e.waiting = append(e.waiting, message)
	}
}

func (e *editor) answer(id int) gjson.Result {
	return e.next(func(m gjson.Result) bool { return m.Get("id").Raw == fmt.Sprint(id) })
}

func (e *editor) call(method, format string, args ...any) gjson.Result {
	e.Helper()
	answer := e.answer(e.ask(method, format, args...))
	if answer.Get("error").Exists() {
		e.Fatalf("%s: %s", method, answer)
	}
	return answer.Get("result")
}

// uri encodes more than it must, as VS Code does.
func (e *editor) uri(name string) string {
	return strings.NewReplacer("+", "%2B", "@", "%40").Replace(uriOf(filepath.Join(e.dir, name)))
}

// show opens or changes a text. It returns the parameters for a request at the cursor, which a ‸ marks.
func (e *editor) show(name, text string) (at string) {
	before, after, _ := strings.Cut(text, "‸")
	encoded, _ := json.Marshal(before + after)
	_, isOpen := e.texts[name]
	e.counter++
	e.texts[name], e.versions[name] = before+after, e.counter
	if isOpen {
		e.notify("textDocument/didChange",
			`{"textDocument": {"uri": %q, "version": %d}, "contentChanges": [{"text": %s}]}`,
			e.uri(name), e.counter, encoded)
	} else {
		e.notify("textDocument/didOpen", `{"textDocument": {"uri": %q, "version": %d, "text": %s}}`,
			e.uri(name), e.counter, encoded)
	}
	cursor := fmt.Sprintf(`{"line": %d, "character": %d}`, strings.Count(before, "\n"),
		len(utf16.Encode([]rune(before[strings.LastIndexByte(before, '\n')+1:]))))
	return fmt.Sprintf(`{"textDocument": {"uri": %q}, "position": %s, "range": {"start": %[2]s, "end": %[2]s},
		"context": {"diagnostics": [{"source": "other", "code": 1}, {"source": "tfignore", "code": %[3]q}]}}`,
		e.uri(name), cursor, e.rule)
}

// cut divides a text at a range.
func cut(text string, at gjson.Result) (before, inside, after string) {
	offset := func(end string) int {
		lines, number := strings.SplitAfter(text, "\n"), at.Get(end+".line").Int()
		head := utf16.Encode([]rune(lines[number]))[:at.Get(end+".character").Int()]
		return len(strings.Join(lines[:number], "")) + len(string(utf16.Decode(head)))
	}
	return text[:offset("start")], text[offset("start"):offset("end")], text[offset("end"):]
}

func edited(text string, edits ...gjson.Result) string {
	for _, edit := range slices.Backward(edits) {
		before, _, after := cut(text, edit.Get("range"))
		text = before + edit.Get("newText").Str + after
	}
	return text
}

// published waits for the next diagnostics on a text's last version.
func (e *editor) published(name string) gjson.Result {
	e.Helper()
	return e.next(func(m gjson.Result) bool {
		return m.Get("params.uri").Str == e.uri(name) && int(m.Get("params.version").Int()) == e.versions[name]
	}).Get("params.diagnostics")
}

// diagnostics gives each of the next findings as its rule and what is underlined, and anything else as its message.
func (e *editor) diagnostics(name string) (shown []string) {
	e.Helper()
	for _, d := range e.published(name).Array() {
		if rule := d.Get("code").Str; rule != "" {
			_, underlined, _ := cut(e.texts[name], d.Get("range"))
			shown = append(shown, rule+" "+underlined)
		} else {
			shown = append(shown, d.Get("message").Str)
		}
	}
	return shown
}

// settled waits for the second answer.
func (e *editor) settled(name string) []string {
	e.Helper()
	e.diagnostics(name)
	return e.diagnostics(name)
}

// expectEdited is for a change that makes or takes back an edit which its module shows. An answer for that comes
// between the two others, and has the marks of the last.
func (e *editor) expectEdited(name string, want ...string) {
	e.Helper()
	e.expect(e.settled(name), want...)
	e.expect(e.diagnostics(name), want...)
}

func (e *editor) expectOne(got []string, part string) {
	e.Helper()
	if len(got) != 1 || !strings.Contains(got[0], part) {
		e.Errorf("want one with %q, got %q", part, got)
	}
}

func vpcIgnoring(entries string) string {
	return "resource \"aws_vpc\" \"a\" {\n  lifecycle {\n    ignore_changes = [" + entries + "]\n  }\n}\n"
}
