// Package lsp is the language server. It answers from what check and add do, on the disk with the editor's unsaved
// texts laid over it, and reads all of that afresh each time.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

// server takes messages one at a time, and works out each answer beside that, from a copy of its state.
type server struct {
	mutex sync.Mutex
	state
	conn                      *jsonrpc2.Conn
	isInitialized, isShutDown bool
	exitErr                   error
	running                   map[jsonrpc2.ID]context.CancelCauseFunc
	stopChecks                context.CancelFunc
	// Each step of a check has a turn of its own, so that it does not wait for a later one to wind down. That can take
	// long, since a filter that git has started outlives it.
	glancing, comparing, searching turn
	// delay is that of the next thorough check. There is none once the last has finished.
	delay   time.Duration
	carried map[string]carried // by URI
	// elsewhere holds the files that had findings in the last thorough check, and were not open.
	elsewhere []marked
	work      sync.WaitGroup
}

// Serve answers an editor until it leaves, or until ctx ends.
func Serve(ctx context.Context, in io.ReadCloser, out io.Writer, catalog func() (*schema.Catalog, error)) error {
	s := &server{state: state{catalog: catalog, disk: files.Disk(), open: map[string]*document{}},
		stopChecks: func() {}, running: map[jsonrpc2.ID]context.CancelCauseFunc{},
		glancing: make(turn, 1), comparing: make(turn, 1), searching: make(turn, 1), carried: map[string]carried{}}
	s.mutex.Lock()
	s.conn = jsonrpc2.NewConn(ctx, newStream(in, out), s)
	s.mutex.Unlock()
	<-s.conn.DisconnectNotify()
	s.mutex.Lock()
	s.isShutDown = true
	err := s.exitErr
	s.mutex.Unlock()
	ended := make(chan struct{})
	go func() { s.work.Wait(); close(ended) }()
	select {
	case <-ended:
	case <-time.After(time.Second): // Git has been ended by now, but a filter that it started may never be.
	}
	return err
}

// Handle takes one message.
func (s *server) Handle(ctx context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var p params
	var malformed error
	if request.Params != nil {
		malformed = json.Unmarshal(*request.Params, &p)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var refusal *jsonrpc2.Error
	switch {
	case request.Method == "exit":
		if !s.isShutDown {
			s.exitErr = outcome.Refuse("the editor sent exit before shutdown", "")
		}
		_ = s.conn.Close() // nothing more is read or written
	case malformed != nil:
		refusal = &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: malformed.Error()}
	case s.isShutDown:
		refusal = &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server is shut down"}
	case !s.isInitialized && request.Method != "initialize":
		refusal = errNotInitialized
	case request.Notif:
		s.take(ctx, request.Method, p)
	default:
		refusal = s.answer(ctx, request, p)
	}
	if refusal != nil && !request.Notif {
		_ = s.conn.ReplyWithError(ctx, request.ID, refusal) // a failed write means that the editor has left
	}
}

func (s *server) answer(ctx context.Context, request *jsonrpc2.Request, p params) *jsonrpc2.Error {
	switch request.Method {
	case "initialize":
		s.isInitialized, s.editor = true, p.Capabilities
		if s.folders = p.WorkspaceFolders; len(s.folders) == 0 {
			s.folders = []folder{{p.RootURI}}
		}
		_ = s.conn.Reply(ctx, request.ID, json.RawMessage(capabilities))
	case "shutdown":
		s.isShutDown = true
		s.stopChecks()
		_ = s.conn.Reply(ctx, request.ID, nil)
	case "textDocument/completion":
		start(ctx, s, request.ID, p, state.complete)
	case "textDocument/hover":
		start(ctx, s, request.ID, p, state.hover)
	case "textDocument/codeAction":
		start(ctx, s, request.ID, p, state.actions)
	default:
		return &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "there is no method " + request.Method}
	}
	return nil
}

// start answers a request about a file of code. The answer is null for any other file.
func start[Result any](ctx context.Context, s *server, id jsonrpc2.ID, p params,
	find func(state, context.Context, *document, params) (Result, error),
) {
	ctx, cancel := context.WithCancelCause(ctx)
	s.running[id] = cancel
	now := s.snapshot()
	s.work.Go(func() {
		defer cancel(nil)
		var result Result
		err := survive(func() (err error) {
			if d := now.open[p.TextDocument.URI]; d != nil && d.isEditable() {
				result, err = find(now, ctx, d, p)
			}
			return err
		})
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.running, id)
		switch stopped := (*jsonrpc2.Error)(nil); {
		case errors.As(context.Cause(ctx), &stopped):
			_ = s.conn.ReplyWithError(ctx, id, stopped)
		case err != nil:
			_ = s.conn.ReplyWithError(ctx, id, &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: err.Error()})
		default:
			_ = s.conn.Reply(ctx, id, result)
		}
	})
}

// survive keeps a fault in one answer from ending the server.
func survive(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			cause, _, _ := strings.Cut(fmt.Sprint(fault), "\n") // A stack may follow.
			err = errors.New("a fault in tfignore: " + cause)
		}
	}()
	return work()
}

func (s *server) snapshot() state {
	now := s.state
	now.open = maps.Clone(s.open)
	return now
}

// take acts on a notification.
func (s *server) take(ctx context.Context, method string, p params) {
	uri := p.TextDocument.URI
	known := s.open[uri]
	switch {
	case method == "$/cancelRequest" && s.running[p.ID] != nil:
		s.running[p.ID](errCancelled)
		return
	case method == "textDocument/didOpen" && pathOf(uri) != "":
		s.open[uri] = newDocument(uri, &p.TextDocument.Version, []byte(p.TextDocument.Text))
	case method == "textDocument/didChange" && known != nil:
		s.open[uri] = known.changed(p.TextDocument.Version, p.ContentChanges)
	case method == "textDocument/didSave" && known != nil:
		s.open[uri] = newDocument(uri, known.version, known.text) // its directory may be new
	case method == "textDocument/didClose" && known != nil:
		delete(s.open, uri)
		delete(s.carried, uri)
		s.publish(ctx, marked{document: known})
	case method == "workspace/didChangeWorkspaceFolders":
		s.folders = slices.DeleteFunc(slices.Concat(s.folders, p.Event.Added), func(f folder) bool {
			return slices.Contains(p.Event.Removed, f)
		})
	case method != "workspace/didChangeWatchedFiles":
		return
	}
	if known != nil && method != "textDocument/didSave" {
		for _, cancel := range s.running {
			cancel(errOutOfDate)
		}
	}
	s.stopChecks()
	ctx, s.stopChecks = context.WithCancel(ctx)
	now, delay := s.snapshot(), s.delay
	s.delay = pause
	s.work.Go(func() { s.check(ctx, now, now.open[uri], delay) })
}
