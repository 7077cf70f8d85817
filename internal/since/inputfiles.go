package since

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
)

// fileRead matches a function that reads files. Its groups are the start of a quoted path, and its literal end.
var fileRead = parallel.Regexp(`^file(?:set\s*\(|(?:base64|md5|sha\d+|exists)*\s*\(` +
	`(?:\s*"((?:\$\{[\w.]+\}|[^"$%\\])*?)([^"$%\\}]+)"\s*[,)])?)`)

// fileUse says what the text of a module tells of the files that it reads. To evaluate every module that reads some
// file would take seconds.
type fileUse uint8

const (
	readsNoEdit fileUse = iota
	readsComputedPath
	readsEdit
)

func (r *root) fileUseOf(m *env.Module, isEdited func(glob string) bool) (found fileUse) {
	if slices.ContainsFunc(provider.FileReaders, func(end string) bool { return m.Mentions(end + `"`) }) {
		found = readsComputedPath
	}
	for _, file := range m.Files {
		found = max(found, r.fileUseIn(m, file.Source(), isEdited, false))
	}
	return found
}

// fileUseIn searches a module's code, or one of its templates.
func (r *root) fileUseIn(m *env.Module, text []byte, isEdited func(glob string) bool, isTemplate bool) (found fileUse) {
	for at := source.Index(text, "file"); at >= 0; at = source.Index(text, "file") {
		match, renders := fileRead().FindSubmatch(text[at:]), bytes.HasSuffix(text[:at], []byte("template"))
		if text = text[at+1:]; match == nil {
			continue
		}
		if match[2] == nil || renders && isTemplate {
			found = max(found, readsComputedPath)
			continue
		}
		for _, glob := range r.pathsOf(m, string(match[1]), string(match[2])) {
			if isEdited(glob) {
				return readsEdit
			}
			if renders {
				template, _ := r.now.FS.ReadFile(glob, source.MaxBytes) // one that cannot be read names no file
				found = max(found, r.fileUseIn(m, template, isEdited, true))
			}
		}
	}
	return found
}

// codeReaders returns the directories whose code may read the edited ones as text, whichever root calls it.
func (s *search) codeReaders(edited []string) (dirs []string) {
	if len(edited) == 0 {
		return nil
	}
	// A name whose directory is not known would match every script of that name. The search for those is MayRead's.
	code := lists.Filter(slices.Collect(maps.Keys(s.changed)), func(path string) bool {
		return files.IsConfig(filepath.Base(path))
	})
	isEditedCode := func(glob string) bool {
		return s.isEdited(glob) && (!strings.Contains(glob, "*") ||
			slices.ContainsFunc(code, func(path string) bool { return form.Matches(glob, path) }))
	}
	candidates := s.now.Repository.FileReaders(s.top)
	var computing []*env.Module
	for i, found := range parallel.Map(candidates, func(m *env.Module) fileUse {
		return (&root{search: s, dir: m.Path, runsElsewhere: true}).fileUseOf(m, isEditedCode)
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
