package safefile

import (
	"context"
	"errors"
	"io/fs"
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

// lock waits for a directory's lock. It returns the context's error if that ends the wait.
func (w *Writer) lock(ctx context.Context, dir string) (unlock func(), err error) {
	lock := lockFor(dir)
	start, isSlow := time.Now(), false
	for {
		locked, err := lock.TryLock()
		wait := time.Since(start)
		switch {
		case errors.As(err, new(*fs.PathError)):
			return nil, err
		// Some network file systems have no locks. The comparison just before the rename and the exclusive
		// temporary file still hold there.
		case locked || err != nil:
			if isSlow {
				w.waited += wait
			}
			return func() { _ = lock.Close() }, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case w.waited+wait >= MaxWait:
			w.waited = MaxWait
			return nil, ErrLocked
		case wait >= quietWait && !isSlow:
			if isSlow = true; w.OnWait != nil {
				w.OnWait(dir)
			}
		}
		time.Sleep(2 * time.Millisecond)
	}
}
