package planfile

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/tfignore/tfignore/internal/source"
)

// ReadFile returns the bytes of a file, or of stdin for "-", in whatever encoding they have.
func ReadFile(name string) ([]byte, error) {
	file := os.Stdin
	if name == "-" {
		name = Stdin
	} else {
		var err error
		if file, err = os.Open(name); err != nil {
			return nil, source.FileError(name, err)
		}
		defer func() { _ = file.Close() }()
	}
	tooLarge := &source.Error{File: name,
		Text: fmt.Sprintf("larger than the limit of %d MiB; plan a part at a time with -target", MaxBytes>>20)}
	info, err := file.Stat()
	if err != nil {
		return nil, source.FileError(name, err)
	}
	if info.Size() > MaxBytes {
		return nil, tooLarge
	}
	text := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := text.ReadFrom(io.LimitReader(file, MaxBytes+1)); err != nil {
		return nil, source.FileError(name, err)
	}
	if text.Len() > MaxBytes {
		return nil, tooLarge
	}
	return text.Bytes(), nil
}

// Stdin is what messages call a plan that comes from standard input.
const Stdin = "stdin"
