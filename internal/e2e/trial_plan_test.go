//go:build e2e

package e2e

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/trial"
	"github.com/tfignore/tfignore/schema"
)

func openRoot(t *testing.T, dir, binary string) *trial.Root {
	t.Helper()
	root, err := trial.Open(t.Context(), dir, binary)
	noError(t, err)
	t.Cleanup(func() { noError(t, root.Close()) })
	return root
}

// wantChanges plans, and compares the actions and names of the resources that would change.
func wantChanges(t *testing.T, root *trial.Root, changed map[string][]byte, want string, args ...string) {
	t.Helper()
	plan, err := root.Plan(t.Context(), changed, args)
	noError(t, err)
	var got []string
	for _, change := range gjson.GetBytes(plan, "resource_changes").Array() {
		if action := change.Get("change.actions.0").Str; action != "no-op" {
			got = append(got, action+" "+change.Get("name").Str)
		}
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("with %q the plan has %q, want %q", changed, got, want)
	}
}

func data(name, input string) string {
	return `resource "terraform_data" "` + name + `" { input = "` + input + `" }` + "\n"
}

func edited(path, name string) map[string][]byte {
	return map[string][]byte{path: []byte(data(name, "new"))}
}

func TestTrialChangesTakeEffectEverywhere(t *testing.T) {
	archive := `
-- root/main.tf --
variable "secret" {
  validation {
    condition     = var.secret != "hunter2"
    error_message = "It is ${var.secret}."
  }
}
module "local" { source = "../modules/local" }
module "git" { source = "git::file://$TREE/repository" }
module "absolute" { source = "$TREE/modules/absolute" }
module "linked" { source = "./linked" }
-- vars/a.tfvars --
secret = "a"
-- root/relative.tf -> ../shared/relative.txt --
-- root/far.tf -> $TREE/shared/far.tf --
-- root/linked -> $TREE/modules/linked --
`
	files := map[string]string{
		"root/own.tf": "own", "modules/local/main.tf": "local", "repository/main.tf": "git", "shared/far.tf": "far",
		"modules/absolute/main.tf": "absolute", "modules/linked/main.tf": "linked", "shared/relative.txt": "relative",
	}
	for path, name := range files {
		archive += "-- " + path + " --\n" + data(name, "old")
	}
	for cli, dataDir := range map[string]string{"tofu": "root/.terraform", "terraform": "data"} {
		t.Run(cli, func(t *testing.T) {
			const vars = "-var-file=../vars/a.tfvars"
			dir := trialTree(t, archive)
			in := func(path string) string { return filepath.Join(dir, path) }
			if dataDir == "data" {
				t.Setenv("TF_DATA_DIR", in(dataDir))
			}
			mustRun(t, in("repository"), "sh", "-c", "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a")
			mustRun(t, in("root"), cli, "init")
			mustRun(t, in("root"), cli, "workspace", "new", "blue")
			mustRun(t, in("root"), cli, "apply", "-auto-approve", vars)
			t.Setenv("TF_LOG", "trace")
			t.Setenv("TF_LOG_PATH", in("log"))
			t.Chdir(dir)
			staysUntouched(t, dir)
			root := openRoot(t, "root", cli)

			for path, name := range files {
				wantChanges(t, root, edited(in(strings.Replace(path, "repository", dataDir+"/modules/git", 1)), name), "update "+name, vars)
			}
			wantChanges(t, root, map[string][]byte{in("root/own.tf"): nil, in("root/new.tf"): []byte(data("added", ""))},
				"create added, delete own", vars)
			wantChanges(t, root, nil, "", vars)

			for arg, want := range map[string]string{
				"-no-color":           "root/main.tf:1: var.secret: No value for required variable",
				"-var=secret=hunter2": "Invalid value for variable",
			} {
				_, err := root.Plan(t.Context(), nil, []string{arg})
				if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
					t.Errorf("got %v, want %s", err, want)
				}
			}
			planned, others, err := root.Workspaces(t.Context())
			if err != nil || planned != "blue" || strings.Join(others, " ") != "default" {
				t.Errorf("the workspaces are %s, %q, %v", planned, others, err)
			}
			providers, err := root.Schemas(t.Context(), "")
			noError(t, err)
			if node, _ := schema.NewCatalog("", providers...).Find("terraform.io/builtin/terraform", "")[0].Resource("terraform_data"); node == nil {
				t.Error("terraform_data has no schema")
			}
		})
	}
}

