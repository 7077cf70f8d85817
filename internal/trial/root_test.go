//go:build unix

package trial

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
)

// fakeCLI plans by running the script plan.sh, and shows what that printed.
const fakeCLI = `
-- bin/terraform --
case $1 in
plan) for arg; do case $arg in -out=*) out=${arg#-out=} ;; esac; done; sh "$TREE/plan.sh" "$@" >"$out" ;;
show) for file; do :; done; cat "$file" ;;
workspace) printf '* default\n  blue\n\n\nThe active workspace is overridden by the\nvariable.\n' ;;
esac
-- root/main.tf --
old
`

func tryOpen(ctx context.Context, dir string, options Options) (*Root, error) {
	return Open(ctx, &env.Environment{Dir: dir}, options)
}

func open(t *testing.T) *Root {
	t.Helper()
	root, err := tryOpen(t.Context(), "root", Options{CacheDir: "cache"})
	check(t, err)
	t.Cleanup(func() { check(t, root.Close()) })
	return root
}

func planText(t *testing.T, root *Root) string {
	t.Helper()
	plan, err := root.Plan(t.Context(), nil)
	check(t, err)
	return string(plan.JSON)
}

func TestAPlanNeitherLocksNorPromptsNorLogs(t *testing.T) {
	tree(t, fakeCLI+`-- plan.sh --
echo "$1 $2 $3 $4 [$(cat)$TF_LOG_PATH$TF_CLI_ARGS] $GITHUB_OUTPUT"
ls -ld "$(dirname "${6#-out=}")"
`)
	t.Setenv("TF_LOG_PATH", "log")
	t.Setenv("TF_CLI_ARGS", "-concise")
	t.Setenv("GITHUB_OUTPUT", "output")
	const want = "plan -concise -lock=false -input=false [] /dev/null\ndrwx------"
	if got := planText(t, open(t)); !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
	_, err := tryOpen(t.Context(), "root", Options{PlanArgs: []string{"-destroy"}})
	wantError(t, err, "-destroy")
}

func TestWritesBelowAModuleStayInTheStandIn(t *testing.T) {
	dir := tree(t, fakeCLI+`-- plan.sh --
for file in $FILES; do echo new >$file || exit 1; echo new >$file.more; done
-- root/build/a.zip --
-- root/.terraform/terraform.tfstate --
{}
-- root/.terraform/modules/modules.json --
{"Modules": [{"Key": "a", "Dir": "../module"}]}
-- module/a.zip --
-- elsewhere/a.zip --
`)
	check(t, os.Symlink(filepath.Join(dir, "elsewhere"), "root/linked"))
	check(t, os.Symlink("loop", "root/loop"))
	files := "build/a.zip .terraform/terraform.tfstate ../module/a.zip linked/a.zip"
	t.Setenv("FILES", files)
	planText(t, open(t))
	for file := range strings.FieldsSeq(files) {
		if read(t, "root/"+file) == "new\n" || exists("root/"+file+".more") {
			t.Errorf("the plan wrote the user's %s", file)
		}
	}
}

func TestARootBelowADirectoryThatCannotBeListed(t *testing.T) {
	dir := tree(t, fakeCLI+"-- plan.sh --\ncat main.tf\n")
	check(t, os.Chmod(dir, 0o100))
	t.Cleanup(func() { check(t, os.Chmod(dir, 0o700)) })
	if got := planText(t, open(t)); got != "old\n" {
		t.Errorf("got %q", got)
	}
}

func TestAChangeThatMayNotTakeEffectIsRefused(t *testing.T) {
	dir := tree(t, fakeCLI+"-- plan.sh --\ncat main.tf\n")
	check(t, os.Symlink("root", "link"))
	root := open(t)
	plan := func(path string) (Plan, error) {
		return root.Plan(t.Context(), map[string][]byte{path: []byte("new")})
	}
	for path, want := range map[string]string{"/root/main.tf": "new", "/other/main.tf": "old\n"} {
		if got, err := plan(dir + path); string(got.JSON) != want {
			t.Errorf("with %s, got %q, %v", path, got, err)
		}
	}
	for path, want := range map[string]string{
		"root/main.tf": "absolute path", dir + "/link/main.tf": "without links",
		dir + "/root/a.tfvars": "cannot be sure",
	} {
		_, err := plan(path)
		wantError(t, err, want)
	}
	check(t, os.WriteFile("root/main.tf", []byte("edited meanwhile"), 0o600))
	_, err := plan(dir + "/root/new.tf")
	wantError(t, err, "edited while it was being planned")
}

