package env

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// Observed is what a run has seen of a root that has no environment blocks.
type Observed struct {
	// Workspace and VarFiles are what was planned. Workspace is "" if the run has not planned the root.
	Workspace string
	VarFiles  []string
	// OtherWorkspaces holds the rest of those that the backend lists, less a default one that is empty.
	OtherWorkspaces []string
}

// suggestion is an environment block that a person is yet to check.
type suggestion struct {
	name, workspace   string
	varFiles, backend []string
	// isGuess is set if nothing tells where its state is.
	isGuess bool
}

// Suggest returns a policy file's name, and blocks for it that declare all of a root's environments. It pairs
// workspaces, variable files and backend settings by their names, which only a person can confirm. IsOneOfSeveral
// puts the root's name before each, since the file gets another root's blocks too.
func (r *Repository) Suggest(root string, seen Observed, isOneOfSeveral bool) (file, blocks string) {
	home, taken := root, []policy.Environment(nil)
	if governing, err := r.Policies.For(root); err == nil && len(governing.Chain) > 0 {
		home, taken = filepath.Dir(governing.Chain[0].Path), governing.Chain[0].Environments
	}
	prefix, all := "", r.suggestions(root, seen)
	for _, s := range all {
		if isOneOfSeveral || slices.ContainsFunc(taken, func(e policy.Environment) bool { return e.Name == s.name }) {
			prefix = filepath.Base(root) + "-"
		}
	}
	relative, _ := filepath.Rel(home, root) // both are absolute
	var texts []string
	for _, s := range all {
		texts = append(texts, s.spell(prefix, relative))
	}
	if len(all) == 1 {
		texts = append(texts, "# Add one for each other state, with its workspace or backend_config.")
	}
	return r.Display(filepath.Join(home, policy.FileName)), strings.Join(texts, "\n")
}

func (r *Repository) suggestions(root string, seen Observed) (all []*suggestion) {
	named := func(name string) *suggestion {
		i := slices.IndexFunc(all, func(s *suggestion) bool { return s.name == name })
		if i < 0 {
			i, all = len(all), append(all, &suggestion{name: name})
		}
		return all[i]
	}
	workspaces, backends := r.localWorkspaces(root), r.backendConfigs(root)
	if seen.Workspace != "" {
		workspaces = append([]string{seen.Workspace}, seen.OtherWorkspaces...)
	}
	for _, name := range workspaces {
		if name != DefaultWorkspace {
			named(name).workspace = name
		}
	}
	var common suggestion
	for _, file := range backends {
		s := &common
		if name := nameAmong(file, backends); name != "" {
			s = named(name)
		}
		s.backend = append(s.backend, file)
	}
	states := slices.Clone(all)
	isDefaultFree := slices.Contains(workspaces, DefaultWorkspace) && backends == nil
	found, _ := r.EnvironmentsAt(root) // a root that cannot be read has no variable files to find
	found = slices.DeleteFunc(found, func(e *Environment) bool { return e.VarFiles == nil })
	var varFiles []string
	for _, e := range found {
		varFiles = append(varFiles, e.VarFiles[0])
	}
	for i, file := range varFiles {
		name, isPlanned := nameAmong(file, varFiles), slices.ContainsFunc(seen.VarFiles, found[i].Names)
		s := longestIn(append(wordsOf(file), name), states)
		switch {
		case s != nil:
		case name == "":
			s = &common
		case isPlanned && seen.Workspace != DefaultWorkspace:
			s = named(seen.Workspace)
		case isPlanned && isDefaultFree:
			s, isDefaultFree = named(name), false
		default:
			if s = named(name); s.varFiles == nil && s.backend == nil && s.workspace == "" {
				s.workspace, s.isGuess = s.name, true
			}
		}
		s.varFiles = append(s.varFiles, file)
	}
	if isDefaultFree || all == nil {
		named(DefaultWorkspace)
	}
	for _, s := range all {
		s.varFiles, s.backend = slices.Concat(common.varFiles, s.varFiles), slices.Concat(common.backend, s.backend)
	}
	slices.SortFunc(all, func(a, b *suggestion) int { return strings.Compare(a.name, b.name) })
	return all
}

// longestIn returns the suggestion with the longest name that is among some words, or nil.
func longestIn(words []string, all []*suggestion) (found *suggestion) {
	for _, s := range all {
		if slices.Contains(words, s.name) && (found == nil || len(s.name) > len(found.name)) {
			found = s
		}
	}
	return found
}

func (s *suggestion) spell(prefix, root string) string {
	lines := []string{"environment " + source.Quote(prefix+s.name) + " {"}
	if root != "." {
		lines = append(lines, "root = "+source.Quote(filepath.ToSlash(root)))
	}
	if s.isGuess {
		lines = append(lines, "workspace = "+source.Quote(s.workspace)+" # a guess; its state may need backend_config")
	} else if s.workspace != "" {
		lines = append(lines, "workspace = "+source.Quote(s.workspace))
	}
	list := func(name string, paths []string) {
		var slashed []string
		for _, path := range paths {
			slashed = append(slashed, filepath.ToSlash(path))
		}
		if slashed != nil {
			lines = append(lines, name+" = "+source.QuoteList(slashed))
		}
	}
	list("var_files", s.varFiles)
	list("backend_config", s.backend)
	return string(hclwrite.Format([]byte(strings.Join(append(lines, "}"), "\n"))))
}
