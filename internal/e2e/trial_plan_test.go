//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/trial"
	"github.com/tfignore/tfignore/schema"
)

const commitAll = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a"

func openRoot(t *testing.T, dir, binary string, args ...string) *trial.Root {
	t.Helper()
	root, err := trial.Open(t.Context(), &env.Environment{Dir: dir}, trial.Options{Binary: binary, PlanArgs: args})
	noError(t, err)
	t.Cleanup(func() { noError(t, root.Close()) })
	return root
}

// wantChanges plans, and compares the actions and names of the resources that would change.
func wantChanges(t *testing.T, root *trial.Root, changed map[string][]byte, want string) {
	t.Helper()
	plan, err := root.Plan(t.Context(), changed)
	if got := changesIn(plan.JSON); err != nil || got != want {
		t.Errorf("with %q the plan has %q and %s, want %q", changed, got, wholeText(err), want)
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
variable "secret" {}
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
			mustRun(t, in("repository"), "sh", "-c", commitAll)
			mustRun(t, in("root"), cli, "init")
			mustRun(t, in("root"), cli, "workspace", "new", "blue")
			mustRun(t, in("root"), cli, "apply", "-auto-approve", vars)
			t.Setenv("TF_LOG", "trace")
			t.Setenv("TF_LOG_PATH", in("log"))
			t.Chdir(dir)
			staysUntouched(t, dir)
			root := openRoot(t, "root", cli, vars)

			var together sync.WaitGroup
			for path, name := range files {
				path = in(strings.Replace(path, "repository", dataDir+"/modules/git", 1))
				together.Go(func() { wantChanges(t, root, edited(path, name), "update "+name) })
			}
			together.Wait()
			changed := map[string][]byte{in("root/own.tf"): nil, in("root/new.tf"): []byte(data("added", ""))}
			wantChanges(t, root, changed, "create added, delete own")
			wantChanges(t, root, nil, "")

			planned, others, err := root.Workspaces()
			if err != nil || planned != "blue" || strings.Join(others, " ") != "default" {
				t.Errorf("the workspaces are %s, %q, %v", planned, others, err)
			}
			providers, err := root.Schemas()
			noError(t, err)
			builtIn := schema.NewCatalog("", providers...).Find("terraform.io/builtin/terraform", "")[0]
			if node, _ := builtIn.Resource("terraform_data"); node == nil {
				t.Error("terraform_data has no schema")
			}
		})
	}
}

