package safefile

import (
	"context"
	"errors"
	"time"
)

// ErrLocked is for a directory whose lock did not come free in time.
var ErrLocked = errors.New("another program holds the lock on its directory; " +
	"run the command again when that has ended, and not under flock on the same directory")

const (
	// Another run holds a lock for one write, so a wait this short is no news.
	quietWait = time.Second
	// MaxWait is how long a Writer waits for locks in all.
	MaxWait = 25 * time.Second
)

// Writer replaces files one after another. Its zero value is ready for use.
type Writer struct {
	// OnWait, if set, is called when a directory's lock is slow to come free.
	OnWait func(dir string)

	waited time.Duration
}

// lock returns the context's error if that ends the wait.
func (w *Writer) lock(ctx context.Context, dir string) (unlock func(), err error) {
	if unlock, err = tryLock(dir); !errors.Is(err, ErrLocked) || w.waited >= MaxWait {
		return unlock, err
	}
	type result struct {
		unlock func()
		err    error
	}
	// The system call cannot be called off, so a lock that comes too late is given back.
	locked, abandoned := make(chan result), make(chan struct{})
	defer close(abandoned)
	go func() {
		unlock, err := awaitLock(dir)
		select {
		case locked <- result{unlock, err}:
		case <-abandoned:
			if err == nil {
				unlock()
			}
		}
	}()
	start, slow, tooSlow := time.Now(), time.After(quietWait), time.After(MaxWait-w.waited)
	for {
		select {
		case got := <-locked:
			if wait := time.Since(start); wait >= quietWait {
				w.waited += wait
			}
			return got.unlock, got.err
		case <-slow:
			if w.OnWait != nil {
				w.OnWait(dir)
			}
		case <-tooSlow:
			w.waited = MaxWait
			return nil, ErrLocked
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
