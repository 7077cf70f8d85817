//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/tidwall/gjson"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

func readUnit(tree, dir string) (*terragrunt.Unit, *form.Builder) {
	reader := &terragrunt.Reader{}
	reader.View = files.View{FS: files.Disk(), Cwd: tree}
	return reader.Unit(dir, filepath.Join(tree, dir)), reader.NewBuilder()
}

func TestTerragruntSettingsAreReadAsItReadsThem(t *testing.T) {
	const moved = `download_dir = "$TREE/configured"`
	for i, c := range []struct{ variables, code string }{
		{"TG_DOWNLOAD_DIR=../a TERRAGRUNT_DOWNLOAD=$TREE/b TG_TF_PATH=$TREE/bin/a TERRAGRUNT_TFPATH=$TREE/bin/b",
			moved},
		{"TERRAGRUNT_DOWNLOAD=$TREE/a TERRAGRUNT_DOWNLOAD_DIR=$TREE/b TERRAGRUNT_TFPATH=$TREE/bin/a", ""},
		{"TERRAGRUNT_DOWNLOAD_DIR=$TREE/a TERRAGRUNT_TF_PATH=$TREE/bin/a", ""},
		{"TG_DOWNLOAD=$TREE/a TG_TFPATH=$TREE/bin/a", ""},
		{"TG_DOWNLOAD_DIR=.terragrunt-cache", moved},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			const marking = "#!/bin/sh\nprintf %s \"$0\" >$TREE/ran\nexec tofu \"$@\"\n"
			tree := trialTree(t, "-- bin/a --\n"+marking+"-- bin/b --\n"+marking+"-- ran --\n"+
				"-- unit/main.tf --\n"+data("a", "")+"-- unit/terragrunt.hcl --\n"+c.code)
			for setting := range strings.FieldsSeq(c.variables) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, strings.ReplaceAll(value, "$TREE", tree))
			}
			unit, _ := readUnit(tree, "unit")
			mustRun(t, unit.Path, "terragrunt", "run", "--", "init")
			used := filepath.Dir(mustRun(t, tree, "find", tree, "-name", ".terragrunt-module-manifest"))
			if got := unit.WorkDir(); got != used || !unit.Caches(filepath.Join(used, "main.tf")) {
				t.Errorf("Terragrunt ran in %s, and the unit says %q", used, got)
			}
			configured := ""
			if c.code != "" {
				configured = filepath.Join(tree, "configured")
			}
			if got := terragrunt.CacheOf(unit.Path, configured); got != filepath.Dir(used) {
				t.Errorf("Terragrunt ran in %s, and a trial copies %s", used, got)
			}
			ran, err := os.ReadFile(filepath.Join(tree, "ran"))
			if got, _ := terragrunt.Setting("TF_PATH"); err != nil || got != string(ran) {
				t.Errorf("Terragrunt ran %q, and a trial runs %q: %v", ran, got, err)
			}
		})
	}
}

