package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// The five built-in providers together have 32 MiB and 1.4 million keys.
const (
	maxSchemaBytes = 96 << 20
	maxSchemaKeys  = 3_000_000
)

// cacheDir returns "" if the user has no home to keep a cache in.
func cacheDir() string {
	if dir := os.Getenv("TFIGNORE_CACHE_DIR"); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "tfignore")
	}
	return ""
}

func (run *invocation) catalog(given ...*schema.Provider) (*schema.Catalog, error) {
	for _, name := range run.schemaFiles {
		data, err := untilInterrupted(run.ctx, func() ([]byte, error) {
			return source.ReadArgument(name, maxSchemaBytes)
		})
		if err != nil {
			return nil, err
		}
		if bytes.Count(data, []byte(":")) > maxSchemaKeys {
			return nil, &source.Error{File: name, Text: fmt.Sprintf("past the limit of %d keys; "+
				"dump fewer providers, or use tfignore schema pull", maxSchemaKeys)}
		}
		providers, err := schema.ReadJSON(data)
		if err != nil {
			return nil,
				&source.Error{File: name, Text: err.Error() + "; make one with: terraform providers schema -json"}
		}
		given = append(given, providers...)
	}
	return schema.NewCatalog(cacheDir(), given...), nil
}

func (run *invocation) workspace(given ...*schema.Provider) (*workspace.Workspace, error) {
	catalog, err := run.catalog(given...)
	if err != nil {
		return nil, err
	}
	return workspace.New(workspace.Options{Catalog: catalog, Exclude: run.exclude, Modules: run.modules,
		SeesOverrides: run.command.name == "audit",
		Selector:      policy.Selector{Types: run.types, Resources: run.resources}})
}

func (run *invocation) targets() []string {
	if len(run.args) == 0 {
		return []string{"."}
	}
	return run.args
}

func (run *invocation) visitTargets(visit workspace.Visitor) (outcome.Outcome, error) {
	w, err := run.workspace()
	if err != nil {
		return outcome.Outcome{}, err
	}
	run.showDirectories(w)
	out, err := w.Run(run.ctx, run.targets(), visit)
	return out, run.explainTarget(err)
}

func (run *invocation) showDirectories(w *workspace.Workspace) {
	run.startProgress(func() string { return fmt.Sprintf("%d of %d directories", w.Done.Load(), w.Total.Load()) })
}

// explainTarget points out that a missing target may have been meant as the value of --modules.
func (run *invocation) explainTarget(err error) error {
	if errors.As(err, new(*source.Error)) && slices.Contains(run.modules, "*") {
		return usage(err.Error(), "; to select modules, write --modules=GLOB with the =")
	}
	return err
}
