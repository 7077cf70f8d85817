package git

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/tfignore/tfignore/internal/source"
)

// objectReader asks one git process for every object, since starting one costs more than a check.
type objectReader struct {
	mutex   sync.Mutex
	ask     io.WriteCloser
	answers *bufio.Reader
	stderr  bytes.Buffer
	err     error
	wait    func() error
}

func startReader(in checkout) (_ *objectReader, err error) {
	command := in.command("cat-file", "--batch")
	r := &objectReader{wait: sync.OnceValue(command.Wait)}
	command.Stderr = &r.stderr
	if r.ask, err = command.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	r.answers = bufio.NewReaderSize(answers, 64<<10)
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("--since needs git, which cannot be run: %w; install it, or put it on the PATH",
			source.Cause(err))
	}
	return r, nil
}

// read returns no id for an object that the repository lacks.
func (r *objectReader) read(name string) (id string, data []byte, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.err != nil {
		return "", nil, r.err
	}
	if id, data, err = r.exchange(name); err != nil {
		_, _ = r.ask.Close(), r.wait() // what git printed says more than either
		said, _, _ := strings.Cut(r.stderr.String(), "\n")
		r.err = errors.New("git cannot read the earlier revision: " + cmp.Or(said, err.Error()))
	}
	return id, data, r.err
}

func (r *objectReader) exchange(name string) (id string, data []byte, err error) {
	if _, err := io.WriteString(r.ask, name+"\n"); err != nil {
		return "", nil, err
	}
	header, err := r.answers.ReadString('\n')
	if err != nil {
		return "", nil, err
	}
	words := strings.Fields(header)
	size, err := strconv.Atoi(words[len(words)-1])
	switch {
	case err != nil && strings.Contains(name, "^{"):
		return "", nil, nil
	case err != nil:
		return "", nil, errors.New("the object " + name + " is missing")
	}
	// One byte past the limit is enough for the reader of the file to refuse it.
	data = make([]byte, min(size, source.MaxBytes+1))
	if _, err = io.ReadFull(r.answers, data); err == nil {
		_, err = r.answers.Discard(size - len(data) + 1)
	}
	return words[0], data, err
}

func (r *objectReader) failure() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.err
}

// fail records a failure of another git process, so that the run ends with it.
func (r *objectReader) fail(err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.err = cmp.Or(r.err, err)
}

// close leaves it to another goroutine to wait for the process, which a server must not leave behind.
func (r *objectReader) close() {
	_ = r.ask.Close() // the process ends when its input does
	go func() { _ = r.wait() }()
}
