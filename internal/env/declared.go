package env

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// declarations holds the environment blocks of every policy in a repository.
type declarations struct {
	byRoot map[string][]*policy.Environment
	errs   []error
}

// DeclarationErrors says what is wrong with the environment blocks of the repository around a directory.
func (r *Repository) DeclarationErrors(dir string) []error { return r.indexAround(dir).declared().errs }

func (x *index) readDeclarations() declarations {
	found, seen := declarations{byRoot: map[string][]*policy.Environment{}}, map[*policy.File]bool{}
	for i, dir := range x.tree.Dirs {
		if i > 0 && !slices.Contains(dir.Others, policy.FileName) { // the top may lie below a policy
			continue
		}
		governing, _ := x.Policies.For(dir.Path) // a broken policy stops the directories that it governs
		for _, file := range governing.Chain {
			for i := 0; file.Policy != nil && !seen[file] && i < len(file.Environments); i++ {
				block := &file.Environments[i]
				root, err := x.rootOf(block)
				if err = cmp.Or(err, checkDistinct(block, found.byRoot[root])); err != nil {
					found.errs = append(found.errs, err)
				} else {
					found.byRoot[root] = append(found.byRoot[root], block)
				}
			}
			seen[file] = true
		}
	}
	return found
}

// rootOf checks that a block's root and files exist.
func (x *index) rootOf(block *policy.Environment) (string, error) {
	root, err := x.FS.Resolve(block.Root.Value)
	listing, _, _ := x.List(root, root)
	if err != nil || listing.Len() == 0 && !terragrunt.IsUnit(x.FS, root) {
		return "", source.ErrorAt(block.Root.At, fmt.Sprintf(
			"%s is neither a root module nor a Terragrunt unit; set root to one, as a path from this file's directory",
			x.Display(block.Root.Value)))
	}
	for i, file := range slices.Concat(block.VarFiles, block.BackendConfig) {
		isSetting := i >= len(block.VarFiles) && strings.Contains(file.Value, "=")
		if path := files.From(root, file.Value); !isSetting && (!x.FS.Exists(path) || x.FS.IsDir(path)) {
			return "", source.ErrorAt(file.At, fmt.Sprintf("there is no file %s; the path starts at the root, %s",
				x.Display(path), x.Display(root)))
		}
	}
	return root, nil
}

// declaredAt returns the environments that blocks give the directory of a plain one, or nil.
func (x *index) declaredAt(plain Environment) (all []*Environment) {
	for _, block := range x.declared().byRoot[plain.Path] {
		each := plain
		each.Name, each.Declared, each.Workspace = block.Name, block, workspaceOf(block)
		each.VarFiles, each.BackendConfig = values(block.VarFiles), values(block.BackendConfig)
		all = append(all, &each)
	}
	return all
}

func values(texts []policy.Text) (values []string) {
	for _, text := range texts {
		values = append(values, text.Value)
	}
	return values
}

// DefaultWorkspace is the one that every backend has.
const DefaultWorkspace = "default"

func workspaceOf(block *policy.Environment) string {
	return cmp.Or(block.Workspace.Value, DefaultWorkspace)
}

// checkDistinct compares a block with the earlier ones of its root. Two that shared a state would plan one's objects
// with the other's values.
func checkDistinct(block *policy.Environment, others []*policy.Environment) error {
	for _, other := range others {
		where := fmt.Sprintf("%s:%d", other.At.Filename, other.At.Start.Line)
		switch {
		case other.Name == block.Name:
			return source.ErrorAt(block.At, fmt.Sprintf(
				"this root has another environment called %q, at %s; rename one, or delete it", block.Name, where))
		case (other.BackendConfig == nil) != (block.BackendConfig == nil):
			return source.ErrorAt(block.At, fmt.Sprintf(
				"only one of this block and the environment %q at %s has backend_config, so the other would get "+
					"whichever state init chose last; give it to both", other.Name, where))
		case workspaceOf(other) == workspaceOf(block) &&
			slices.Equal(values(other.BackendConfig), values(block.BackendConfig)):
			return source.ErrorAt(block.At, fmt.Sprintf(
				"this is the same state as the environment %q at %s; give it its own workspace or backend_config",
				other.Name, where))
		}
	}
	return nil
}

// CheckDeclarations says what is wrong with the environment blocks of each repository in which a policy that has
// been read holds any. It asks no backend, so it looks for a workspace only among those that are kept in the root.
func (r *Repository) CheckDeclarations() (errs []error) {
	seen := map[*index]bool{}
	for _, file := range r.Policies.Files() {
		if file.Environments == nil || seen[r.indexAround(filepath.Dir(file.Path))] {
			continue
		}
		x := r.indexAround(filepath.Dir(file.Path))
		seen[x], errs = true, append(errs, x.declared().errs...)
		for _, root := range slices.Sorted(maps.Keys(x.declared().byRoot)) {
			kept := r.localWorkspaces(root)
			for _, block := range x.declared().byRoot[root] {
				if name := workspaceOf(block); kept != nil && name != DefaultWorkspace && !slices.Contains(kept, name) {
					errs = append(errs, source.ErrorAt(block.Workspace.At, fmt.Sprintf(
						"%s has no workspace named %s; it has %s", r.Display(root), name, strings.Join(kept, ", "))))
				}
			}
		}
	}
	return errs
}
