package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

const builtIn = "terraform.io/builtin/terraform"

// Plan returns show -json of a plan in which only the changed files differ. Their
// paths are absolute, without links, and nil contents mean that the file is absent.
// Terraform files that this root does not use are passed over. Every plan of a Root
// runs at the same path, so one with no changes is a control for the others.
func (r *Root) Plan(ctx context.Context, changed map[string][]byte, args []string) (_ []byte, err error) {
	if err := CheckArgs(args); err != nil {
		return nil, err
	}
	ctx, done, err := r.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	placed, err := r.place(changed)
	if err != nil {
		return nil, err
	}
	// Some backends create the state of a workspace that is planned and does not exist.
	if r.workspace() != "default" {
		if err := r.listWorkspaces(ctx); err != nil {
			return nil, err
		}
	}
	count := 0
	for path, text := range placed {
		count++
		undo, failed := r.standIn.put(path, text, filepath.Join(r.private, fmt.Sprint("aside-", count)))
		if failed != nil {
			return nil, failed
		}
		defer func() { err = joinLater(err, undo()) }()
	}
	file := filepath.Join(r.private, "plan")
	defer func() { err = joinLater(err, os.RemoveAll(file)) }()
	ours := []string{"-lock=false", "-input=false", "-json", "-out=" + file}
	if _, err := r.ask(ctx, slices.Concat([]string{"plan"}, r.args, args, ours)...); err != nil {
		return nil, err
	}
	return r.ask(ctx, "show", "-json", file)
}

// joinLater leaves err as it is unless cleaning up failed too.
func joinLater(err, cleanup error) error {
	if cleanup == nil {
		return err
	}
	return errors.Join(err, cleanup)
}

func (r *Root) ask(ctx context.Context, args ...string) ([]byte, error) {
	text, err := r.cli.run(ctx, args...)
	advice := "run " + r.userProgram() + " plan there for the full text"
	return text, explain(err, r.cli.name()+" "+args[0], r.shown, advice, r.userPath)
}

// userPath turns the CLI's name for a file into the one that the user can open.
func (r *Root) userPath(name string) string {
	name, _ = rebase(name, r.standIn.at(rootOf(r.dir)), rootOf(r.dir))
	path := absolute(r.dir, name)
	for _, dir := range r.origins(filepath.Dir(path)) {
		if original := filepath.Join(dir, filepath.Base(path)); exists(original) {
			path = original
			break
		}
	}
	if current, err := resolve("."); err == nil {
		path, _ = rebase(path, current, "")
	}
	return path
}

// Workspaces names the workspace that Plan plans, and the backend's others.
func (r *Root) Workspaces(ctx context.Context) (planned string, others []string, err error) {
	ctx, done, err := r.begin(ctx)
	if err != nil {
		return "", nil, err
	}
	defer done()
	if err := r.listWorkspaces(ctx); err != nil {
		return "", nil, err
	}
	planned = r.workspace()
	return planned, slices.DeleteFunc(slices.Clone(r.workspaces), func(name string) bool { return name == planned }), nil
}

func (r *Root) workspace() string {
	selected, _ := os.ReadFile(r.standIn.at(filepath.Join(r.dataDir, "environment")))
	return cmp.Or(r.cli.env.get("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
}

func (r *Root) listWorkspaces(ctx context.Context) error {
	// These backends may have a single state, and then fail to list it.
	if r.backend == "http" || r.backend == "remote" && r.workspace() == "default" {
		r.workspaces = []string{"default"}
	}
	if r.workspaces == nil {
		text, err := r.ask(ctx, "workspace", "list", "-no-color")
		if err != nil {
			return err
		}
		for line := range strings.Lines(string(text)) {
			if words := strings.Fields(strings.TrimPrefix(line, "*")); len(words) == 1 && strings.IndexByte(line, ' ') <= 1 {
				r.workspaces = append(r.workspaces, words[0])
			}
		}
	}
	// A cloud block can select a workspace by itself, and never has a default one.
	if name := r.workspace(); name != "default" && !slices.Contains(r.workspaces, name) {
		return outcome.Refuse(r.shown+" has no workspace named "+name, "select one that exists")
	}
	return nil
}

// Schemas returns the exact schemas of the installed providers. It asks them
// only if the version of one is neither embedded nor in cacheDir, which may be "".
func (r *Root) Schemas(ctx context.Context, cacheDir string) ([]*schema.Provider, error) {
	ctx, done, err := r.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	ask := func(args ...string) ([]byte, error) { return r.ask(ctx, args...) }
	versions, err := installedVersions(ask, r.cli.name())
	if err != nil {
		return nil, err
	}
	catalog := schema.NewCatalog(cacheDir)
	var providers []*schema.Provider
	for address, version := range versions {
		found := catalog.Find(address, version)
		if len(found) == 0 || found[0].Fit != schema.Exact {
			return dumpSchemas(ask, r.cli.name(), r.shown, cacheDir)
		}
		providers = append(providers, found[0].Provider)
	}
	own, err := r.builtInSchema(ctx, cacheDir)
	if err != nil {
		return nil, err
	}
	providers = append(providers, own...)
	slices.SortFunc(providers, func(a, b *schema.Provider) int { return cmp.Compare(a.Source, b.Source) })
	return providers, nil
}

// builtInSchema asks in an empty module, which starts no provider. The cache
// will not do, since this schema follows the CLI and has no version.
func (r *Root) builtInSchema(ctx context.Context, cacheDir string) ([]*schema.Provider, error) {
	cli := program{r.cli.path, filepath.Join(r.private, "built-in"), r.cli.env.without("TF_DATA_DIR=", "TF_WORKSPACE=", "PWD=")}
	if err := os.MkdirAll(cli.dir, 0o700); err != nil {
		return nil, err
	}
	module := `terraform {
  required_providers {
    terraform = { source = "` + builtIn + `" }
  }
}
`
	if err := os.WriteFile(filepath.Join(cli.dir, "main.tf"), []byte(module), 0o600); err != nil {
		return nil, err
	}
	return dumpSchemas(func(args ...string) ([]byte, error) {
		text, err := cli.run(ctx, args...)
		return text, explain(err, cli.name()+" "+args[0], "an empty module", "see whether "+cli.name()+" works", nil)
	}, cli.name(), r.shown, cacheDir)
}
