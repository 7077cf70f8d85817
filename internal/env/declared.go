package env

import (
	"cmp"
	"fmt"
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
				if root, err := x.rootOf(block); err != nil {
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
	values := func(texts []policy.Text) (values []string) {
		for _, text := range texts {
			values = append(values, text.Value)
		}
		return values
	}
	for _, block := range x.declared().byRoot[plain.Path] {
		each := plain
		each.Name, each.Declared, each.Workspace = block.Name, block, cmp.Or(block.Workspace.Value, "default")
		each.VarFiles, each.BackendConfig = values(block.VarFiles), values(block.BackendConfig)
		all = append(all, &each)
	}
	return all
}
