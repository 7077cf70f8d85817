package trial

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
)

// The setup-terraform and setup-opentofu actions give the program this suffix, and its name to a wrapper that
// copies all output into the job's.
const behindWrapper = "-bin"

// namedBinary is the CLI that the user asked for, or "".
func namedBinary(flag string) string { return cmp.Or(flag, os.Getenv("TFIGNORE_BINARY")) }

func dataDirOf(dir string, env variables) string { return files.DataDir(dir, env.get("TF_DATA_DIR")) }

// chooseCLI returns the named program, or else the one that initialised a root, whose modules start with its own
// directory. With no sign of either it takes the usual one.
func chooseCLI(named, usual string, modules ...string) (string, error) {
	candidates := []string{named}
	if named == "" {
		candidates = []string{usual, "terraform", "tofu"}
		switch tofu, terraform := signsOf(modules); {
		case tofu && terraform && lookUp("tofu") != "" && lookUp("terraform") != "":
			return "", outcome.Refuse("both Terraform and OpenTofu have left their marks in "+modules[0],
				"which one do you run there? Name it with --binary or TFIGNORE_BINARY")
		case tofu:
			candidates[0] = "tofu"
		case terraform:
			candidates[0] = "terraform"
		}
	}
	for _, candidate := range candidates {
		if path := lookUp(candidate); path != "" {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("cannot find %s; install it, or name it with --binary", cmp.Or(named, "terraform or tofu"))
}

// usualCLI is for a root with no provider, in which init leaves no sign. A local state has its writer's version.
func (r *Root) usualCLI() string {
	tofu := r.cli
	if tofu.path = lookUp("tofu"); r.named != "" || tofu.path == "" || exists(filepath.Join(r.dir, files.LockName)) {
		return "terraform"
	}
	others, _ := fs.Glob(os.DirFS(r.dir), localWorkspaces+"/*/terraform.tfstate") // The pattern is well formed.
	for _, name := range append([]string{"terraform.tfstate"}, others...) {
		state, _ := os.ReadFile(filepath.Join(r.dir, name))
		if writer := gjson.GetBytes(state, "terraform_version").Str; writer != "" {
			about, _ := tofu.run(r.life, "version", "-json") // One that cannot run has not written it.
			if gjson.GetBytes(about, "terraform_version").Str == writer {
				return "tofu"
			}
			break
		}
	}
	return "terraform"
}

func lookUp(name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		return ""
	}
	if unwrapped, err := exec.LookPath(path + behindWrapper); err == nil {
		return unwrapped
	}
	return path
}

// signsOf trusts the lock file's heading most, since either program can install from the other's registry.
func signsOf(modules []string) (tofu, terraform bool) {
	text, _ := os.ReadFile(filepath.Join(modules[0], files.LockName))
	lock := string(text)
	tofu, terraform = strings.Contains(lock, `"tofu init"`), strings.Contains(lock, `"terraform init"`)
	if !tofu && !terraform {
		uses := func(host string) bool {
			return strings.Contains(lock, host) ||
				exists(filepath.Join(dataDirOf(modules[0], os.Environ()), "providers", host))
		}
		tofu, terraform = uses("registry.opentofu.org"), uses("registry.terraform.io")
	}
	if tofu || terraform {
		modules = modules[:1] // A shared module may bring files for both.
	}
	return tofu || slices.ContainsFunc(modules, hasTofuFiles), terraform
}

func hasTofuFiles(dir string) bool {
	return slices.ContainsFunc(configurationIn(dir), func(name string) bool {
		return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tofu")
	})
}

// configurationIn names a module's files. The plan reports a directory that cannot be read.
func configurationIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if files.IsConfig(entry.Name()) && !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}
