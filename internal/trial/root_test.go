//go:build unix

package trial

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// fakeCLI plans by running the script plan.sh, and shows what that printed.
const fakeCLI = `
-- bin/terraform --
case $1 in
plan) for out; do :; done; sh "$TREE/plan.sh" "$@" >"${out#-out=}" || { cat "${out#-out=}"; exit 1; } ;;
show) cat "$3" ;;
workspace) printf '* default\n  blue\n\n' ;;
esac
-- root/main.tf --
old
`

func open(t *testing.T) *Root {
	t.Helper()
	root, err := Open(t.Context(), "root", "")
	check(t, err)
	t.Cleanup(func() { check(t, root.Close()) })
	return root
}

func TestAPlanNeitherLocksNorPromptsNorLogs(t *testing.T) {
	tree(t, fakeCLI+`-- plan.sh --
echo "$@" "[$(cat)$TF_LOG_PATH$TF_CLI_ARGS]"
ls -ld "$(dirname "${6#-out=}")"
`)
	t.Setenv("TF_LOG_PATH", "log")
	t.Setenv("TF_CLI_ARGS", "-no-color")
	root := open(t)
	got, err := root.Plan(t.Context(), nil, nil)
	check(t, err)
	file := filepath.Join(root.private, "plan")
	if want := "plan -no-color -lock=false -input=false -json -out=" + file + " []\ndrwx------"; !strings.HasPrefix(string(got), want) {
		t.Errorf("got %s, want %s", got, want)
	}
	if exists(file) {
		t.Error("the plan file outlived the plan")
	}
	_, err = root.Plan(t.Context(), nil, []string{"-destroy"})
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
	_, err := open(t).Plan(t.Context(), nil, nil)
	check(t, err)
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
	if got, err := open(t).Plan(t.Context(), nil, nil); string(got) != "old\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAChangeThatMayNotTakeEffectIsRefused(t *testing.T) {
	dir := tree(t, fakeCLI+"-- plan.sh --\ncat main.tf\n")
	check(t, os.Symlink("root", "link"))
	root := open(t)
	plan := func(path string) ([]byte, error) {
		return root.Plan(t.Context(), map[string][]byte{path: []byte("new")}, nil)
	}
	for path, want := range map[string]string{"/root/main.tf": "new", "/other/main.tf": "old\n"} {
		if got, err := plan(dir + path); string(got) != want {
			t.Errorf("with %s, got %q, %v", path, got, err)
		}
	}
	check(t, os.WriteFile("root/main.tf", []byte("edited meanwhile"), 0o600))
	for path, want := range map[string]string{
		"root/main.tf": "absolute path", dir + "/link/main.tf": "without links",
		dir + "/root/a.tfvars": "cannot be sure", dir + "/root/main.tf": "not what the plan",
	} {
		_, err := plan(path)
		wantError(t, err, want)
	}
}

func TestOpenRefuses(t *testing.T) {
	const cloud = "-- root/.terraform/terraform.tfstate --\n" + `{"backend": {"type": "cloud", "config": {"token": "hunter2"}}}`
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
			_, err := Open(t.Context(), c.dir, c.binary)
			wantError(t, err, c.want)
		})
	}
	for name, value := range map[string]string{"TF_CLI_ARGS_plan": "-target=a", "TG_SOURCE": "a"} {
		t.Run(name, func(t *testing.T) {
			tree(t, fakeCLI+map[string]string{"TG_SOURCE": "-- root/terragrunt.hcl --"}[name])
			t.Setenv(name, value)
			_, err := Open(t.Context(), "root", "")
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
		_, err := Open(t.Context(), "root", "")
		wantError(t, err, "needs symbolic links")
	})
}

func TestAWorkspaceThatDoesNotExistIsNotPlanned(t *testing.T) {
	tree(t, fakeCLI+"-- plan.sh --\n")
	t.Setenv("TF_WORKSPACE", "green")
	_, err := open(t).Plan(t.Context(), nil, nil)
	wantError(t, err, "no workspace named green")
}

func TestAFailureShowsNoValue(t *testing.T) {
	tree(t, fakeCLI+`-- plan.sh --
echo hunter2 >&2; cat "$TREE/diagnostics"; exit 1
-- diagnostics --
hunter2
{"diagnostic": {"severity": "warning", "summary": "Invalid index"}}
{"diagnostic": {"severity": "error", "summary": "reading hunter2", "detail": "hunter2", "address": "a.b", "range": {"filename": "main.tf", "start": {"line": 7}}, "snippet": {"code": "a = \"hunter2\""}}}
{"diagnostic": {"severity": "error", "summary": "hunter2: ExpiredToken"}}
`)
	_, err := open(t).Plan(t.Context(), nil, nil)
	wantError(t, err, "run terraform plan there for the full text\n  root/main.tf:7: a.b: an error whose", "\n  credentials are")
}

func TestAnInterruptStopsAProviderThatIgnoresIt(t *testing.T) {
	tree(t, fakeCLI+`-- plan.sh --
trap '' INT
exec sleep 600 >"$TREE/pipe"
`)
	_, err := program{"/bin/sh", ".", environment{"PATH=/usr/bin:/bin"}}.run(t.Context(), "-c", "mkfifo pipe")
	check(t, err)
	defer func(old time.Duration) { grace = old }(grace)
	grace = 10 * time.Millisecond
	root := open(t)
	result := make(chan error)
	go func() {
		_, err := root.Plan(t.Context(), nil, nil)
		result <- err
	}()
	pipe, err := os.Open("pipe") // returns once the provider runs
	check(t, err)
	check(t, root.Close())
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want an interrupt", err)
	}
	_, _ = pipe.Read(make([]byte, 1)) // returns once the provider has ended
	check(t, pipe.Close())
	_, err = root.Plan(t.Context(), nil, nil)
	wantError(t, err, "has ended")
}

func TestSchemasAreDumpedOnlyOnce(t *testing.T) {
	tree(t, fakeSchemas+"-- root/root.tf --\n")
	root := open(t)
	for range 2 {
		providers, err := root.Schemas(t.Context(), "cache")
		check(t, err)
		if providers[0].String() != "acme/acme 1.2.3" {
			t.Errorf("got %v", providers)
		}
	}
	if dumps := strings.Count(read(t, "dumps"), "root.tf"); dumps != 1 {
		t.Errorf("the providers were asked %d times", dumps)
	}
}
