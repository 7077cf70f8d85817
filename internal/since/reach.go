package since

import (
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/parallel"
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
		mayDiffer: r.isTouched(m), isSelected: r.within.holds(m.Path)} {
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

func (r *root) isTouched(m *env.Module) bool {
	return r.edited[m.Path] || r.hasEditedUnit || r.mayReadEdit(m)
}

// keepsValues reports whether a module makes the same values of the same inputs as before. Most callers of an edited
// module do, and their calls to modules that are not at hand then need not be evaluated.
func (r *root) keepsValues(node *env.Node) bool {
	m := node.Module
	return !r.isTouched(m) && !slices.ContainsFunc(node.Children(), func(child *env.Node) bool {
		return r.reachOf(child).hasAny(mayDiffer) && m.Mentions("module."+child.Call.Name)
	})
}

// fileRead matches a function or a data source that reads files. Its groups are the start of a quoted path, and its
// literal end.
var fileRead = parallel.Regexp(`^file(?:"|set\(|(?:base64|md5|sha\d+|exists)*\(` +
	`(?:\s*"((?:\$\{[\w.]+\}|[^"$%\\])*?)([^"$%\\}]+)"\s*[,)])?)`)

// mayReadEdit goes by the text, since to evaluate every module that reads some file would take seconds.
func (r *root) mayReadEdit(m *env.Module) bool {
	for i := 0; len(r.others) > 0 && i < len(m.Files); i++ {
		for text := m.Files[i].Source(); source.Index(text, "file") >= 0; text = text[1:] {
			at := source.Index(text, "file")
			isDataSource := at > 0 && text[at-1] == '_'
			text = text[at:]
			switch match := fileRead().FindSubmatch(text); {
			case match == nil || string(match[0]) == `file"` && !isDataSource:
			case match[2] == nil || r.mayName(m, string(match[1]), string(match[2])):
				return true
			}
		}
	}
	return false
}

// mayName reports whether a path in a module may lead to an edited file, be it through a link.
func (r *root) mayName(m *env.Module, start, end string) bool {
	switch {
	case r.workDir != "" && start == "":
		return r.isEdited(files.From(r.workDir, end))
	case r.workDir != "" && start == "${path.module}":
		return r.isEdited(filepath.Clean(m.Path + end))
	}
	return r.isEdited("*"+filepath.Base(end)) || r.isEdited(filepath.Join(m.Path, end))
}
