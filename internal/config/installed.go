package workspace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// installedModule is a record of the manifest that init writes.
type installedModule struct {
	Key, Dir string
}

func modulesDir(root string) string {
	dataDir := cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform")
	if !filepath.IsAbs(dataDir) {
		dataDir = filepath.Join(root, dataDir)
	}
	return filepath.Join(dataDir, "modules")
}

func (i installedModule) path(root string) string {
	if filepath.IsAbs(i.Dir) {
		return filepath.Clean(i.Dir)
	}
	return filepath.Join(root, filepath.FromSlash(i.Dir))
}

// readManifest returns the modules that init copied into a root module's data
// directory, which leaves out the local ones.
func readManifest(rootName, root string) ([]installedModule, error) {
	name := filepath.Join(modulesDir(rootName), "modules.json")
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	text, err := source.Read(name, source.MaxBytes)
	if err != nil {
		return nil, err
	}
	var manifest struct{ Modules []installedModule }
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, &source.Error{File: name, Text: fmt.Sprintf("not a module manifest (%s); run terraform init", err)}
	}
	return slices.DeleteFunc(manifest.Modules, func(record installedModule) bool {
		return record.Key == "" || !within(record.path(root), modulesDir(root))
	}), nil
}

// sharing returns the records whose directory is that of one of them.
func sharing(installed []installedModule, record installedModule) []installedModule {
	shared := slices.DeleteFunc(slices.Clone(installed), func(other installedModule) bool { return other.Dir != record.Dir })
	slices.SortFunc(shared, func(a, b installedModule) int { return cmp.Compare(a.Key, b.Key) })
	return shared
}

func (m *Module) readSharedBy() []string {
	installed, _ := readManifest(m.root, m.root) // it was read to find the module
	i := slices.IndexFunc(installed, func(record installedModule) bool { return record.Key == m.Call })
	if i < 0 {
		return []string{m.Call}
	}
	var calls []string
	for _, record := range sharing(installed, installed[i]) {
		calls = append(calls, record.Key)
	}
	return calls
}

// namesake picks the call by which messages name a shared directory: the one
// that the flags ask for, or else the policy.
func (w *Workspace) namesake(root string, installed []installedModule, record installedModule) installedModule {
	candidates := sharing(installed, record)
	if len(candidates) == 1 {
		return record
	}
	prefer := func(globs []string) {
		others := func(r installedModule) bool { return !policy.MatchCall(globs, r.Key) }
		if preferred := slices.DeleteFunc(slices.Clone(candidates), others); len(preferred) > 0 {
			candidates = preferred
		}
	}
	prefer(w.Modules)
	for _, glob := range w.Selector.Resources {
		call, _ := policy.SplitAddress(glob)
		prefer([]string{call})
	}
	if governing, err := w.policyFor(root); err == nil {
		for _, rule := range governing.Rules {
			prefer(rule.Modules)
		}
	}
	if slices.Contains(candidates, record) {
		return record
	}
	return candidates[0]
}

func (w *Workspace) listInstalled(root string, record installedModule) (*directory, error) {
	name := w.display(record.path(root))
	path, err := filepath.EvalSymlinks(record.path(root))
	if err != nil {
		return nil, &source.Error{File: name, Text: source.Cause(err).Error() + "; run terraform init"}
	}
	if home, _ := filepath.EvalSymlinks(modulesDir(root)); home == "" || !within(path, home) {
		return nil, outcome.Refuse(fmt.Sprintf("init linked the module %s to %s instead of copying it", record.Key, path),
			"name that directory as a target to edit it in place")
	}
	dir, err := listWhole(name, path)
	if err == nil {
		dir.root, dir.call = root, record.Key
	}
	return dir, err
}

// installedUnder returns the installed modules of the roots that --modules selects.
func (w *Workspace) installedUnder(roots []*directory, out *outcome.Outcome) []*directory {
	var found []*directory
	seen := map[string]bool{}
	for _, root := range roots {
		installed, err := readManifest(root.name, root.path)
		if err != nil {
			out.Report(outcome.Place{}, err)
		}
		for _, record := range installed {
			if !policy.MatchCall(w.Modules, record.Key) || w.excludedByFlag(root.name, root.path) {
				continue
			}
			if dir, err := w.listInstalled(root.path, w.namesake(root.path, installed, record)); err != nil {
				out.Report(outcome.Place{File: root.name}, err)
			} else if !seen[dir.path] {
				found, seen[dir.path] = append(found, dir), true
			}
		}
	}
	if len(found) == 0 {
		out.Note(outcome.Place{}, "--modules found no installed module to reach",
			"run terraform init in the root module first, and check the glob against the module's call name")
	}
	return found
}
