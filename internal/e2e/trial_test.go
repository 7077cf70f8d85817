//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfignore/tfignore/internal/trial"
)

// trialTree writes a txtar archive to a new directory. In it, $TREE stands for
// that directory, and a file named "a -> b" is a link.
func trialTree(t *testing.T, archive string) string {
	t.Helper()
	tools := useTools(t)
	// The set has a terraform of its own, which must not hide the one that useTools chose.
	bin := t.TempDir()
	noError(t, os.Symlink(filepath.Join(tools, "terragrunt", "bin", "terragrunt"), filepath.Join(bin, "terragrunt")))
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("TG_NO_AUTO_PROVIDER_CACHE_DIR", "true")
	dir, err := filepath.EvalSymlinks(t.TempDir())
	noError(t, err)
	for _, file := range txtar.Parse([]byte(strings.ReplaceAll(archive, "$TREE", dir))).Files {
		name, target, isLink := strings.Cut(file.Name, " -> ")
		noError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		if isLink {
			noError(t, os.Symlink(target, filepath.Join(dir, name)))
		} else if path := writeFile(t, dir, name, string(file.Data)); strings.HasPrefix(name, "bin/") {
			noError(t, os.Chmod(path, 0o700))
		}
	}
	return dir
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(wholeText(err))
	}
}

// staysUntouched fails the test if, at its end, anything in dir has been written or a temporary file is left.
func staysUntouched(t *testing.T, dir string) (temp string) {
	t.Helper()
	// The path of t.TempDir can be too long for a provider's socket.
	temp, err := os.MkdirTemp("", "e2e")
	noError(t, err)
	t.Setenv("TMPDIR", temp)
	before := fingerprints(t, dir)
	t.Cleanup(func() {
		if diff := cmp.Diff(before, fingerprints(t, dir)); diff != "" {
			t.Errorf("the tree changed:\n%s", diff)
		}
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("temporary files are left: %v", left)
		}
		noError(t, os.RemoveAll(temp))
	})
	return temp
}

func fingerprints(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	noError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		noError(t, err)
		info, err := entry.Info()
		noError(t, err)
		text, _ := os.ReadFile(path) // a directory has none
		found[path] = fmt.Sprintf("%v %v %x", info.Mode(), info.ModTime(), sha256.Sum256(text))
		return nil
	}))
	return found
}

const unitWithDependencies = `
-- modules/app/main.tf --
variable "v" {}
resource "terraform_data" "app" { input = var.v }
module "lib" { source = "../lib" }
-- modules/lib/main.tf --
resource "terraform_data" "lib" { input = "old" }
-- live/base/terragrunt.hcl --
-- live/base/main.tf --
output "o" { value = "real" }
-- live/middle/terragrunt.hcl --
dependency "base" { config_path = "../base" }
inputs = { v = dependency.base.outputs.o }
-- live/middle/main.tf --
variable "v" {}
output "o" { value = var.v }
-- live/root.hcl --
generate "note" {
  path      = "note.tf"
  if_exists = "overwrite"
  contents  = "# ${path_relative_to_include()}"
}
-- live/app/terragrunt.hcl --
include "root" { path = find_in_parent_folders("root.hcl") }
locals { noise = run_cmd("echo", "noise") }
terraform { source = "${get_terragrunt_dir()}/../../modules//app" }
dependency "middle" {
  config_path  = "../middle"
  mock_outputs = { o = "mock" }
}
inputs = { v = dependency.middle.outputs.o }
`

func applyUnits(t *testing.T, dir string, units ...string) {
	t.Helper()
	for _, unit := range units {
		mustRun(t, filepath.Join(dir, unit), "terragrunt", "run", "--", "apply", "-auto-approve")
	}
}

func TestTrialRendersAndPullsInAUnit(t *testing.T) {
	dir := trialTree(t, unitWithDependencies)
	app := filepath.Join(dir, "live/app")
	applyUnits(t, dir, "live/base", "live/middle")
	_, err := trial.Pull(t.Context(), app, "", t.TempDir())
	if err == nil || !strings.Contains(err.Error(), "terragrunt init") {
		t.Errorf("before init, got %v", err)
	}
	applyUnits(t, dir, "live/app")
	staysUntouched(t, dir)

	address, err := trial.SourceOf(t.Context(), app)
	if want := app + "/../../modules//app"; err != nil || address != want {
		t.Errorf("got %s and %v, want %s", address, err, want)
	}
	if out := mustRun(t, app, "tfignore", "schema", "pull"); !strings.Contains(out, "terraform.io/builtin/terraform") {
		t.Errorf("schema pull printed %q", out)
	}
}