// unitWithLayers gives each of its variables a value in another way.
const unitWithLayers = `
-- live/root.hcl --
locals {
  shared = read_terragrunt_config("../shared/values.hcl")
}
inputs = {
  root_paths = [path_relative_to_include(), path_relative_from_include(), get_parent_terragrunt_dir(),
    get_terragrunt_dir(), find_in_parent_folders("marker"), find_in_parent_folders("absent", "fallback")]
  root_file   = file("marker")
  root_read   = local.shared.locals.seen
  root_tfvars = jsondecode(read_tfvars_file("required.tfvars"))
  deep        = { list = ["root"], map = { root = 1, all = "root" }, kind = ["root"], emptied = "root", gone = "root" }
  shallow     = { root = 1 }
  between     = { root = 1, list = ["root"] }
}
terraform {
  extra_arguments "replaced" {
    commands  = ["plan"]
    arguments = ["-var", "replaced=root", "-var=dropped=root"]
  }
  extra_arguments "inherited" {
    commands  = get_terraform_commands_that_need_vars()
    arguments = ["-var", "inherited=a=b", "-var=in_place=root"]
  }
}
-- live/marker --
beside the root
-- live/team/marker --
beside the team
-- live/team/app/marker --
beside the unit
-- live/team/shared/values.hcl --
locals {
  seen = [get_terragrunt_dir(), get_parent_terragrunt_dir(), path_relative_to_include(), path_relative_from_include(),
    file("marker"), find_in_parent_folders("marker")]
}
-- live/team/shared/marker --
beside the values
-- live/team/deep.hcl --
inputs = {
  deep_paths = [path_relative_to_include(), path_relative_from_include()]
  deep       = { list = ["team"], map = { team = 1, all = "team" } }
}
-- live/team/shallow.hcl --
inputs = { shallow = { team = 1 }, between = { team = 1, list = ["team"] } }
-- live/team/apart.hcl --
locals { name = "apart" }
inputs = { apart = "merged" }
terraform {
  extra_arguments "apart" {
    commands  = ["plan"]
    arguments = ["-var", "apart=argument"]
  }
}
-- live/team/app/terragrunt.hcl --
include "root" {
  path           = find_in_parent_folders("root.hcl")
  merge_strategy = "deep"
}
include "deep" {
  path           = "../deep.hcl"
  merge_strategy = "deep"
}
include "shallow" { path = "../shallow.hcl" }
include "apart" {
  path           = "../apart.hcl"
  merge_strategy = "no_merge"
  expose         = true
}
inputs = {
  own_paths = [path_relative_to_include("root"), path_relative_from_include("deep"), get_parent_terragrunt_dir("deep"),
    get_repo_root(), get_path_from_repo_root(), get_path_to_repo_root()]
  own_read    = read_terragrunt_config("../shared/values.hcl").locals.seen
  own_absent  = read_terragrunt_config("absent.hcl", { locals = { a = "fallback" } }).locals.a
  exposed     = [include.apart.locals.name, include.apart.inputs.apart]
  deep        = { list = ["unit"], map = { unit = 1, all = "unit" }, emptied = "", gone = null }
  shallow     = { unit = 1 }
  environment = "input"
  argument    = "input"
  two_dashes  = "input"
  text        = "{ a = 1 }"

  parsed_input = "{ a = 1 }"
}
terraform {
  extra_arguments "replaced" {
    commands  = ["plan"]
    arguments = ["-var", "replaced=unit", "-var", "in_place=unit"]
  }
  extra_arguments "own" {
    commands           = ["plan"]
    arguments          = ["-var-file", "named.tfvars", "-var", "argument=unit", "--var", "two_dashes=unit",
      "--var-file=dashes.tfvars", "-var", "required=argument", "-var", "parsed_map={ a = 1 }"]
    required_var_files = ["required.tfvars"]
    optional_var_files = ["${get_terragrunt_dir()}/optional.tfvars", "absent.tfvars"]
    env_vars           = { TF_VAR_environment = "variable", TF_VAR_parsed_list = " [1]" }
  }
  extra_arguments "other" {
    commands  = ["destroy"]
    arguments = ["-var", "argument=destroy"]
  }
}
-- live/team/app/named.tfvars --
argument = "named"
named    = "named"
-- live/team/app/dashes.tfvars --
dashes_file = "dashes"
-- live/team/app/required.tfvars --
required = "required"
optional = "required"
-- live/team/app/optional.tfvars --
optional = "optional"
`

func TestTerragruntInputsAreThoseOfItsPlan(t *testing.T) {
	var code strings.Builder
	types := map[string]hcl.Expression{}
	for kind, names := range map[string]string{
		"any": "root_paths root_read root_tfvars deep shallow between deep_paths own_paths own_read exposed " +
			"parsed_map parsed_list parsed_input",
		"string": "root_file replaced dropped inherited in_place apart own_absent environment argument two_dashes " +
			"named dashes_file required optional text",
	} {
		for name := range strings.FieldsSeq(names) {
			types[name] = &hclsyntax.ScopeTraversalExpr{Traversal: hcl.Traversal{hcl.TraverseRoot{Name: kind}}}
			fmt.Fprintf(&code, "variable %q {\n  type = %s\n  default = \"unset\"\n}\n", name, kind)
		}
	}
	tree := trialTree(t, unitWithLayers+"-- live/team/app/main.tf --\n"+code.String())
	mustRun(t, tree, "git", "init", "-q")
	unit, b := readUnit(tree, "live/team/app")
	mustRun(t, unit.Path, "terragrunt", "run", "--", "plan", "-out=plan")
	given := gjson.Get(mustRun(t, unit.WorkDir(), "tofu", "show", "-json", "plan"), "variables").Map()
	if len(given) != strings.Count(code.String(), "variable") {
		t.Fatalf("the plan has the variables %v", given)
	}
	settings, arguments := unit.Inputs(b)
	for name, want := range given {
		input := b.Lookup(arguments, name, b.Lookup(settings, name, b.String("unset")))
		value := b.Value(b.FromText(input, types[name]))
		if strings.HasPrefix(name, "parsed_") && !value.IsKnown() {
			continue // Terraform parses the text.
		}
		if got, err := (ctyjson.SimpleJSONValue{Value: value}).MarshalJSON(); err != nil {
			t.Errorf("%s is %#v, and Terragrunt gives %s", name, value, want)
		} else if diff := cmp.Diff(want.Get("value").Value(), gjson.ParseBytes(got).Value()); diff != "" {
			t.Errorf("%s differs from what Terragrunt gives:\n%s", name, diff)
		}
	}
}
