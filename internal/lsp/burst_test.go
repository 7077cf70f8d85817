//go:build unix

package lsp

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tfignore/tfignore/schema"
)

// Each run asks for the catalog once. Here that fails, so a quick check is one run, and a thorough check another.
// The clock is not the real one.
func TestABurstOfKeysPilesUpNoWork(t *testing.T) {
	const keys = 20
	for title, c := range map[string]struct {
		// The slow run takes no notice of a key, and lasts for some time.
		slow             int32
		lasts, keyToKey  time.Duration
		runsAfterTheSlow int32
	}{
		"only the last glance follows a slow one": {1, time.Hour, 2 * pause, 2},
		"only the last search follows a slow one": {2, time.Hour, 2 * pause, keys + 1},
		"a search that is cut short waits":        {2, pause * 3 / 4, pause / 2, keys + 1},
	} {
		t.Run(title, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var runs atomic.Int32
				e := connect(t, func() (*schema.Catalog, error) {
					switch run := runs.Add(1); {
					case run == c.slow:
						time.Sleep(c.lasts)
					case run > c.slow:
						time.Sleep(pause / 3)
					}
					return nil, errors.New("no catalog")
				})
				e.initialize()
				for key := range 1 + keys {
					e.show("main.tf", fmt.Sprint("# ", key))
					time.Sleep(c.keyToKey)
				}
				e.expect(e.settled("main.tf"), "not checked: no catalog")
				if got := runs.Load() - c.slow; got != c.runsAfterTheSlow {
					t.Errorf("want %d more runs, got %d", c.runsAfterTheSlow, got)
				}
				before := time.Now()
				e.show("main.tf", "# a key by itself")
				if e.settled("main.tf"); time.Since(before) >= pause {
					t.Error("the search waits though the burst is over")
				}
			})
		})
	}
}

func TestOwnFindingsWaitForNoGitWhichEndsWithItsCheck(t *testing.T) {
	e := connect(t, func() (*schema.Catalog, error) { return embedded, nil })
	e.save("main.tf", service("2"))
	e.commit()
	// This git answers nothing, and holds a pipe open for as long as it lives.
	bin := t.TempDir()
	e.must(os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\nexec sleep 600 3>\"$0.lives\"\n"), 0o755))
	e.must(syscall.Mkfifo(filepath.Join(bin, "git.lives"), 0o600))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	e.initialize()
	e.show("main.tf", service("3"))
	e.expect(e.diagnostics("main.tf"), "no-effect tags.a")
	lives, err := os.Open(filepath.Join(bin, "git.lives"))
	e.must(err)
	e.notify("textDocument/didClose", `{"textDocument": {"uri": %q}}`, e.uri("main.tf"))
	_, err = io.ReadAll(lives)
	e.must(errors.Join(err, lives.Close()))
}

func TestAFilterThatOutlivesGitHoldsUpNeitherOwnFindingsNorTheEnd(t *testing.T) {
	e := connect(t, func() (*schema.Catalog, error) { return embedded, nil })
	e.save("main.tf", service("2"))
	e.commit()
	// This filter ends only when the test closes its pipe.
	pipe := filepath.Join(t.TempDir(), "pipe")
	e.must(syscall.Mkfifo(pipe, 0o600))
	e.save(".git/info/attributes", "*.tf filter=stuck\n")
	e.must(exec.Command("git", "-C", e.dir, "config", "filter.stuck.clean", "cat '"+pipe+"'").Run())
	e.save("main.tf", service("3"))
	e.initialize()
	e.show("main.tf", service("3"))
	filter, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	e.must(err)
	defer func() { e.must(filter.Close()) }()
	e.show("main.tf", service("4"))
	e.expect(e.diagnostics("main.tf"), "no-effect tags.a")
	e.must(e.in.Close())
	e.must(<-e.ended)
}
