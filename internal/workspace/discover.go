package workspace

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// directory is a module before any of its files is read.
type directory struct {
	name  string // as messages call it
	path  string // absolute, with links resolved
	files []listedFile
	// root is the path of the root module, where that is known.
	root string
	// call is set for a module that init installed, as in "app.db".
	call string
}

type listedFile struct {
	name   string
	link   bool
	target bool // the user asked for it
}

// isConfig reports whether Terraform or OpenTofu loads a file of this name.
func isConfig(name string) bool {
	base := strings.TrimSuffix(name, ".json")
	return name[0] != '.' && (strings.HasSuffix(base, ".tf") || strings.HasSuffix(base, ".tofu"))
}

func list(name, path string) (*directory, []fs.DirEntry, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, nil, source.FileError(name, err)
	}
	dir := &directory{name: name, path: path}
	for _, entry := range entries {
		if link := entry.Type()&fs.ModeSymlink != 0; (link || entry.Type().IsRegular()) && isConfig(entry.Name()) {
			dir.files = append(dir.files, listedFile{name: entry.Name(), link: link})
		}
	}
	return dir, entries, nil
}

// discovery gathers each directory once, however many targets reach it.
type discovery struct {
	*Workspace
	found map[string]*directory
	out   *outcome.Outcome
}

func (w *Workspace) discover(targets []string, out *outcome.Outcome) ([]*directory, error) {
	d := discovery{w, map[string]*directory{}, out}
	for _, target := range targets {
		info, err := os.Stat(target)
		if err != nil {
			return nil, source.FileError(target, err)
		}
		if err := d.addTarget(filepath.Clean(target), info.IsDir()); err != nil {
			out.Report(outcome.Place{File: target}, err)
		}
	}
	return slices.SortedFunc(maps.Values(d.found), func(a, b *directory) int { return strings.Compare(a.name, b.name) }), nil
}

func (d discovery) addTarget(target string, isDir bool) error {
	resolved, err := d.resolve(target)
	if err != nil {
		return source.FileError(target, err)
	}
	if inDataDir(resolved) {
		d.out.Note(outcome.Place{File: target}, "skipped, because init owns everything under .terraform",
			"to reach an installed module, name the root module and pass --modules")
		return nil
	}
	if !within(resolved, d.cwd) {
		d.trees = append(d.trees, resolved)
	}
	if isDir {
		d.walk(target, resolved)
		return nil
	}
	path, err := d.resolve(filepath.Dir(target))
	if err != nil {
		return source.FileError(target, err)
	}
	dir := d.found[path]
	if dir == nil {
		if dir, _, err = list(filepath.Dir(target), path); err != nil {
			return err
		}
		d.found[path] = dir
	}
	at, ok := slices.BinarySearchFunc(dir.files, filepath.Base(target), func(f listedFile, name string) int { return strings.Compare(f.name, name) })
	switch {
	case ok:
		dir.files[at].target = true
	case filepath.Base(target) != policy.FileName:
		return &source.Error{File: target, Text: "not a file that Terraform loads; name a .tf or .tofu file, or a directory"}
	}
	return nil
}

func inDataDir(path string) bool {
	return slices.Contains(strings.Split(path, string(filepath.Separator)), ".terraform")
}

// visit is a directory that a walk has yet to list.
type visit struct {
	name, path string
	ignored    map[string]bool
	asksGit    bool // the walk starts here, inside a repository
}

// listing is what a walk finds in one directory.
type listing struct {
	dir         *directory
	below       []visit
	err, gitErr error
}

// walk lists one level of the tree at a time, in parallel. It follows no link
// to a directory, so it cannot loop.
func (d discovery) walk(name, path string) {
	for level := []visit{{name: name, path: path, asksGit: repositoryOf(path) != ""}}; len(level) > 0; {
		listings := parallel.Map(level, d.visit)
		level = nil
		for _, listed := range listings {
			if listed.err != nil {
				d.out.Report(outcome.Place{}, listed.err)
				continue
			}
			if listed.gitErr != nil {
				d.out.Note(outcome.Place{File: listed.dir.name}, "git-ignored files are not skipped, because git failed: "+listed.gitErr.Error(),
					"mend that, or leave them out with --exclude")
			}
			d.add(listed.dir)
			level = append(level, listed.below...)
		}
	}
}

func (d discovery) visit(at visit) listing {
	dir, entries, err := list(at.name, at.path)
	if err != nil {
		return listing{err: err}
	}
	if at.asksGit || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		at.ignored, err = gitIgnored(at.path)
	}
	for i, file := range dir.files {
		dir.files[i].target = len(at.ignored) == 0 || !at.ignored[filepath.Join(at.path, file.name)]
	}
	return listing{dir: dir, below: d.subdirectories(at, entries), gitErr: err}
}

func (d discovery) subdirectories(at visit, entries []fs.DirEntry) []visit {
	var below []visit
	for _, entry := range entries {
		if !entry.IsDir() || entry.Name()[0] == '.' {
			continue
		}
		next := visit{name: filepath.Join(at.name, entry.Name()), path: filepath.Join(at.path, entry.Name()), ignored: at.ignored}
		if !at.ignored[next.path] && !d.excludedByFlag(next.name, next.path) {
			below = append(below, next)
		}
	}
	return below
}

func (d discovery) add(dir *directory) {
	if len(dir.files) == 0 {
		return
	}
	if known := d.found[dir.path]; known != nil {
		for i, file := range dir.files {
			dir.files[i].target = file.target || slices.Contains(known.files, listedFile{file.name, file.link, true})
		}
	}
	d.found[dir.path] = dir
}

// VariableFiles lists the files in dir that Terraform loads variables from by
// itself. Later ones win.
func VariableFiles(dir string) []string {
	var fixed, automatic []string
	entries, _ := os.ReadDir(dir) // the module was just listed
	for _, entry := range entries {
		switch name := strings.TrimSuffix(entry.Name(), ".json"); {
		case name == "terraform.tfvars":
			fixed = append(fixed, entry.Name())
		case strings.HasSuffix(name, ".auto.tfvars"):
			automatic = append(automatic, entry.Name())
		}
	}
	return append(fixed, automatic...)
}
