//go:build linux || darwin

package safefile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

// copyAttributes gives a new file the extended attributes of the file at path, and no others. On Linux, they hold
// the ACL, which the new file may have inherited from its directory.
func copyAttributes(file *os.File, path string) error {
	want, wantErr := attributesOf(path)
	have, haveErr := attributesOf(file.Name())
	if err := errors.Join(wantErr, haveErr); err != nil {
		return err
	}
	for name := range have {
		if _, isWanted := want[name]; !isWanted {
			if err := unix.Fremovexattr(int(file.Fd()), name); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	for name, value := range want {
		if own, isSet := have[name]; !isSet || !bytes.Equal(own, value) {
			if err := unix.Fsetxattr(int(file.Fd()), name, value, 0); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	if runtime.GOOS == "darwin" {
		return compareListedACLs(file.Name(), path)
	}
	return nil
}

// systemOwned holds the attributes that the system works out for each file, from its contents or its writer.
var systemOwned = map[string]bool{
	"security.ima": true, "security.evm": true, "com.apple.provenance": true, "com.apple.macl": true,
}

func attributesOf(path string) (map[string][]byte, error) {
	names, err := sized(func(into []byte) (int, error) { return unix.Listxattr(path, into) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	attributes := map[string][]byte{}
	for name := range strings.SplitSeq(string(names), "\x00") {
		if name != "" && err == nil && !systemOwned[name] {
			attributes[name], err = sized(func(into []byte) (int, error) { return unix.Getxattr(path, name, into) })
		}
	}
	return attributes, err
}

// sized makes a call that gives the size of its answer when it gets no buffer.
func sized(read func(into []byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	data := make([]byte, size)
	if size, err = read(data); err != nil {
		return nil, err
	}
	return data[:size], nil
}

// compareListedACLs fails unless two files have the same ACL. On macOS that is no attribute, and only C can call
// the functions that copy it. So ls lists it, below the file's own line.
func compareListedACLs(a, b string) error {
	var lists [2]string
	for i, path := range []string{a, b} {
		listed, err := exec.Command("/bin/ls", "-ledq", "--", path).Output()
		if err != nil {
			return err
		}
		_, lists[i], _ = strings.Cut(string(listed), "\n")
	}
	if lists[0] != lists[1] {
		return errors.New("a new file in its directory gets another ACL")
	}
	return nil
}
