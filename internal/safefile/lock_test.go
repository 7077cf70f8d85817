//go:build unix

package safefile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func lockedDirectory(t *testing.T) (dir string, unlock func()) {
	t.Helper()
	dir = t.TempDir()
	unlock, err := new(Writer).lock(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(unlock)
	return dir, unlock
}

func create(ctx context.Context, w *Writer, dir string) error {
	_, err := w.Replace(ctx, filepath.Join(dir, "main.tf"), nil, []byte("new"))
	return err
}

func TestASlowLockIsAnnouncedAndThenTaken(t *testing.T) {
	dir, unlock := lockedDirectory(t)
	var announced string
	w := &Writer{OnWait: func(dir string) {
		announced = dir
		unlock()
	}}
	if err := create(t.Context(), w, dir); err != nil || announced != dir || w.waited < quietWait {
		t.Errorf("got %v after announcing %q and counting %v", err, announced, w.waited)
	}
}

func TestTheWaitForLocksEndsOnceForAllFiles(t *testing.T) {
	first, _ := lockedDirectory(t)
	second, _ := lockedDirectory(t)
	w := &Writer{waited: MaxWait - time.Millisecond, OnWait: func(string) { t.Error("it waited again") }}
	for _, dir := range []string{first, second} {
		if err := create(t.Context(), w, dir); !errors.Is(err, ErrLocked) {
			t.Errorf("got %v, want %v", err, ErrLocked)
		}
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			t.Errorf("%s was written without the lock", entries[0].Name())
		}
	}
	if err := create(t.Context(), w, t.TempDir()); err != nil {
		t.Errorf("a free directory was not written: %v", err)
	}
}

func TestAnInterruptEndsTheWait(t *testing.T) {
	dir, unlock := lockedDirectory(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := create(ctx, &Writer{}, dir); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	unlock()
	if err := create(t.Context(), &Writer{}, dir); err != nil {
		t.Error(err)
	}
}
