package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// unversioned stands for the version of a built-in provider, or of one under development.
const unversioned = "0.0.0"

// asker runs a command of the CLI, and words its failure for the user.
type asker func(args ...string) ([]byte, error)

// Pull stores the schemas of the providers installed for a root module or a
// Terragrunt unit, and returns them.
func Pull(ctx context.Context, dir, binary, cacheDir string) ([]*schema.Provider, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, source.FileError(dir, err)
	}
	// Before 1.0, Terragrunt initialised a unit with no source in place.
	if IsUnit(dir) && !exists(filepath.Join(dir, ".terraform")) {
		return pullUnit(ctx, dir, binary, cacheDir)
	}
	path, err := findCLI(dir, namedBinary(binary), "terraform")
	if err != nil {
		return nil, err
	}
	cli := program{path, dir, os.Environ()}
	return dumpSchemas(func(args ...string) ([]byte, error) {
		text, err := cli.run(ctx, args...)
		if err == nil || ctx.Err() != nil {
			return text, err
		}
		if failed := (*exitError)(nil); errors.As(err, &failed) {
			err = errors.New(strings.Join(strings.Fields(string(failed.stderr)), " "))
		}
		return nil, fmt.Errorf("%s %s failed in %s; run %s init there first. It said: %w",
			cli.name(), strings.Join(args, " "), dir, cli.name(), err)
	}, cli.name(), dir, cacheDir)
}

func pullUnit(ctx context.Context, dir, binary, cacheDir string) (_ []*schema.Provider, err error) {
	private, err := makePrivateDir()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(private)) }()
	unit, err := prepareUnit(ctx, dir, binary, private)
	if err != nil {
		return nil, err
	}
	cli := unit.cli
	cli.env = cli.env.without("TF_CLI_ARGS")
	return dumpSchemas(func(args ...string) ([]byte, error) {
		text, err := cli.run(ctx, args...)
		return text, explain(err, cli.name()+" "+args[0], dir, "run terragrunt init there first", nil)
	}, cli.name(), dir, cacheDir)
}

// dumpSchemas asks every installed provider for its schema. It stores them unless cacheDir is empty.
func dumpSchemas(ask asker, cli, dir, cacheDir string) ([]*schema.Provider, error) {
	dump, err := ask("providers", "schema", "-json", "-no-color")
	if err != nil {
		return nil, err
	}
	providers, err := schema.ReadJSON(dump)
	if err != nil {
		return nil, fmt.Errorf("the output of %s providers schema in %s is of no use: %w; name a root module that has had init",
			cli, dir, err)
	}
	versions, err := installedVersions(ask, cli)
	if err != nil {
		return nil, err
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

func installedVersions(ask asker, cli string) (map[string]string, error) {
	text, err := ask("version", "-json")
	if err != nil {
		return nil, err
	}
	var reply struct {
		Selections map[string]string `json:"provider_selections"`
	}
	if err := json.Unmarshal(text, &reply); err != nil {
		return nil, fmt.Errorf("cannot read the output of %s version -json: %w", cli, err)
	}
	versions := map[string]string{}
	for address, version := range reply.Selections {
		versions[schema.NormalizeSource(address)] = version
	}
	return versions, nil
}
