package trial

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// place puts the changes where the CLI will read them. It refuses one that
// might not take effect, since the plan would then be false evidence.
func (r *Root) place(s *standIn, changed map[string][]byte) error {
	if len(changed) == 0 {
		return nil
	}
	placed := map[string][]byte{}
	readers := r.readers(changed)
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		if resolved, err := filepath.EvalSymlinks(path); !filepath.IsAbs(path) || err == nil && resolved != path {
			return fmt.Errorf("the changed file %s is not named by an absolute path without links", path)
		}
		for _, reader := range readers[path] {
			owned, err := s.own(reader)
			if err != nil {
				return err
			}
			if !sameFile(path, s.at(owned)) {
				return outcome.Refuse(path+" is not what the plan of "+r.shown+" reads in its place",
					"run again if it was just edited; "+
						"if Terragrunt generates or leaves out a file of that name, edit the unit")
			}
			placed[owned] = changed[path]
		}
		switch {
		case len(readers[path]) > 0, r.isOthers(path):
		case r.unit != nil && path == r.unit.file():
			if err := r.placeOverrides(changed[path], placed); err != nil {
				return err
			}
		default:
			return outcome.Refuse("a trial of "+r.shown+" cannot be sure that a change to "+path+" takes effect",
				"make the change, and run a plan yourself")
		}
	}
	for path, text := range placed {
		if err := s.put(path, text); err != nil {
			return err
		}
	}
	return nil
}

// isOthers reports whether a file cannot change the root's plan, given that none of its modules reads it.
func (r *Root) isOthers(path string) bool {
	name := filepath.Base(path)
	return files.IsConfig(name) ||
		terragrunt.IsUnitFile(name) && (r.unit == nil || path != r.unit.file() && !r.unit.mayInclude(path))
}

// Reached returns those of some changed files that may change the root's plan.
func (r *Root) Reached(changed map[string][]byte) map[string][]byte {
	reached, readers := maps.Clone(changed), r.readers(changed)
	maps.DeleteFunc(reached, func(path string, _ []byte) bool { return readers[path] == nil && r.isOthers(path) })
	return reached
}

// readers finds, for each changed file, the files of this root's modules that are it, link to it or are copied from it.
func (r *Root) readers(changed map[string][]byte) map[string][]string {
	namesIn := map[string][]string{}
	for path := range changed {
		namesIn[filepath.Dir(path)] = append(namesIn[filepath.Dir(path)], filepath.Base(path))
	}
	readers := map[string][]string{}
	for _, module := range r.modules {
		for _, dir := range r.origins(module) {
			dir, err := resolve(dir)
			if err != nil {
				continue
			}
			note := func(path, name string) {
				if files.IsConfig(name) {
					readers[path] = append(readers[path], filepath.Join(module, name))
				}
			}
			for _, name := range namesIn[dir] {
				note(filepath.Join(dir, name), name)
			}
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				if entry.Type()&fs.ModeSymlink == 0 {
					continue
				}
				if path, err := resolve(filepath.Join(dir, entry.Name())); err == nil {
					note(path, entry.Name())
				}
			}
		}
	}
	return readers
}

// origins lists the directories that a module's files come from, with those that the user edits first.
func (r *Root) origins(module string) []string {
	if r.unit == nil {
		return []string{module}
	}
	working, inside := rebase(module, r.unit.cached, r.unit.working)
	if !inside {
		return []string{module}
	}
	var dirs []string
	if _, installed := rebase(module, r.dataDir, ""); !installed {
		// Terragrunt copies the source, and then the unit's own files over the root module.
		if dir, below := rebase(module, r.dir, r.unit.dir); below {
			dirs = append(dirs, dir)
		}
		if top, _ := terragrunt.LocalParts(files.Disk(), r.unit.dir, r.unit.config.Terraform.Source); top != "" {
			dir, _ := rebase(module, r.unit.cached, top)
			dirs = append(dirs, dir)
		}
	}
	return append(dirs, module, working)
}

// sameFile reports whether two files have the same contents, or are both absent.
func sameFile(a, b string) bool {
	textA, errA := os.ReadFile(a)
	textB, errB := os.ReadFile(b)
	return (errA == nil) == (errB == nil) && bytes.Equal(textA, textB)
}
