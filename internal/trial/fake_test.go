//go:build unix

package trial

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

const scriptStart = `#!/bin/sh
PATH=$PATH:/usr/bin:/bin
case $1 in -chdir=*) cd "${1#-chdir=}" && shift ;; esac
`

// tree writes a txtar archive to a new directory, and enters it. Its bin/ holds
// shell scripts that come first on the PATH. No temporary file may be left at the end.
func tree(t *testing.T, archive string) string {
	t.Helper()
	dir, err := resolve(t.TempDir())
	check(t, err)
	for _, file := range txtar.Parse([]byte(archive)).Files {
		path := filepath.Join(dir, file.Name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if strings.HasPrefix(file.Name, "bin/") {
			check(t, os.WriteFile(path, []byte(scriptStart+string(file.Data)), 0o700))
		} else {
			check(t, os.WriteFile(path, file.Data, 0o600))
		}
	}
	temp := t.TempDir()
	t.Chdir(dir)
	for name, value := range map[string]string{
		"PATH": filepath.Join(dir, "bin"), "TMPDIR": temp, "TREE": dir, "TFIGNORE_BINARY": "", "TF_WORKSPACE": "",
		"TF_CLI_ARGS": "", "TF_CLI_ARGS_plan": "", "TF_DATA_DIR": "", "TF_FORCE_LOCAL_BACKEND": "",
		"TF_ENCRYPTION": "",
	} {
		t.Setenv(name, value)
	}
	t.Cleanup(func() {
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("temporary files are left: %v", left)
		}
	})
	return dir
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q: %v", part, err)
		}
	}
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the error shows a value: %v", err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}