func TestOpenRefuses(t *testing.T) {
	const cloud = "-- root/.terraform/terraform.tfstate --\n" +
		`{"backend": {"type": "cloud", "config": {"token": "hunter2"}}}`
	for _, c := range []struct{ files, dir, binary, want string }{
		{"", "nowhere", "", "nowhere"},
		{"", "bin", "", "no Terraform files"},
		{"", "root", "nosuch", "cannot find nosuch"},
		{"-- root/a.tf --\nresource \"aws_vpc\" \"a\" {}", "root", "", "run terraform init"},
		{"-- root/a.tf --\nmodule \"a\" {}", "root", "", "run terraform init"},
		{cloud, "root", "", "has a cloud backend"},
		{strings.Replace(cloud, "cloud", "remote", 1), "root", "", "has a remote backend"},
		{"-- root/terragrunt.hcl --", "root", "", "cannot find terragrunt"},
	} {
		t.Run(c.want, func(t *testing.T) {
			tree(t, fakeCLI+c.files)
			_, err := tryOpen(t.Context(), c.dir, Options{Binary: c.binary})
			wantError(t, err, c.want)
		})
	}
	for name, value := range map[string]string{"TF_CLI_ARGS_plan": "-target=a", "TG_SOURCE": "a"} {
		t.Run(name, func(t *testing.T) {
			tree(t, fakeCLI+map[string]string{"TG_SOURCE": "-- root/terragrunt.hcl --"}[name])
			t.Setenv(name, value)
			_, err := tryOpen(t.Context(), "root", Options{})
			wantError(t, err, name)
		})
	}
	t.Run("not local execution", func(t *testing.T) {
		tree(t, fakeCLI+cloud)
		t.Setenv("TF_FORCE_LOCAL_BACKEND", "1")
		open(t)
	})
	t.Run("a system without links", func(t *testing.T) {
		tree(t, fakeCLI)
		symlink = func(string, string) error { return errors.ErrUnsupported }
		defer func() { symlink = os.Symlink }()
		_, err := tryOpen(t.Context(), "root", Options{})
		wantError(t, err, "needs symbolic links")
	})
}

const consul = "-- root/.terraform/terraform.tfstate --\n" + `{"backend": {"type": "consul", "config": {"lock": null}}}
`

func TestWorkspaces(t *testing.T) {
	for name, files := range map[string]string{"listed": consul, "local": "-- root/terraform.tfstate.d/blue/a --\n"} {
		t.Run(name, func(t *testing.T) {
			tree(t, fakeCLI+files)
			t.Setenv("TF_WORKSPACE", "default")
			if _, others, err := open(t).Workspaces(); err != nil || strings.Join(others, " ") != "blue" {
				t.Errorf("the others are %q, %v", others, err)
			}
			_, err := Open(t.Context(), &env.Environment{Dir: "root", Workspace: "green"}, Options{})
			if wantError(t, err, "no workspace named green"); !errors.Is(err, ErrNoWorkspace) {
				t.Errorf("%v is not ErrNoWorkspace", err)
			}
		})
	}
}

func TestOnlyAPlanToApplyKeepsConsulsLock(t *testing.T) {
	tree(t, fakeCLI+consul+"-- plan.sh --\ncat .terraform/terraform.tfstate\n")
	root := open(t)
	if got := planText(t, root); !strings.Contains(got, `"lock": false`) {
		t.Errorf("a trial had %s", got)
	}
	if plan, err := root.PlanToApply(t.Context(), nil, nil); !strings.Contains(string(plan.JSON), `"lock": null`) {
		t.Errorf("a plan to apply had %s, %v", plan.JSON, err)
	}
}

func TestAFailureKeepsTheProgramsWordsApart(t *testing.T) {
	dir := tree(t, fakeCLI+`-- plan.sh --
echo "No value for required variable hunter2 in $(pwd -P)" >&2; exit 1
`)
	_, err := open(t).Plan(t.Context(), nil)
	wantError(t, err, "terraform plan failed in root (exit status 1)")
	var failure *outcome.ProgramError
	if !errors.As(err, &failure) || !strings.HasSuffix(failure.Output, "hunter2 in "+dir+"/root") ||
		!strings.Contains(failure.Advice, "-var-file") {
		t.Errorf("got %#v", err)
	}
}

func TestSchemasAreDumpedOnlyOnce(t *testing.T) {
	tree(t, fakeSchemas+"-- root/root.tf --\n")
	for range 2 {
		providers, err := open(t).Schemas()
		check(t, err)
		if providers[0].String() != "acme/acme 1.2.3" {
			t.Errorf("got %v", providers)
		}
	}
	if dumps := strings.Count(read(t, "dumps"), "root.tf"); dumps != 1 {
		t.Errorf("the providers were asked %d times", dumps)
	}
}
