package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/tfignore/tfignore/internal/workspace"
)

// catchSignals returns a context that ends at an interrupt, so that the run can remove its private copies of the
// user's files, and say which files it wrote.
func catchSignals() (context.Context, context.CancelFunc) {
	caught := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // It is ignored under nohup.
		caught = append(caught, syscall.SIGHUP)
	}
	return signal.NotifyContext(context.Background(), caught...)
}

// untilInterrupted does not wait for work past the end of ctx. It is for work that may block, as on a terminal
// or a pipe.
func untilInterrupted[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, workspace.ErrInterrupted
	}
}
