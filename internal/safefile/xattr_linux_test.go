package safefile

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
)

// aclFor spells user::rw-, user:ID:rw-, group::---, mask::rw-, other::--- as the kernel stores it.
func aclFor(id uint32) []byte {
	type entry struct {
		Tag, Permissions uint16
		ID               uint32
	}
	const nobody = ^uint32(0)
	acl, _ := binary.Append([]byte{2, 0, 0, 0}, binary.LittleEndian,
		[]entry{{1, 6, nobody}, {2, 6, id}, {4, 0, nobody}, {16, 6, nobody}, {32, 0, nobody}})
	return acl
}

func fileWith(t *testing.T, attributes map[string][]byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "main.tf")
	if err := os.WriteFile(path, []byte("old"), 0o640); err != nil {
		t.Fatal(err)
	}
	for name, value := range attributes {
		set(t, path, name, value)
	}
	return path
}

func set(t *testing.T, path, name string, value []byte) {
	t.Helper()
	if err := unix.Setxattr(path, name, value, 0); errors.Is(err, errors.ErrUnsupported) {
		t.Skip("this file system cannot hold " + name)
	} else if err != nil {
		t.Fatal(err)
	}
}

func TestAWriteKeepsTheACLAndAttributesAndInheritsNone(t *testing.T) {
	for name, attributes := range map[string]map[string][]byte{
		"none":       {},
		"an ACL":     {"system.posix_acl_access": aclFor(1234)},
		"attributes": {"user.origin": []byte("a\x00b"), "user.empty": nil},
	} {
		t.Run(name, func(t *testing.T) {
			path := fileWith(t, attributes)
			set(t, filepath.Dir(path), "system.posix_acl_default", aclFor(4321))
			before, _ := os.Stat(path)
			if _, err := new(Writer).Replace(t.Context(), path, []byte("old"), []byte("new")); err != nil {
				t.Fatal(err)
			}
			got, err := attributesOf(path)
			delete(got, "security.selinux")
			if diff := cmp.Diff(attributes, got); diff != "" || err != nil {
				t.Errorf("the attributes have changed: %v %s", err, diff)
			}
			if after, _ := os.Stat(path); after.Mode() != before.Mode() || os.SameFile(before, after) {
				t.Errorf("want a new file with the mode %v, got %v", before.Mode(), after.Mode())
			}
		})
	}
}

func TestAnAttributeThatCannotBeCopiedStopsTheWrite(t *testing.T) {
	path := fileWith(t, map[string][]byte{"user.origin": []byte("x")})
	// The kernel allows no such attribute on a pipe.
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := unix.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(pipe, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	like, _ := os.Stat(path)
	if err := fill(file, nil, path, like); err == nil || !strings.Contains(err.Error(), "cannot be kept (user.origin") {
		t.Errorf("got %v", err)
	}
}
