package report

import (
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
)

// Diff prints a unified diff that git apply accepts in root.
func (p Palette) Diff(files []outcome.File, root string) string {
	return strings.Join(parallel.Map(files, func(file outcome.File) string {
		name, _ := filepath.Rel(root, file.Path) // both are absolute
		name = filepath.ToSlash(name)
		return p.colourDiff(udiff.Unified(label("a/"+name, file.Before), label("b/"+name, file.After), string(file.Before), string(file.After)))
	}), "")
}

var gitEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// label spells a path as git does, which also suits patch.
func label(path string, contents []byte) string {
	switch escaped := gitEscapes.Replace(path); {
	case contents == nil:
		return "/dev/null"
	case escaped != path:
		return `"` + escaped + `"`
	case strings.Contains(path, " "):
		return path + "\t"
	}
	return path
}

func (p Palette) colourDiff(diff string) string {
	if !p {
		return diff
	}
	lines := strings.Split(diff, "\n")
	for i, line := range lines {
		switch {
		case i < 2:
			lines[i] = p.paint(bold, line)
		case strings.HasPrefix(line, "@"):
			lines[i] = p.paint(cyan, line)
		case strings.HasPrefix(line, "-"):
			lines[i] = p.paint(red, line)
		case strings.HasPrefix(line, "+"):
			lines[i] = p.paint(green, line)
		}
	}
	return strings.Join(lines, "\n")
}
