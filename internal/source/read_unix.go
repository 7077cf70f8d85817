//go:build unix

package source

import (
	"io"
	"syscall"
)

// Read returns the contents of a UTF-8 file of at most limit bytes.
func Read(name string, limit int64) ([]byte, error) {
	// Without O_NONBLOCK, a pipe called x.tf would hang the run.
	fd, err := uninterrupted(func() (int, error) {
		return syscall.Open(name, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	})
	if err != nil {
		return nil, FileError(name, err)
	}
	defer func() { _ = syscall.Close(fd) }()
	var info syscall.Stat_t
	if _, err := uninterrupted(func() (int, error) { return 0, syscall.Fstat(fd, &info) }); err != nil {
		return nil, FileError(name, err)
	}
	return read(name, descriptor(fd), info.Size, limit)
}

// descriptor stands in for os.File, whose setting up costs more than reading a small file.
type descriptor int

func (d descriptor) Read(buffer []byte) (int, error) {
	n, err := uninterrupted(func() (int, error) { return syscall.Read(int(d), buffer) })
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err != syscall.EINTR { //nolint:errorlint // system calls do not wrap
			return n, err
		}
	}
}
