package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// Error is a fault in an input file. Line is 0 when it concerns the whole file.
type Error struct {
	File         string
	Line, Column int
	Text         string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Text
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Text)
}

// LimitError is an Error in input that Terraform may well accept.
type LimitError struct{ error }

func (e LimitError) Unwrap() error { return e.error }

// LimitAt is ErrorAt for a LimitError.
func LimitAt(at hcl.Range, text string) error { return LimitError{ErrorAt(at, text)} }

// ErrorAt describes a fault at a place in a file.
func ErrorAt(at hcl.Range, text string) error {
	return &Error{at.Filename, at.Start.Line, at.Start.Column, text}
}

// FileAndLine spells where a range starts, for a message.
func FileAndLine(at hcl.Range) string { return fmt.Sprintf("%s:%d", at.Filename, at.Start.Line) }

// FileError names the file once, in place of the system call that failed on it.
func FileError(name string, err error) error {
	return &Error{File: name, Text: Cause(err).Error()}
}

// Cause strips the operation and the paths from a file system error.
func Cause(err error) error {
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	switch {
	case errors.As(err, &pathErr):
		return pathErr.Err
	case errors.As(err, &linkErr):
		return linkErr.Err
	}
	return err
}

// firstError returns the first error in diags, or nil. Later ones are mostly
// its consequences.
func firstError(name string, diags hcl.Diagnostics) error {
	for _, diag := range diags {
		if diag.Severity != hcl.DiagError {
			continue
		}
		detail, _, _ := strings.Cut(diag.Detail, "\n")
		at := hcl.Range{Filename: name}
		if diag.Subject != nil {
			at = *diag.Subject
		}
		return ErrorAt(at, "does not parse: "+strings.TrimSuffix(diag.Summary+": "+detail, ": "))
	}
	return nil
}
