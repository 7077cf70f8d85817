package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/policy"
)

// MayBePolicy goes by a target's name. A file that others extend can have any name of this kind.
func MayBePolicy(target string) bool {
	return filepath.Ext(target) == filepath.Ext(policy.FileName) && filepath.Base(target) != config.UnitFile
}

// policyAt returns the path by which a run knows a policy file, or "" for any other target.
func (w *Workspace) policyAt(target string) string {
	if !MayBePolicy(target) {
		return ""
	}
	dir, err := w.resolve(filepath.Dir(target))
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
// their place or through extends. It uses up the workspace.
func (w *Workspace) WithGoverned(ctx context.Context, targets []string) (widened []string) {
	modulesIn := map[string][]*directory{}
	for _, target := range targets {
		path := w.policyAt(target)
		if path == "" {
			widened = append(widened, target)
			continue
		}
		top := repositoryOf(filepath.Dir(path))
		if top == "" && config.Within(path, w.project.Cwd) {
			top = w.project.Cwd
		}
		top = cmp.Or(top, filepath.Dir(path))
		if modulesIn[top] == nil {
			// The run itself reports what cannot be read among the files that count.
			modulesIn[top], _, _ = w.discover(ctx, []string{w.project.Display(top)})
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
func (w *Workspace) governedBy(path, top string, modules []*directory) (targets []string) {
	governors, follows, mixed := map[*directory]*policyFile{}, map[*policyFile]bool{}, map[string]bool{}
	for _, module := range modules {
		governor, _ := w.policyFor(module.Path) // the run reports a broken one
		if _, known := follows[governor]; !known {
			follows[governor] = slices.ContainsFunc(governor.chain, func(file *policyFile) bool { return file.path == path || w.leadsTo(file.path, path) })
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
			for dir != filepath.Dir(governor.path) && dir != top && !mixed[filepath.Dir(dir)] {
				dir = filepath.Dir(dir)
			}
			targets = append(targets, w.project.Display(dir))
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
func (w *Workspace) filesWithin(top string, module *directory) (names []string) {
	for _, name := range module.named {
		if resolved, err := w.FS.Resolve(filepath.Join(module.Path, name)); err == nil && config.Within(resolved, top) {
			names = append(names, filepath.Join(module.Dir, name))
		}
	}
	return names
}
