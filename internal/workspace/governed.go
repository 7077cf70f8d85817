package workspace

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/internal/walk"
)

// MayBePolicy goes by a target's name. A file that others extend can have any name of this kind.
func MayBePolicy(target string) bool {
	return filepath.Ext(target) == filepath.Ext(policy.FileName) && !terragrunt.IsOwnFile(filepath.Base(target))
}

// policyAt returns the path by which a run knows a policy file, or "" for any other target.
func (w *Workspace) policyAt(target string) string {
	if !MayBePolicy(target) {
		return ""
	}
	dir, err := w.Repository.Locate(filepath.Dir(target))
	if path := filepath.Join(dir, filepath.Base(target)); err == nil && w.FS.Exists(path) && !w.FS.IsDir(path) {
		return path
	}
	return ""
}

func (w *Workspace) policiesAmong(targets []string) (paths []string) {
	for _, target := range targets {
		if path := w.policyAt(target); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// WithGoverned adds to the targets whatever the policy files among them govern, by
// their place or through extends.
func (w *Workspace) WithGoverned(targets []string) (widened []string) {
	modulesIn := map[string][]*walk.Dir{}
	for _, target := range targets {
		path := w.policyAt(target)
		if path == "" {
			widened = append(widened, target)
			continue
		}
		top := files.RepositoryOf(filepath.Dir(path))
		if top == "" && files.Within(path, w.Repository.Cwd) {
			top = w.Repository.Cwd
		}
		top = cmp.Or(top, filepath.Dir(path))
		if modulesIn[top] == nil {
			// The run itself reports what cannot be read among the files that count.
			modulesIn[top] = slices.DeleteFunc(slices.Clone(w.Repository.Walk(w.Repository.Display(top), top).Dirs),
				func(dir *walk.Dir) bool { return dir.Len() == 0 })
		}
		governed := w.governedBy(path, top, modulesIn[top])
		if filepath.Base(path) == policy.FileName || governed == nil {
			widened = append(widened, target)
		}
		widened = append(widened, governed...)
	}
	return widened
}

// governedBy names the highest directories in which a policy file governs every
// module. Where another policy holds further down, it names the files.
func (w *Workspace) governedBy(path, top string, modules []*walk.Dir) (targets []string) {
	governors, follows, mixed := map[*walk.Dir]*policy.Governing{}, map[*policy.Governing]bool{}, map[string]bool{}
	for _, module := range modules {
		governor, _ := w.Repository.Policies.For(module.Path) // the run reports a broken one
		if _, known := follows[governor]; !known {
			follows[governor] = slices.ContainsFunc(governor.Chain, func(file *policy.File) bool {
				return file.Path == path || w.leadsTo(file.Path, path)
			})
		}
		if follows[governor] {
			governors[module] = governor
			continue
		}
		for dir := module.Path; !mixed[dir]; dir = filepath.Dir(dir) {
			mixed[dir] = true
		}
	}
	for _, module := range modules {
		switch governor, dir := governors[module], module.Path; {
		case governor == nil:
		case mixed[dir]:
			targets = append(targets, w.filesWithin(top, module)...)
		default:
			for dir != filepath.Dir(governor.Chain[0].Path) && dir != top && !mixed[filepath.Dir(dir)] {
				dir = filepath.Dir(dir)
			}
			targets = append(targets, w.Repository.Display(dir))
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

func (w *Workspace) leadsTo(link, path string) bool {
	resolved, _ := w.FS.Resolve(link)
	return resolved == path
}

// filesWithin leaves out a link that leads out of top, since to name it would let a fix write there.
func (w *Workspace) filesWithin(top string, module *walk.Dir) (names []string) {
	for _, name := range module.Wanted {
		if resolved, err := w.FS.Resolve(filepath.Join(module.Path, name)); err == nil && files.Within(resolved, top) {
			names = append(names, filepath.Join(module.Dir, name))
		}
	}
	return names
}
