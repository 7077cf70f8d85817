package env

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/files"
)

type layout map[string]string

const (
	code    = "variable \"v\" {}\n"
	value   = "v = 1\n"
	several = "v = 1\nx = 1\ny = 1\n"
	partial = code + "terraform {\n  backend \"s3\" {}\n}\n"
	passing = `terraform {
  source = ".."
  extra_arguments "files" {
    commands  = ["plan"]
    arguments = ["-var-file=u.tfvars"]
  }
}
`
	caller = "module \"m\" {\n  source = \"../m\"\n}\n"
)

// open makes a git repository, and returns the module in one of its directories.
func (all layout) open(t *testing.T, dir string) *Module {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if err := exec.Command("git", "init", "-q", "--template=", top).Run(); err != nil {
		t.Fatal(err)
	}
	for name, text := range all {
		path := filepath.Join(top, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	m, err := New(&config.Project{View: files.View{FS: files.Disk(), Cwd: top}}).ModuleAt(filepath.Join(top, dir))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestEnvironmentsOfLayouts(t *testing.T) {
	for _, c := range []struct {
		name, dir, planned, want string
		layout                   layout
	}{
		{name: "a directory for each", want: "dev/terraform.tfvars prod/a.auto.tfvars",
			layout: layout{"main.tf": code, "dev/terraform.tfvars": value, "prod/a.auto.tfvars": value}},
		{name: "a unit's own file is none", dir: "app", want: "app",
			layout: layout{"app/main.tf": code, "terragrunt.hcl": "", "terraform.tfvars": value}},
		{name: "one keeps every default", want: "dev.tfvars prod.tfvars",
			layout: layout{"main.tf": code, "dev.tfvars": value, "prod.tfvars": "# defaults\n"}},
		{name: "an example is none", want: "example.com.tfvars",
			layout: layout{"main.tf": code, "example.tfvars": value, "example.com.tfvars": value}},
		{name: "backend settings are none", want: "dev.tfvars",
			layout: layout{"main.tf": partial, "dev.tfvars": value + "key = 1", "backend.tfvars": value + "key = 1"}},
		{name: "a root that is called", dir: "m", want: "dev m/prod.tfvars", layout: layout{"m/main.tf": code,
			"m/prod.tfvars": value, "m/tests/a.tfvars": value, "dev/main.tf": caller, "other.tfvars": value}},
		{name: "a root that is a source", want: "prod.tfvars u", layout: layout{"main.tf": code, "prod.tfvars": value,
			"u.tfvars": value, "u/terragrunt.hcl": passing}},
		{name: "a file that a unit does not pass", want: "u u/prod.tfvars", layout: layout{"main.tf": code,
			"u/prod.tfvars": value, "u/u.tfvars": value, "u/terragrunt.hcl": passing}},
		{name: "a called root with files elsewhere", dir: "m", want: "dev envs/prod.tfvars", layout: layout{
			"m/main.tf": code + "provider \"aws\" {\n  region = var.v\n}\n", "envs/prod.tfvars": value,
			"dev/main.tf": caller}},
		{name: "hidden files", want: ".env/dev.tfvars", layout: layout{"main.tf": code, ".env/dev.tfvars": value}},
		{name: "hidden callers", dir: ".infra/m", want: ".infra/dev .infra/prod",
			layout: layout{".infra/m/main.tf": code,
				".infra/dev/main.tf": caller, ".infra/prod/main.tf": caller,
				".infra/.terraform/main.tf": caller, ".infra/.terragrunt-cache/main.tf": caller}},
		{name: "callers that git ignores", dir: "m", want: "dev",
			layout: layout{".gitignore": "old\n.history", "m/main.tf": code, "dev/main.tf": caller,
				"old/main.tf": caller, ".history/main.tf": caller}},
		{name: "a root that git ignores", dir: "tmp/app", want: "tmp/app/dev.tfvars",
			layout: layout{".gitignore": "tmp", "tmp/app/main.tf": code, "tmp/app/dev.tfvars": value}},
		{name: "other names", planned: "dev.json", want: "dev.json prod.json", layout: layout{"main.tf": code,
			"dev.json": `{"v": 1}`, "prod.json": `{"v": 2}`, "package.json": `{"v": 1, "a": 1, "b": 1}`}},
		{name: "files for several roots", dir: "app", planned: "../envs/dev/all.tfvars",
			want:   "envs/dev/all.tfvars envs/prod/all.tfvars",
			layout: layout{"app/main.tf": code, "envs/dev/all.tfvars": several, "envs/prod/all.tfvars": several}},
		{name: "files beside a backend block", planned: "dev/a.tfvars", want: "dev/a.tfvars prod/a.tfvars",
			layout: layout{"main.tf": code, "dev/a.tfvars": value, "dev/backend.tf": "", "prod/a.tfvars": value,
				"prod/backend.tf": "", "other/a.tfvars": value, "other/main.tf": code}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := c.layout.open(t, c.dir)
			m.Repository.NotePlanned(m.Path, strings.Fields(c.planned))
			var names []string
			for _, e := range m.Environments() {
				names = append(names, filepath.ToSlash(e.Name))
			}
			if got := strings.Join(names, " "); got != c.want {
				t.Errorf("found %s, want %s", got, c.want)
			}
		})
	}
}

func TestOtherState(t *testing.T) {
	cloud := func(choice string) string { return "terraform {\ncloud {\nworkspaces { " + choice + " }\n}\n}\n" }
	withKey := func(key string) string { return strings.Replace(partial, `"s3" {}`, `"s3" { key = `+key+` }`, 1) }
	for name, c := range map[string]struct {
		layout layout
		want   string
	}{
		"files of any name": {layout{"main.tf": partial, "dev.conf": `key = "a"`, "backend-prod.tfvars": `key = "b"`,
			"other.hcl": value}, "another state (backend-prod.tfvars, dev.conf)"},
		"one file":            {layout{"main.tf": partial, "backend.hcl": `key = "a"`}, ""},
		"a key given to init": {layout{"main.tf": partial}, "any other state (init chooses the backend's key)"},
		"a variable key": {layout{"main.tf": withKey("var.v")},
			"any other state (init chooses the backend's key)"},
		"a fixed key":  {layout{"main.tf": withKey(`"a"`)}, ""},
		"fixed values": {layout{"main.tf": partial, "terraform.tfvars": value}, ""},
		"tagged workspaces": {layout{"main.tf": cloud(`tags = ["app"]`)},
			"any other workspace (the workspaces block names no single one)"},
		"a named workspace": {layout{"main.tf": cloud(`name = "app"`), ".terraform/environment": "app"}, ""},
		"a selected workspace": {layout{"main.tf": withKey(`"a"`), ".terraform/environment": "dev"},
			"any other workspace (dev is selected)"},
		"local workspaces": {layout{"main.tf": code, "terraform.tfstate.d/a/x": "", "terraform.tfstate.d/b/x": ""},
			"another workspace (a, b)"},
	} {
		t.Run(name, func(t *testing.T) {
			m, got := c.layout.open(t, "."), ""
			if other := m.Repository.OtherState(&Environment{Dir: ".", Path: m.Path}, 1, true); other != nil {
				got = other.Name
			}
			if got != c.want {
				t.Errorf("found %q, want %q", got, c.want)
			}
		})
	}
}

// No block may hold the files of two environments.
func TestSuggestionsPairFiles(t *testing.T) {
	for _, c := range []struct{ paths, workspaces, want string }{
		{"dev/app.tfvars prod/app.tfvars", "", "dev: dev/app.tfvars; prod: prod/app.tfvars"},
		{"dev/eu.tfvars dev/us.tfvars prod/us.tfvars", "dev-eu dev-us prod-us",
			"dev-eu: dev/eu.tfvars; dev-us: dev/us.tfvars; prod-us: prod/us.tfvars"},
		{"common.tfvars dev.secrets.tfvars dev.tfvars prod.tfvars", "",
			"dev: common.tfvars dev.secrets.tfvars dev.tfvars; prod: common.tfvars prod.tfvars"},
		{"vars-dev.tfvars prod_vars.tfvars", "dev prod", "dev: vars-dev.tfvars; prod: prod_vars.tfvars"},
		{"common.tfbackend dev/a.tfbackend dev/a.tfvars prod/a.tfbackend prod/a.tfvars", "",
			"dev: dev/a.tfvars common.tfbackend dev/a.tfbackend; " +
				"prod: prod/a.tfvars common.tfbackend prod/a.tfbackend"},
	} {
		all := layout{"main.tf": code}
		for path := range strings.FieldsSeq(c.paths) {
			all[path] = value
		}
		for name := range strings.FieldsSeq(c.workspaces) {
			all["terraform.tfstate.d/"+name+"/terraform.tfstate"] = ""
		}
		m := all.open(t, ".")
		var blocks []string
		for _, s := range m.Repository.suggestions(m.Path, Observed{}) {
			blocks = append(blocks, s.name+": "+filepath.ToSlash(strings.Join(append(s.varFiles, s.backend...), " ")))
		}
		if got := strings.Join(blocks, "; "); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestTheSelectedWorkspaceIsReadFromTheDataDirectory(t *testing.T) {
	t.Setenv("TF_DATA_DIR", "data")
	m := layout{"main.tf": partial, "terraform.tfvars": value, "data/environment": "dev"}.open(t, ".")
	if sign := m.signOfWorkspaces(); sign != "dev is selected" {
		t.Errorf("the sign of workspaces is %q", sign)
	}
}