func TestTrialPlansAUnit(t *testing.T) {
	dir := trialTree(t, unitWithDependencies+"-- modules/app/gone.tf --\n"+data("gone", "old")+`
-- live/remote/terragrunt.hcl --
terraform {
  source = "git::file://$TREE/modules//app"
  before_hook "mark" {
    commands = ["plan"]
    execute  = ["touch", "$TREE/hook-ran"]
  }
  extra_arguments "v" {
    commands  = ["plan", "apply"]
    arguments = ["-var", "v=extra"]
  }
}
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_terragrunt_dir()}/state.tfstate" }
}
`)
	in := func(path string) string { return filepath.Join(dir, path) }
	mustRun(t, in("modules"), "sh", "-c", "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a")
	applyUnits(t, dir, "live/base", "live/middle", "live/app", "live/remote")
	noError(t, os.Remove(in("modules/app/gone.tf")))
	staysUntouched(t, dir)

	app := openRoot(t, in("live/app"), "")
	wantChanges(t, app, edited(in("modules/lib/main.tf"), "lib"), "delete gone, update lib")
	unit, err := os.ReadFile(in("live/app/terragrunt.hcl"))
	noError(t, err)
	withText := func(more string) map[string][]byte {
		return map[string][]byte{in("live/app/terragrunt.hcl"): []byte(string(unit) + more)}
	}
	wantChanges(t, app, withText("generate \"o\" {\npath = \"o_override.tf\"\nif_exists = \"overwrite\"\ncontents = <<-E\n"+
		data("app", "new")+"E\n}\n"), "update app, delete gone")
	wantChanges(t, app, nil, "delete gone")
	for _, changed := range []map[string][]byte{
		withText("iam_role = \"a\"\n"), {in("live/root.hcl"): {}}, edited(in("modules/app/note.tf"), "shadowed"),
	} {
		if _, err := app.Plan(t.Context(), changed, nil); err == nil {
			t.Errorf("%q was not refused", changed)
		}
	}

	remote := openRoot(t, in("live/remote"), "")
	wantChanges(t, remote, edited(filepath.Join(remote.ModuleDir(), "gone.tf"), "gone"), "update gone")
	wantChanges(t, remote, nil, "")

	base := openRoot(t, in("live/base"), "")
	wantChanges(t, base, edited(in("live/base/new.tf"), "added"), "create added")
}

func TestTrialLeavesNothingAfterAnInterrupt(t *testing.T) {
	for _, cli := range []string{"tofu", "terraform"} {
		t.Run(cli, func(t *testing.T) {
			dir := trialTree(t, "-- main.tf --\n"+data("a", "old"))
			pipe := filepath.Join(t.TempDir(), "pipe")
			mustRun(t, dir, "mkfifo", pipe)
			temp := staysUntouched(t, dir)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			root, err := trial.Open(ctx, dir, cli)
			noError(t, err)
			// Opening the pipe returns once the plan is reading it, and the plan then waits for its end.
			go func() {
				writer, _ := os.OpenFile(pipe, os.O_WRONLY, 0)
				interrupt()
				<-t.Context().Done()
				_ = writer.Close()
			}()
			if _, err := root.Plan(ctx, nil, []string{"-var-file=" + pipe}); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v, want an interrupt", err)
			}
			for left, _ := os.ReadDir(temp); len(left) > 0; left, _ = os.ReadDir(temp) {
				time.Sleep(10 * time.Millisecond)
			}
		})
	}
}

func TestTrialRefusesAUnitsOwnArguments(t *testing.T) {
	for _, hook := range []string{"", "after_hook \"a\" {\ncommands = [\"plan\"]\nexecute = [\"true\"]\n}\n"} {
		dir := trialTree(t, "-- main.tf --\n"+data("a", "old")+"-- terragrunt.hcl --\nterraform {\n"+hook+
			"extra_arguments \"a\" {\ncommands = [\"plan\"]\narguments = [\"-out=saved\"]\n}\n}\n")
		applyUnits(t, dir, ".")
		if _, err := trial.Open(t.Context(), dir, ""); err == nil || !strings.Contains(err.Error(), "-out in the extra_arguments") {
			t.Errorf("got %v, want a refusal of -out", err)
		}
	}
}

func TestTrialNamesMissingCredentials(t *testing.T) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", t.TempDir())
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	dir := trialTree(t, "-- main.tf --\n"+requireProvider("aws", "6.46.0")+`
provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true
}
resource "aws_sqs_queue" "a" {}
`)
	mustRun(t, dir, "tofu", "init")
	staysUntouched(t, dir)
	root := openRoot(t, dir, "")
	providers, err := root.Schemas(t.Context(), t.TempDir())
	noError(t, err)
	if aws := providers[0]; aws.String() != "hashicorp/aws 6.46.0" || aws.Origin != "embedded" {
		t.Errorf("got %s from %s, want the embedded schema", aws, aws.Origin)
	}
	if _, err := root.Plan(t.Context(), nil, nil); err == nil || !strings.Contains(err.Error(), "credentials are missing") {
		t.Errorf("got %v, want missing credentials", err)
	}
}

func TestTrialNeverTakesMockOutputsForAStateAtARelativePath(t *testing.T) {
	const backend = "terraform {\n  backend \"local\" { path = \"../../../state.tfstate\" }\n}\n"
	dir := trialTree(t, unitWithDependencies+"-- live/base/backend.tf --\n"+backend+data("a", "old")+`
-- live/middle/terragrunt.hcl --
dependency "base" {
  config_path  = "../base"
  mock_outputs = { o = "mock" }
}
inputs = { v = dependency.base.outputs.o }
`)
	applyUnits(t, dir, "live/base", "live/middle")
	staysUntouched(t, dir)
	wantChanges(t, openRoot(t, filepath.Join(dir, "live/base"), ""), nil, "")
	_, err := trial.Open(t.Context(), filepath.Join(dir, "live/middle"), "")
	if err == nil || !strings.Contains(err.Error(), "relative path") {
		t.Errorf("got %v, want a refusal", err)
	}
}
