//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tfignore/tfignore/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tfignore": func() { os.Exit(cli.Main()) }})
}

// useTools puts the installed tools on the PATH, and keeps every provider offline.
func useTools(t testing.TB) (dir string) {
	t.Helper()
	dir = os.Getenv("TFIGNORE_TOOLS")
	if dir == "" {
		t.Fatal("TFIGNORE_TOOLS is not set; run scripts/e2e")
	}
	path := []string{os.Getenv("PATH")}
	for _, set := range []string{"moto", "nvim", "terragrunt", "tofu", "terraform", "cluster"} {
		path = append([]string{filepath.Join(dir, set, "bin")}, path...)
	}
	t.Setenv("PATH", strings.Join(path, string(filepath.ListSeparator)))
	t.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(dir, "cli.tfrc"))
	t.Setenv("TFIGNORE_CACHE_DIR", t.TempDir())
	t.Setenv("CHECKPOINT_DISABLE", "1")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("GOGC", "400") // the tools are short-lived, and would spend a third of their time on collecting garbage
	return dir
}

func command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	return cmd
}

func mustRun(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	cmd := command(dir, program, args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", program, args, err, stdout, &stderr)
	}
	return string(stdout)
}

func writeFile(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
