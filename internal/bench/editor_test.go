//go:build linux || darwin

package bench

import (
	"context"
	"encoding/json"
	"io"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"
)

// BenchmarkEditor types into a file of 2,000 lines in a large repository, and times the language server's answers.
// The file has 112 findings of its own, one that depends on a caller, and an edit under an entry.
func BenchmarkEditor(b *testing.B) {
	root := generateRepository(b)
	saved := release + "\n" + repeat(instance, 100) + "\n" + repeat(ignoring, 112) + "\n"
	dir := filepath.Join(root, "modules", "large")
	write(b, dir, map[string]string{"versions.tf": versions, "main.tf": saved})
	write(b, filepath.Join(root, "prod"), map[string]string{
		"main.tf": "module \"large\" {\n  source = \"../modules/large\"\n  chart_version = \"~> 1.0\"\n}\n"})
	commitAll(b, root)
	uri := (&url.URL{Scheme: "file", Path: filepath.Join(dir, "main.tf")}).String()
	edited := strings.Replace(saved, "desired_count = 2", "desired_count = 3", 1)

	b.Run("diagnostics", func(b *testing.B) {
		timeEditor(b, uri, edited, func(e *editor) {
			e.change()
			e.await("no-effect")
		})
	})
	b.Run("all-diagnostics", func(b *testing.B) {
		timeEditor(b, uri, edited, func(e *editor) {
			e.change()
			e.await("no-effect")
			e.await("inexact-chart-version", "edit-is-ignored")
		})
	})
	// The key that starts a completion starts a check too, so this includes both.
	b.Run("completion", func(b *testing.B) {
		typed := edited + "resource \"aws_instance\" \"new\" {\n  root_block_device {}\n  lifecycle {\n" +
			"    ignore_changes = [\n"
		timeEditor(b, uri, typed+"\n  }\n}\n", func(e *editor) {
			e.change()
			var list json.RawMessage
			must(b, e.conn.Call(b.Context(), "textDocument/completion", message{Document: e.at,
				Position: map[string]int{"line": strings.Count(typed, "\n"), "character": 0}}, &list))
			if !strings.Contains(string(list), "root_block_device[0].volume_size") {
				b.Fatalf("completion missed a path, so its time means nothing: %s", list)
			}
			e.await()
		})
	})
}

type document struct {
	URI     string `json:"uri"`
	Version int    `json:"version"`
	Text    string `json:"text,omitempty"`
}

type message struct {
	Document document       `json:"textDocument"`
	Changes  []document     `json:"contentChanges,omitempty"`
	Position map[string]int `json:"position,omitempty"`
}

// editor has one text open in a server's process.
type editor struct {
	*testing.B
	conn      *jsonrpc2.Conn
	at        document
	text      string
	published chan gjson.Result
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	e.published <- gjson.ParseBytes(*request.Params)
}

func (e *editor) change() {
	e.at.Version++
	must(e.B, e.conn.Notify(e.Context(), "textDocument/didChange",
		message{Document: e.at, Changes: []document{{Text: e.text}}}))
}

// await takes the next diagnostics on the last change, which must have a finding of each rule.
func (e *editor) await(rules ...string) {
	for next := range e.published {
		if int(next.Get("version").Int()) != e.at.Version {
			continue
		}
		for _, rule := range rules {
			if !next.Get(`diagnostics.#(code=="` + rule + `")`).Exists() {
				e.Fatalf("the server missed %s, so its time means nothing", rule)
			}
		}
		return
	}
}

// timeEditor reports the median wall time of a step, and the mean CPU time of the server and its children.
func timeEditor(b *testing.B, uri, text string, step func(*editor)) {
	b.Setenv("TFIGNORE_CACHE_DIR", b.TempDir())
	server := exec.Command("tfignore", "lsp")
	in, err := server.StdinPipe()
	must(b, err)
	out, err := server.StdoutPipe()
	must(b, err)
	must(b, server.Start())
	e := &editor{B: b, at: document{URI: uri}, text: text, published: make(chan gjson.Result, 16)}
	e.conn = jsonrpc2.NewConn(b.Context(), jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}, jsonrpc2.VSCodeObjectCodec{}), e)
	must(b, e.conn.Call(b.Context(), "initialize", struct{}{}, nil))
	must(b, e.conn.Notify(b.Context(), "textDocument/didOpen", message{Document: document{URI: uri}}))
	var steps command
	for b.Loop() {
		start := time.Now()
		step(e)
		steps.times = append(steps.times, time.Since(start))
	}
	must(b, e.conn.Close())
	must(b, server.Wait())
	spent := server.ProcessState.UserTime() + server.ProcessState.SystemTime()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(steps.milliseconds(), "ms")
	b.ReportMetric(spent.Seconds()*1000/float64(len(steps.times)), "cpu-ms")
}
