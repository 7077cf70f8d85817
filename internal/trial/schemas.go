package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// unversioned stands for the version of a built-in provider, or of one under development.
const unversioned = "0.0.0"

// Pull stores the schemas of the providers installed for a root module or a Terragrunt unit, and returns them.
func Pull(ctx context.Context, dir, binary, cacheDir string) (_ []*schema.Provider, err error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, source.FileError(dir, err)
	}
	private, err := makePrivateDir()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, private.remove()) }()
	cli, init := program{env: inherited(), shown: dir, private: private}, ""
	// Before 1.0, Terragrunt initialised a unit with no source in place.
	if isUnit(dir) && !exists(filepath.Join(dir, ".terraform")) {
		// No hook that waits for a plan runs for this command.
		unit, err := startUnit(ctx, private, dir, namedBinary(binary), "providers")
		if err != nil {
			return nil, err
		}
		defer unit.finish()
		cli, init = unit.cli, unit.name()
	} else {
		if cli.path, err = chooseCLI(namedBinary(binary), "terraform", dir); err != nil {
			return nil, err
		}
		if cli.dir, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
	}
	cli.env = cli.env.without("TF_CLI_ARGS")
	dump, err := cli.run(ctx, "providers", "schema", "-json", "-no-color")
	if failure := (*outcome.ProgramError)(nil); errors.As(err, &failure) {
		failure.Advice = "run " + cmp.Or(init, cli.name()) + " init there first"
	}
	if err != nil {
		return nil, err
	}
	// Terraform 0.13 has no lock file to read the versions from.
	text, err := cli.run(ctx, "version", "-json")
	if err != nil {
		return nil, err
	}
	var reply struct {
		Selections map[string]string `json:"provider_selections"`
	}
	if err := json.Unmarshal(text, &reply); err != nil {
		return nil, fmt.Errorf("cannot read the output of %s version -json: %w", cli.name(), err)
	}
	versions := map[string]string{}
	for address, version := range reply.Selections {
		versions[schema.NormalizeSource(address)] = version
	}
	return cli.storeSchemas(dump, versions, cacheDir)
}

// storeSchemas reads the output of providers schema. It stores nothing if cacheDir is empty.
func (p program) storeSchemas(dump []byte, versions map[string]string, cacheDir string) ([]*schema.Provider, error) {
	providers, err := schema.ReadJSON(dump)
	if err != nil {
		return nil, fmt.Errorf("the output of %s providers schema in %s is of no use: %w; "+
			"name a root module that has had init", p.name(), p.shown, err)
	}
	for _, provider := range providers {
		provider.Version, provider.Origin = cmp.Or(versions[provider.Source], unversioned), "cache"
		if cacheDir == "" {
			continue
		}
		if err := schema.Store(cacheDir, provider, provider.Version); err != nil {
			return nil, fmt.Errorf("cannot store the schema of %s: %w", provider, err)
		}
	}
	return providers, nil
}

// findSchemas asks the installed providers only if the version of one is neither embedded nor in the cache.
func (r *Root) findSchemas(s *standIn, cacheDir string) (providers []*schema.Provider, err error) {
	versions, catalog := lockedVersions(s.at(filepath.Join(r.dir, files.LockName))), schema.NewCatalog(cacheDir)
	for address, version := range versions {
		found := catalog.Find(address, version)
		if len(found) == 0 || found[0].Fit != schema.Exact {
			dump, err := r.ask(r.life, s, nil, "providers schema", "-json")
			if err != nil {
				return nil, err
			}
			return r.cli.storeSchemas(dump, versions, cacheDir)
		}
		providers = append(providers, found[0].Provider)
	}
	if r.mentions("terraform_data") {
		own, err := r.builtInSchema(cacheDir)
		if err != nil {
			return nil, err
		}
		providers = append(providers, own...)
	}
	slices.SortFunc(providers, func(a, b *schema.Provider) int { return cmp.Compare(a.Source, b.Source) })
	return providers, nil
}

// lockedVersions leaves it to the plan to report a lock file that is missing or damaged.
func lockedVersions(path string) map[string]string {
	body, err := files.View{FS: files.Disk()}.Parse(files.LockName, path)
	if err != nil {
		return nil
	}
	return config.LockedVersions(body)
}

// builtInSchema asks in a module of its own, which starts no provider. The cache
// will not do, since this schema follows the CLI and has no version.
func (r *Root) builtInSchema(cacheDir string) ([]*schema.Provider, error) {
	cli, dir := r.cli, r.private.join("built-in")
	cli.env = cli.env.without("TF_DATA_DIR=", "TF_WORKSPACE=", "TF_ENCRYPTION=")
	module := []byte(`resource "terraform_data" "any" {}`)
	err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "main.tf"), module, 0o600))
	if err != nil {
		return nil, err
	}
	dump, err := cli.run(r.life, "-chdir="+dir, "providers", "schema", "-json", "-no-color")
	if err != nil {
		return nil, err
	}
	return cli.storeSchemas(dump, nil, cacheDir)
}
