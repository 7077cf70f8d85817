package since

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
)

// reach says what a module holds, together with those that it calls. It spares most environments a comparison.
type reach uint8

const (
	hasEntries reach = 1 << iota
	// hasUnread is for a call to a module that is not at hand, or is so in one version only.
	hasUnread
	// mayDiffer is for code that has changed, or may read a file that has.
	mayDiffer
	isSelected
)

func (r reach) hasAny(of reach) bool { return r&of != 0 }

func (r *root) reachOf(node *env.Node) reach {
	m := node.Module
	if node.Err != nil {
		return hasUnread
	}
	if found, isDone := r.reaches[m]; isDone {
		return found
	}
	var found reach
	for flag, holds := range map[reach]bool{hasEntries: m.Mentions("ignore_changes"), hasUnread: node.IsForeign(),
		mayDiffer: r.isTouched(m), isSelected: r.within.holds(m.Path) || r.readers[m.Path]} {
		if holds {
			found |= flag
		}
	}
	r.reaches[m] = found // a module may call itself
	for _, child := range node.Children() {
		found |= r.reachOf(child)
	}
	r.reaches[m] = found
	return found
}

// isTouched reports whether a module's code, or a file that it reads, may differ. Terragrunt lays a unit's code over
// its source, and a link that has changed may lie on any path.
func (r *root) isTouched(m *env.Module) bool {
	return r.edited[m.Path] || r.readers[m.Path] || r.runsElsewhere && r.edited[r.dir] ||
		r.commit.HasChangedLinks() || len(r.others) > 0 && r.readingOf(m) != readsNoEdit
}

// keepsValues reports whether a module makes the same values of the same inputs as before. Most callers of an edited
// module do, and their calls to modules that are not at hand then need not be evaluated.
func (r *root) keepsValues(node *env.Node) bool {
	m := node.Module
	return !r.isTouched(m) && !slices.ContainsFunc(node.Children(), func(child *env.Node) bool {
		return r.reachOf(child).hasAny(mayDiffer) && m.Mentions("module."+child.Call.Name)
	})
}

// fileRead matches a function that reads files. Its groups are the start of a quoted path, and its
// literal end.
var fileRead = parallel.Regexp(`^file(?:set\s*\(|(?:base64|md5|sha\d+|exists)*\s*\(` +
	`(?:\s*"((?:\$\{[\w.]+\}|[^"$%\\])*?)([^"$%\\}]+)"\s*[,)])?)`)

// reading says what the text of a module tells of the files that it reads. To evaluate every module that reads some
// file would take seconds.
type reading uint8

const (
	readsNoEdit reading = iota
	readsComputedPath
	readsEdit
)

func (r *root) readingOf(m *env.Module) (found reading) {
	if slices.ContainsFunc(provider.FileReaders, func(end string) bool { return m.Mentions(end + `"`) }) {
		found = readsComputedPath
	}
	for _, file := range m.Files {
		found = max(found, r.readingIn(m, file.Source(), false))
	}
	return found
}

// readingIn searches a module's code, or one of its templates.
func (r *root) readingIn(m *env.Module, text []byte, isTemplate bool) (found reading) {
	for ; source.Index(text, "file") >= 0; text = text[1:] {
		before := text[:source.Index(text, "file")]
		text = text[len(before):]
		match, renders := fileRead().FindSubmatch(text), bytes.HasSuffix(before, []byte("template"))
		if match == nil {
			continue
		}
		if match[2] == nil || renders && isTemplate {
			found = max(found, readsComputedPath)
			continue
		}
		for _, glob := range r.pathsOf(m, string(match[1]), string(match[2])) {
			if r.isEdited(glob) {
				return readsEdit
			}
			if renders {
				template, _ := r.now.FS.ReadFile(glob, source.MaxBytes) // one that cannot be read names no file
				found = max(found, r.readingIn(m, template, true))
			}
		}
	}
	return found
}

// codeReaders returns the directories whose code may read the edited ones as text, whichever root calls it.
func (r *revision) codeReaders(edited []string) (dirs []string) {
	candidates := r.now.Repository.FileReaders(r.top)
	var computing []*env.Module
	for i, found := range parallel.Map(candidates, func(m *env.Module) reading {
		return (&root{revision: r, dir: m.Path, runsElsewhere: true}).readingOf(m)
	}) {
		switch found {
		case readsEdit:
			dirs = append(dirs, candidates[i].Path)
		case readsComputedPath:
			computing = append(computing, candidates[i])
		}
	}
	return append(dirs, env.Leading(computing, edited)...)
}

// pathsOf returns globs for what a path in a module may lead to. Only those without a star follow links.
func (r *root) pathsOf(m *env.Module, start, end string) []string {
	switch {
	case !r.runsElsewhere && start == "":
		return []string{files.From(r.dir, end)}
	case !r.runsElsewhere && start == "${path.module}":
		return []string{filepath.Clean(m.Path + end)}
	}
	return []string{"*" + filepath.Base(end), filepath.Join(m.Path, end), filepath.Join(r.dir, end)}
}
