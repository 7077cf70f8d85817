//go:build linux || darwin

package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"
)

// BenchmarkEditor types into a file of 2,000 lines in a large repository, and times the language server's answers.
// The file has 112 findings of its own, and one that depends on a caller. A time runs from the key to its answer.
func BenchmarkEditor(b *testing.B) {
	root := generateRepository(b)
	const literal, fromCaller = "desired_count = 2", "desired_count = var.replicas * 2"
	saved := "variable \"replicas\" {}\n" + release + "\n" + repeat(instance, 100) + "\n" +
		strings.Replace(repeat(ignoring, 112), literal, fromCaller, 2) + "\n"
	dir := filepath.Join(root, "modules", "large")
	write(b, dir, map[string]string{"versions.tf": versions, "main.tf": saved})
	write(b, filepath.Join(root, "prod"), map[string]string{"main.tf": "module \"large\" {\n" +
		"  source = \"../modules/large\"\n  chart_version = \"~> 1.0\"\n  replicas = 2\n}\n"})
	commitAll(b, root)
	write(b, dir, map[string]string{"main.tf": saved + "# Saved since, so that git has to give the old text.\n"})
	uri := (&url.URL{Scheme: "file", Path: filepath.Join(dir, "main.tf")}).String()

	editing := func(value string, isSearching bool) func(*testing.B) {
		end := strings.LastIndex(saved, value) + len(value)
		onLine := fmt.Sprintf(`#(range.start.line==%d)#|%s`, strings.Count(saved[:end], "\n"), isEdit)
		return func(b *testing.B) {
			timeEditor(b, uri, saved, func(e *editor) {
				if isSearching {
					e.change(saved + "\n")
					e.await(isOwn)
					time.Sleep(60 * time.Millisecond) // By now the search for callers has every core.
				}
				e.change(saved[:end] + "0" + saved[end:])
				e.await(isOwn, onLine)
			})
		}
	}
	b.Run("own-findings", func(b *testing.B) {
		timeEditor(b, uri, saved, func(e *editor) {
			e.change(saved + "\n")
			e.await(isOwn)
		})
	})
	b.Run("literal-edit", editing(literal, false))
	b.Run("literal-edit-during-a-search", editing(literal, true))
	b.Run("edit-that-depends-on-callers", editing(fromCaller, false))
	// The key that starts a completion starts a check too.
	b.Run("completion", func(b *testing.B) {
		typed := saved + "resource \"aws_instance\" \"new\" {\n  root_block_device {}\n  lifecycle {\n" +
			"    ignore_changes = [\n"
		timeEditor(b, uri, saved, func(e *editor) {
			e.change(typed + "\n  }\n}\n")
			var list json.RawMessage
			must(b, e.conn.Call(b.Context(), "textDocument/completion", message{Document: e.at,
				Position: map[string]int{"line": strings.Count(typed, "\n"), "character": 0}}, &list))
			if !strings.Contains(string(list), "root_block_device[0].volume_size") {
				b.Fatalf("completion missed a path, so its time means nothing: %s", list)
			}
		})
	})
}

// These queries find a mark among some diagnostics.
const (
	isOwn        = `#(code=="no-effect")`
	isFromCaller = `#(code=="inexact-chart-version")`
	isEdit       = `#(code=="edit-is-ignored")`
)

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
	published chan gjson.Result
	lastKey   time.Time
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	e.published <- gjson.ParseBytes(*request.Params)
}

func (e *editor) change(text string) {
	e.at.Version++
	e.lastKey = time.Now()
	must(e.B, e.conn.Notify(e.Context(), "textDocument/didChange",
		message{Document: e.at, Changes: []document{{Text: text}}}))
}

// await returns the first diagnostics on the last change that match every query.
func (e *editor) await(queries ...string) gjson.Result {
	for {
		select {
		case next := <-e.published:
			marks := next.Get("diagnostics")
			lacks := func(query string) bool { return !marks.Get(query).Exists() }
			if int(next.Get("version").Int()) == e.at.Version && !slices.ContainsFunc(queries, lacks) {
				return marks
			}
		case <-time.After(time.Minute):
			e.Fatalf("no answer has %s, so the time means nothing", queries)
		}
	}
}

// timeEditor reports the median time from a step's last key to its end. Each step starts from the saved text, opened
// anew and checked in full, so that no mark is left to pass for the next one.
func timeEditor(b *testing.B, uri, saved string, step func(*editor)) {
	b.Setenv("TFIGNORE_CACHE_DIR", b.TempDir())
	server := exec.Command("tfignore", "lsp")
	in, err := server.StdinPipe()
	must(b, err)
	out, err := server.StdoutPipe()
	must(b, err)
	must(b, server.Start())
	e := &editor{B: b, at: document{URI: uri}, published: make(chan gjson.Result, 16)}
	e.conn = jsonrpc2.NewConn(b.Context(), jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}, jsonrpc2.VSCodeObjectCodec{}), e)
	must(b, e.conn.Call(b.Context(), "initialize", struct{}{}, nil))
	var steps command
	for b.Loop() {
		must(b, e.conn.Notify(b.Context(), "textDocument/didClose", message{Document: e.at}))
		e.at.Version++
		must(b, e.conn.Notify(b.Context(), "textDocument/didOpen",
			message{Document: document{uri, e.at.Version, saved}}))
		if e.await(isFromCaller).Get(isEdit).Exists() {
			b.Fatal("the saved text has a swallowed edit, so the time means nothing")
		}
		step(e)
		steps.times = append(steps.times, time.Since(e.lastKey))
	}
	must(b, e.conn.Close())
	must(b, server.Wait())
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(steps.milliseconds(), "ms")
}