func TestTrialPlansAUnit(t *testing.T) {
	hookRan := filepath.Join(t.TempDir(), "hook-ran")
	dir := trialTree(t, unitWithDependencies+"-- modules/app/gone.tf --\n"+data("gone", "old")+`
-- live/remote/terragrunt.hcl --
terraform {
  source = "git::file://$TREE/modules//app"
  after_hook "mark" {
    commands = ["plan"]
    execute  = ["touch", "`+hookRan+`"]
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
	mustRun(t, in("modules"), "sh", "-c", commitAll)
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
	wantChanges(t, app, withText("generate \"tfignore\" {\npath = \"tfignore_override.tf\"\n"+
		"if_exists = \"overwrite_terragrunt\"\ncontents = <<-E\n"+data("app", "new")+"E\n}\n"),
		"update app, delete gone")
	wantChanges(t, app, nil, "delete gone")
	for _, changed := range []map[string][]byte{
		withText("iam_role = \"a\"\n"), {in("live/root.hcl"): {}}, edited(in("modules/app/note.tf"), "shadowed"),
	} {
		if _, err := app.Plan(t.Context(), changed); err == nil {
			t.Errorf("%q was not refused", changed)
		}
	}

	remote := openRoot(t, in("live/remote"), "")
	cached, err := filepath.Glob(in("live/remote/.terragrunt-cache/*/*/app/gone.tf"))
	noError(t, err)
	wantChanges(t, remote, edited(cached[0], "gone"), "update gone")
	wantChanges(t, remote, nil, "")
	if _, err := os.Stat(hookRan); err == nil {
		t.Error("the hook ran before the plans had ended")
	}
	noError(t, remote.Close())
	noError(t, os.Remove(hookRan))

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
			root, err := trial.Open(ctx, &env.Environment{Dir: dir},
				trial.Options{Binary: cli, PlanArgs: []string{"-var-file=" + pipe}})
			noError(t, err)
			// Opening the pipe returns once the plan is reading it, and the plan then waits for its end.
			go func() {
				writer, _ := os.OpenFile(pipe, os.O_WRONLY, 0)
				interrupt()
				<-t.Context().Done()
				_ = writer.Close()
			}()
			if _, err := root.Plan(ctx, nil); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v, want an interrupt", err)
			}
			for left, _ := os.ReadDir(temp); len(left) > 0; left, _ = os.ReadDir(temp) {
				time.Sleep(10 * time.Millisecond)
			}
		})
	}
}

const counting = "-- bin/counting --\n#!/bin/sh\necho \"$2\" >>\"$CALLS\"\nexec \"$REAL\" \"$@\"\n"

func TestTrialIsShownOnlyIfItHasANewChange(t *testing.T) {
	resource := func(name, input, ignored string) string {
		return "resource \"terraform_data\" \"" + name + "\" {\n  count = 1\n  input = " + input +
			"\n  lifecycle { ignore_changes = [" + ignored + "] }\n}\n"
	}
	const secret, output = `sensitive("new")`, "output \"b\" { value = terraform_data.b[0].input }\n"
	a, b := resource("a", `"new"`, ""), resource("b", `"new"`, "")
	for _, cli := range []string{"tofu", "terraform"} {
		t.Run(cli, func(t *testing.T) {
			dir := trialTree(t, counting+"-- root/main.tf --\n"+resource("a", `"old"`, "")+resource("b", `"old"`, ""))
			root, calls := filepath.Join(dir, "root"), filepath.Join(t.TempDir(), "calls")
			t.Setenv("CALLS", calls)
			t.Setenv("REAL", cli)
			mustRun(t, root, cli, "apply", "-auto-approve")
			for _, c := range []struct {
				name, first, later string
				shows              int
			}{
				{"the same", a + b, a + b + "\n", 1},
				{"one ends", a + b, resource("a", `"new"`, "input") + b, 1},
				{"another secret", resource("a", secret, "") + b, resource("a", `sensitive("other")`, "") + b, 2},
				{"one fewer", a + b + data("c", ""), a + b, 2},
				{"another address", a + b + data("c", ""), a + b + data("d", ""), 2},
				{"an output", a + b + output, a + resource("b", `"new"`, "input") + output, 2},
				{"an action", a + b + "# action_trigger\n", a + b, 2},
				{"an archive", a + b + "# archive_file\n", a + b, 2},
			} {
				path := writeFile(t, root, "main.tf", c.first)
				noError(t, os.WriteFile(calls, nil, 0o600))
				trials := openRoot(t, root, filepath.Join(dir, "bin", "counting"))
				_, err := trials.Plan(t.Context(), nil)
				noError(t, err)
				later, err := trials.Plan(t.Context(), map[string][]byte{path: []byte(c.later)})
				noError(t, errors.Join(err, trials.Close()))
				writeFile(t, root, "main.tf", c.later)
				own := mustRun(t, root, "sh", "-c", "$REAL plan -out=../own >&2 && $REAL show -json ../own")
				if diff := cmp.Diff(evidenceIn([]byte(own), nil), evidenceIn(later.JSON, nil)); diff != "" {
					t.Errorf("%s: the trial differs from the user's plan:\n%s", c.name, diff)
				}
				if called, _ := os.ReadFile(calls); strings.Count(string(called), "show") != c.shows {
					t.Errorf("%s: want %d plans shown, got the calls %q", c.name, c.shows, called)
				}
			}
		})
	}
}

func TestTrialVerifiesProvidersOnce(t *testing.T) {
	const logging = "-- bin/logging --\n#!/bin/sh\ncase $2 in plan | show)\n" +
		"  echo \"$2 $(grep -c hashes \"${1#*=}/.terraform.lock.hcl\")\" >>\"$CALLS\"\nesac\nexec \"$REAL\" \"$@\"\n"
	code := requireProvider("random", "3.9.0") + "resource \"random_id\" \"a\" { byte_length = 1 }\n"
	for _, cli := range []string{"tofu", "terraform"} {
		t.Run(cli, func(t *testing.T) {
			dir := trialTree(t, logging+"-- root/main.tf --\n"+code)
			root, calls := filepath.Join(dir, "root"), filepath.Join(t.TempDir(), "calls")
			t.Setenv("CALLS", calls)
			t.Setenv("REAL", cli)
			mustRun(t, root, "sh", "-c", "$REAL init && $REAL apply -auto-approve && "+
				"mv .terraform.lock.hcl ../lock && ln -s ../lock .terraform.lock.hcl")
			lock, err := os.ReadFile(filepath.Join(dir, "lock"))
			noError(t, err)
			const once, eachPlan = "plan 1\nshow 0\nplan 0\nshow 0\n", "plan 1\nshow 0\nplan 1\nshow 0\n"
			for word, want := range map[string]string{"": once, ".terraform.lock.hcl": eachPlan, "fileset": eachPlan,
				"archive_file": eachPlan, `"external"`: eachPlan} {
				path := writeFile(t, root, "main.tf", code+"# "+word+"\n")
				noError(t, os.WriteFile(calls, nil, 0o600))
				trials := openRoot(t, root, filepath.Join(dir, "bin", "logging"))
				wantChanges(t, trials, nil, "")
				wantChanges(t, trials, map[string][]byte{path: []byte(code + data("b", ""))}, "create b")
				if called, _ := os.ReadFile(calls); string(called) != want {
					t.Errorf("with %q in the code, the commands had the checksums %q, want %q", word, called, want)
				}
			}
			if after, _ := os.ReadFile(filepath.Join(dir, "lock")); string(after) != string(lock) {
				t.Errorf("the user's lock file became %s", after)
			}

			writeFile(t, root, "main.tf", code)
			writeFile(t, dir, "lock", regexp.MustCompile(`h1:[^"]*`).ReplaceAllString(string(lock), "h1:b3RoZXI="))
			trials := openRoot(t, root, cli)
			for range 2 {
				if _, err := trials.Plan(t.Context(), nil); !strings.Contains(wholeText(err), "checksum") {
					t.Errorf("a provider with another checksum gave %v", err)
				}
			}
		})
	}
}

