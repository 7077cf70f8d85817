// Package pull fills the schema cache from the providers that init installed.
// It is the only part of tfignore that runs Terraform or OpenTofu.
package pull

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// Schemas stores the schemas of the providers installed in dir, and returns them.
func Schemas(dir, binary, cacheDir string) ([]*schema.Provider, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, source.FileError(dir, err)
	}
	program, err := findProgram(dir, cmp.Or(binary, os.Getenv("TFIGNORE_BINARY")))
	if err != nil {
		return nil, err
	}
	dump, err := output(program, dir, "providers", "schema", "-json", "-no-color")
	if err != nil {
		return nil, err
	}
	providers, err := schema.ReadJSON(dump)
	if err != nil {
		return nil, fmt.Errorf("the output of %s providers schema in %s is of no use: %w; name a root module that has had init", filepath.Base(program), dir, err)
	}
	versions, err := installedVersions(program, dir)
	if err != nil {
		return nil, err
	}
	for _, provider := range providers {
		// A built-in provider, or one under development, has no version of its own.
		provider.Version, provider.Origin = cmp.Or(versions[provider.Source], "0.0.0"), "cache"
		if err := schema.Store(cacheDir, provider, provider.Version); err != nil {
			return nil, fmt.Errorf("cannot store the schema of %s: %w", provider, err)
		}
	}
	return providers, nil
}

// findProgram prefers the CLI that wrote the lock file, since the other would
// look for the providers under its own registry's name.
func findProgram(dir, named string) (string, error) {
	candidates := []string{"terraform", "tofu"}
	if lock, _ := os.ReadFile(filepath.Join(dir, ".terraform.lock.hcl")); bytes.Contains(lock, []byte("registry.opentofu.org")) {
		slices.Reverse(candidates)
	}
	if named != "" {
		candidates = []string{named}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("cannot find %s; install it, or name it with --binary", strings.Join(candidates, " or "))
}

func output(program, dir string, args ...string) ([]byte, error) {
	command := exec.Command(program, args...)
	command.Dir = dir
	command.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	text, err := command.Output()
	if failed := (*exec.ExitError)(nil); errors.As(err, &failed) {
		err = errors.New(strings.Join(strings.Fields(string(failed.Stderr)), " "))
	}
	if err != nil {
		name := filepath.Base(program)
		return nil, fmt.Errorf("%s %s failed in %s; run %s init there first. It said: %w", name, strings.Join(args, " "), dir, name, err)
	}
	return text, nil
}

func installedVersions(program, dir string) (map[string]string, error) {
	text, err := output(program, dir, "version", "-json")
	if err != nil {
		return nil, err
	}
	var reply struct {
		Selections map[string]string `json:"provider_selections"`
	}
	if err := json.Unmarshal(text, &reply); err != nil {
		return nil, fmt.Errorf("cannot read the output of %s version -json: %w", filepath.Base(program), err)
	}
	versions := map[string]string{}
	for address, version := range reply.Selections {
		versions[schema.NormalizeSource(address)] = version
	}
	return versions, nil
}
