//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/trial"
)

const (
	ignoresInput = "lifecycle { ignore_changes = [input] }"
	twoCallers   = `
-- root/prod.tfbackend --
path = "prod"
-- root/main.tf --
terraform {
  backend "consul" {
    address = "$CONSUL"
    lock    = false
  }
}
variable "v" { default = "new" }
module "m" {
  source   = "./m"
  for_each = toset(["a", "b"])
  v        = var.v
}
-- root/m/main.tf --
variable "v" {}
resource "terraform_data" "it" {
  input = "${var.v} ${abspath(path.module)}"
  ` + ignoresInput + `
}
`
)

// withoutEntry takes the entry out of a file.
func withoutEntry(t *testing.T, path string) map[string][]byte {
	t.Helper()
	text, err := os.ReadFile(path)
	noError(t, err)
	return map[string][]byte{path: []byte(strings.Replace(string(text), ignoresInput, "", 1))}
}

func TestTrialSavesAPlanThatTheUserApplies(t *testing.T) {
	for _, c := range []struct{ name, cli, run, unit string }{
		{"tofu", "tofu", "tofu", ""},
		{"terraform", "terraform", "terraform", ""},
		{"terragrunt", "tofu", "terragrunt run --", "-- root/terragrunt.hcl --\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tree := trialTree(t, strings.ReplaceAll(twoCallers, "$CONSUL", mockConsul(t))+c.unit)
			dir, file := filepath.Join(tree, "root"), filepath.Join(t.TempDir(), "saved")
			run := func(command string) string { return mustRun(t, dir, "sh", "-c", c.run+" "+command) }
			run("init -backend-config=prod.tfbackend")
			run("workspace new prod")
			run("apply -auto-approve -var v=old")
			run("workspace select default")
			environment := &env.Environment{Dir: dir, Workspace: "prod"}
			if c.unit == "" {
				run("init -reconfigure -backend-config=path=dev")
				environment.BackendConfig = []string{"prod.tfbackend"}
			}
			noError(t, os.WriteFile(file, nil, 0o644))

			t.Run("trial", func(t *testing.T) {
				staysUntouched(t, tree)
				root, err := trial.Open(t.Context(), environment, trial.Options{Binary: c.cli})
				noError(t, err)
				defer func() { noError(t, root.Close()) }()
				wantChanges(t, root, nil, "")
				changed := withoutEntry(t, filepath.Join(dir, "m/main.tf"))
				plan, err := root.PlanToApply(t.Context(), changed, []string{`module.m["a"].terraform_data.it`})
				noError(t, err)
				noError(t, plan.Save(file))
			})
			if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("the plan's file is %v, %v", info, err)
			}

			t.Setenv("TF_WORKSPACE", "prod")
			run("apply " + file)
			if c.unit == "" {
				t.Setenv("TF_WORKSPACE", "")
				run("init -reconfigure -backend-config=prod.tfbackend")
				t.Setenv("TF_WORKSPACE", "prod")
			}
			state := run("state pull")
			if !strings.Contains(state, `"new `+dir) || !strings.Contains(state, `"old `+dir) {
				t.Errorf("just one caller should have the new value:\n%s", state)
			}
			run("plan -detailed-exitcode")
		})
	}
}

func TestTrialSavesNoPlanThatNeedsItsArchive(t *testing.T) {
	dir := trialTree(t, `
-- app.py --
-- main.tf --
data "archive_file" "a" {
  type        = "zip"
  source_file = "app.py"
  output_path = "a.zip"
}
resource "terraform_data" "a" {
  input = data.archive_file.a.output_sha
  `+ignoresInput+`
}
`)
	mustRun(t, dir, "sh", "-c", "tofu init && tofu apply -auto-approve && echo new > app.py")
	staysUntouched(t, dir)
	changed := withoutEntry(t, filepath.Join(dir, "main.tf"))
	plan, err := openRoot(t, dir, "").PlanToApply(t.Context(), changed, []string{"terraform_data.a"})
	noError(t, err)
	err = plan.Save(filepath.Join(dir, "saved"))
	if err == nil || !slices.Equal(plan.Unsure, []string{"terraform_data.a"}) {
		t.Errorf("got %q and %v, want a refusal", plan.Unsure, err)
	}
}