func TestTrialKeepsALockFileThatTheCodeReads(t *testing.T) {
	const hashing = "resource \"terraform_data\" \"a\" { input = %s }\n"
	for name, code := range map[string]string{
		"by a variable": fmt.Sprintf(hashing, "filemd5(var.file)") +
			"variable \"file\" {}\n-- terraform.tfvars --\nfile = \".terraform.lock.hcl\"\n",
		"by a program": fmt.Sprintf(hashing, "data.external.a.result") +
			"data external a { program = [\"sh\", \"sum\"] }\n" +
			"-- sum --\nprintf '{\"sum\": \"%s\"}' \"$(cksum <.terraform.lock.hcl)\"\n",
	} {
		for _, cli := range []string{"tofu", "terraform"} {
			t.Run(name+"/"+cli, func(t *testing.T) {
				dir := trialTree(t, "-- main.tf --\n"+
					"terraform {\n  required_providers {\n    random = { version = \"3.9.0\" }\n  }\n}\n"+code)
				mustRun(t, dir, "sh", "-c", cli+" init && "+cli+" apply -auto-approve")
				trials := openRoot(t, dir, cli)
				wantChanges(t, trials, nil, "")
				wantChanges(t, trials, nil, "")
			})
		}
	}
}

func TestTrialThatIsNotShownEqualsOwnPlan(t *testing.T) {
	const archive = counting + `
-- root/main.tf --
resource "terraform_data" "source" {
  for_each = toset(["a<b>", "é\"\\.", "$${x}"])
  input    = each.key == "a<b>" ? sensitive("old") : "old"
  # entry
}
resource "terraform_data" "watching" {
  lifecycle { replace_triggered_by = [terraform_data.source] }
}
resource "terraform_data" "counted" { count = terraform_data.source["$${x}"].input == "old" ? 1 : 0 }
resource "terraform_data" "tainted" {}
resource "terraform_data" "left" { input = "old" }
resource "terraform_data" "was" {}
resource "terraform_data" "forgotten" {}
check "source" {
  assert {
    condition     = terraform_data.source["$${x}"].input != "old"
    error_message = "It is old."
  }
}
`
	edit := strings.NewReplacer(`sensitive("old") : "old"`, `sensitive("new") : "new"`,
		`input = "old"`, `input = "new"`,
		`"was" {}`, "\"is\" {}\nmoved {\n  from = terraform_data.was\n  to = terraform_data.is\n}",
		`resource "terraform_data" "forgotten" {}`,
		"removed {\n  from = terraform_data.forgotten\n  lifecycle { destroy = false }\n}")
	for _, cli := range []string{"tofu", "terraform"} {
		t.Run(cli, func(t *testing.T) {
			dir := trialTree(t, archive)
			root, calls := filepath.Join(dir, "root"), filepath.Join(t.TempDir(), "calls")
			t.Setenv("CALLS", calls)
			t.Setenv("REAL", cli)
			mustRun(t, root, "sh", "-c", "$REAL apply -auto-approve && $REAL taint terraform_data.tainted")
			// This leaves an old object beside an instance whose change ends, as a failed replacement does.
			state := mustRun(t, root, cli, "state", "pull")
			current := gjson.Get(state, `resources.#(name=="source").instances.0`).Raw
			writeFile(t, root, "terraform.tfstate",
				strings.Replace(state, current, current+`,{"deposed":"00000001",`+current[1:], 1))
			first := edit.Replace(mustRun(t, root, "cat", "main.tf"))
			later := strings.Replace(first, "# entry", "lifecycle { ignore_changes = [input] }", 1)
			path := writeFile(t, root, "main.tf", first)
			trials := openRoot(t, root, filepath.Join(dir, "bin", "counting"))
			wantChanges(t, trials, nil,
				"delete counted, forget forgotten, update left, update source, delete tainted, delete watching")
			tried, err := trials.Plan(t.Context(), map[string][]byte{path: []byte(later)})
			noError(t, errors.Join(err, trials.Close()))
			writeFile(t, root, "main.tf", later)
			own := mustRun(t, root, "sh", "-c", "$REAL plan -out=../own >&2 && $REAL show -json ../own")
			if diff := cmp.Diff(evidenceIn([]byte(own), nil), evidenceIn(tried.JSON, nil)); diff != "" {
				t.Errorf("the trial differs from the user's plan:\n%s", diff)
			}
			if called, _ := os.ReadFile(calls); strings.Count(string(called), "show") != 1 {
				t.Errorf("want one plan shown, got the calls %q", called)
			}
		})
	}
}
