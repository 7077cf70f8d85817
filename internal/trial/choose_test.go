//go:build unix

package trial

import (
	"path/filepath"
	"testing"
)

func TestTheProgramIsTheOneThatInitialisedTheRoot(t *testing.T) {
	const (
		both        = "-- bin/tofu --\n-- bin/terraform --\n"
		lock        = "-- root/.terraform.lock.hcl --\n"
		byTerraform = lock + "# This file is maintained automatically by \"terraform init\".\n"
		byTofu      = lock + "# This file is maintained automatically by \"tofu init\".\n"
		question    = ""
	)
	for name, c := range map[string]struct{ files, want string }{
		"no sign":                 {both, "terraform"},
		"only one installed":      {"-- bin/tofu --\n" + byTerraform, "tofu"},
		"the other's registry":    {both + byTofu + "provider \"registry.terraform.io/a/b\" {}\n", "tofu"},
		"no lock file":            {both + "-- root/.terraform/providers/registry.opentofu.org/a --\n", "tofu"},
		"its own files":           {both + "-- root/a.tofu --\n", "tofu"},
		"a module's files":        {both + "-- module/a.tofu.json --\n", "tofu"},
		"a module for both":       {both + byTerraform + "-- module/a.tofu --\n", "terraform"},
		"files against the lock":  {both + byTerraform + "-- root/a.tofu --\n", question},
		"both registries":         {both + lock + "registry.terraform.io registry.opentofu.org\n", question},
		"setup-terraform wrapper": {both + "-- bin/terraform-bin --\n", "terraform-bin"},
	} {
		t.Run(name, func(t *testing.T) {
			tree(t, c.files)
			path, err := chooseCLI("", "terraform", "root", "module")
			if c.want == question {
				wantError(t, err, "both Terraform and OpenTofu")
			} else if filepath.Base(path) != c.want {
				t.Errorf("got %s and %v, want %s", path, err, c.want)
			}
		})
	}
}
