package files

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// OverrideName is the one file that tfignore keeps in an installed module. The module's own files are never edited.
const OverrideName = "tfignore_override.tf"

// LockName is the file in which init records the versions of providers.
const LockName = ".terraform.lock.hcl"

// DataDir returns the directory that init fills for a root. Setting is the value of TF_DATA_DIR.
func DataDir(root, setting string) string { return From(root, cmp.Or(setting, ".terraform")) }

// IsConfig reports whether Terraform or OpenTofu loads a file of this name as code.
func IsConfig(name string) bool {
	base := strings.TrimSuffix(name, ".json")
	return name[0] != '.' && (strings.HasSuffix(base, ".tf") || strings.HasSuffix(base, ".tofu"))
}

// IsOverride reports whether a file of code is merged into the module's others.
func IsOverride(name string) bool {
	return Stem(name) == "override" || strings.HasSuffix(Stem(name), "_override")
}

// Stem returns a file's name without .tf, .tofu or their JSON forms.
func Stem(name string) string {
	name = strings.TrimSuffix(name, ".json")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// IsVariables reports whether a file of this name holds values for variables.
func IsVariables(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
}

// IsAutomatic reports whether Terraform loads a variable file of this name without -var-file.
func IsAutomatic(name string) bool {
	base := strings.TrimSuffix(name, ".json")
	return base == "terraform.tfvars" || strings.HasSuffix(base, ".auto.tfvars")
}

// IsLoaded reports whether Terraform or OpenTofu loads a file of this name by itself, as code or as variables.
func IsLoaded(name string) bool { return IsConfig(name) || IsAutomatic(name) }

// BackendExtension is the one that Terraform recommends for a file of backend settings.
const BackendExtension = ".tfbackend"

// MayHoldBackend reports whether people give a file of backend settings such a name.
func MayHoldBackend(name string) bool {
	return name[0] != '.' &&
		slices.Contains([]string{BackendExtension, ".hcl", ".conf", ".config", ".cfg", ".tfvars"}, filepath.Ext(name))
}

// IsComponents reports whether a file of this name declares the components of a Terraform stack.
func IsComponents(name string) bool {
	base := strings.TrimSuffix(strings.TrimSuffix(name, ".json"), ".hcl")
	return base != name && (strings.HasSuffix(base, ".tfcomponent") || strings.HasSuffix(base, ".tfstack"))
}
