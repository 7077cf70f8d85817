package trial

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tfignore/tfignore/internal/walk"
)

const (
	tempPrefix = walk.TrialPrefix
	// lockedMark is made once its directory is locked, so a sweep cannot take one that is just being made.
	lockedMark = "locked"

	cleanerName = "tfignore-cleaner"
)

// A trial starts this program again under two other names. They are answered here, so that it holds for every
// program that imports the package, a test too.
func init() {
	switch strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") {
	case cleanerName:
		clean(os.Args[1], os.Stdin)
		os.Exit(0)
	case relayName:
		os.Exit(relay(filepath.Dir(os.Args[0]), os.Args[1:]))
	}
}

// privateDir is a temporary directory that only the user can enter. If this process is killed, a cleaner process
// ends its children and removes the directory. If that is killed too, the next run removes it.
type privateDir struct {
	path      string
	lock      *os.File
	cleaner   *exec.Cmd
	toCleaner io.WriteCloser
}

func makePrivateDir() (*privateDir, error) {
	sweep()
	path, err := os.MkdirTemp("", tempPrefix)
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary directory: %w", err)
	}
	d := &privateDir{}
	if err := d.guard(path); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot guard a temporary directory: %w", err), os.RemoveAll(path))
	}
	return d, nil
}

func (d *privateDir) guard(path string) (err error) {
	if d.path, err = resolve(path); err != nil {
		return err
	}
	if d.lock, err = os.Open(d.path); err != nil {
		return err
	}
	if tryLock(d.lock) {
		if err := os.WriteFile(d.join(lockedMark), nil, 0o600); err != nil {
			return err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	d.cleaner = &exec.Cmd{Path: self, Args: []string{cleanerName, d.path}}
	isolate(d.cleaner)
	if d.toCleaner, err = d.cleaner.StdinPipe(); err != nil {
		return err
	}
	return d.cleaner.Start()
}

func (d *privateDir) join(names ...string) string {
	return filepath.Join(d.path, filepath.Join(names...))
}

// watch tells the cleaner of a child. A cleaner that has gone is no reason to stop.
func (d *privateDir) watch(pid int) (ended func()) {
	_, _ = fmt.Fprintln(d.toCleaner, pid, true)
	return func() { _, _ = fmt.Fprintln(d.toCleaner, pid, false) }
}

func (d *privateDir) remove() error {
	_ = d.lock.Close() // Windows cannot remove an open directory.
	_ = d.toCleaner.Close()
	_ = d.cleaner.Wait()
	return os.RemoveAll(d.path) // The cleaner has done this, unless there is an error to report.
}

// clean is the cleaner's whole life. Its input ends when the process that started it does, however that ends.
func clean(dir string, children io.Reader) {
	running := map[int]bool{}
	for {
		var pid int
		var runs bool
		if _, err := fmt.Fscanln(children, &pid, &runs); err != nil {
			break
		}
		running[pid] = runs
	}
	for pid, runs := range running {
		if runs {
			_ = interruptGroup(pid)
			killGroup(pid)
		}
	}
	// A child may still write in the moment that it takes to die.
	if strings.HasPrefix(filepath.Base(dir), tempPrefix) && os.RemoveAll(dir) != nil {
		time.Sleep(100 * time.Millisecond)
		_ = os.RemoveAll(dir)
	}
}

// sweep removes the directories of runs that have ended. Those of other users cannot be entered.
func sweep() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		path := filepath.Join(os.TempDir(), entry.Name())
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), tempPrefix) || !exists(filepath.Join(path, lockedMark)) {
			continue
		}
		if dir, err := os.Open(path); err == nil {
			if tryLock(dir) {
				_ = os.RemoveAll(path)
			}
			_ = dir.Close()
		}
	}
}
