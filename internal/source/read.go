// Package source reads Terraform's text files within stated limits, and parses
// only the top-level blocks that a caller asks for.
package source

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// MaxBytes is the size limit for source, variable, lock and policy files.
const MaxBytes = 10 << 20

const byteOrderMark = "\xef\xbb\xbf"

// ReadArgument is Read for a file named in a flag or an argument, which may
// well be a pipe such as <(terraform show -json plan.out).
func ReadArgument(name string, limit int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, FileError(name, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, FileError(name, err)
	}
	return read(name, file, info.Size(), limit)
}

// ReadStream is Read for standard input.
func ReadStream(name string, stream io.Reader, limit int64) ([]byte, error) {
	return read(name, stream, 0, limit)
}

func read(name string, stream io.Reader, size, limit int64) ([]byte, error) {
	var text []byte
	var err error
	switch {
	case size > limit:
		return nil, tooLarge(name, limit)
	case size == 0:
		text, err = io.ReadAll(io.LimitReader(stream, limit+1))
	default:
		text = make([]byte, size)
		_, err = io.ReadFull(stream, text)
	}
	switch {
	case err != nil:
		return nil, FileError(name, err)
	case int64(len(text)) > limit:
		return nil, tooLarge(name, limit)
	}
	return text, checkEncoding(name, text)
}

func tooLarge(name string, limit int64) error {
	return &Error{File: name,
		Text: fmt.Sprintf("larger than the limit of %d MiB; split it, or leave it out", limit>>20)}
}

// checkEncoding rejects text in which a search for a word would silently find
// nothing. Terraform cannot read such files either.
func checkEncoding(name string, text []byte) error {
	head := text[:min(len(text), 2)]
	if string(head) == "\xff\xfe" || string(head) == "\xfe\xff" || bytes.IndexByte(head, 0) >= 0 {
		return &Error{File: name, Line: 1, Column: 1,
			Text: "this file is UTF-16, and it must be UTF-8; save it again as UTF-8"}
	}
	return nil
}

// TrimBOM drops the byte order mark that Windows tools put before UTF-8.
func TrimBOM(text []byte) []byte {
	return bytes.TrimPrefix(text, []byte(byteOrderMark))
}
