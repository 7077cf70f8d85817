//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestInstalling runs the scripts in fixtures/e2e/install against $REPO, a git
// repository that holds the working tree.
func TestInstalling(t *testing.T) {
	tools := useTools(t)
	repository := t.TempDir()
	files := mustRun(t, "../..", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	mustRun(t, repository, "git", "init", "--quiet")
	add := command("../..", "git", "--git-dir", filepath.Join(repository, ".git"), "--work-tree", ".", "update-index",
		"--add", "--remove", "-z", "--stdin")
	add.Stdin = strings.NewReader(files)
	if output, err := add.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	mustRun(t, repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet",
		"--message", "test")
	revision := strings.TrimSpace(mustRun(t, repository, "git", "rev-parse", "HEAD"))
	caches := strings.Fields(mustRun(t, ".", "go", "env", "GOMODCACHE", "GOCACHE"))
	testscript.Run(t, testscript.Params{
		Dir:                 "../../fixtures/e2e/install",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(env.Vars, "REPO=file://"+repository, "REVISION="+revision, "TOOLS="+tools, "HOME="+home,
				"GOMODCACHE="+caches[0], "GOCACHE="+caches[1], "GOPROXY=off", "GOTOOLCHAIN=local",
				// With a release's settings, every clone and every way to install shares one build.
				"GOFLAGS=-buildvcs=false -trimpath", "CGO_ENABLED=0")
			return os.Mkdir(home, 0o700)
		},
	})
}
