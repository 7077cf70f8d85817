package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
)

// Diff prints a unified diff that git apply accepts in root. It does not use go-udiff, which stops looking after
// 100 differences and then shows untouched lines as changed.
func (p Palette) Diff(files []outcome.File, root string) string {
	return strings.Join(parallel.Map(files, func(file outcome.File) string {
		name, _ := filepath.Rel(root, file.Path) // both are absolute
		name = filepath.ToSlash(name)
		text := diff.Diff(label("a/"+name, file.Before), file.Before, label("b/"+name, file.After), file.After)
		_, unified, _ := strings.Cut(string(text), "\n") // after a line that repeats the names
		return p.colourDiff(unified)
	}), "")
}

var gitEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// label spells a path as git does, which also suits patch.
func label(path string, contents []byte) string {
	escaped := controls().ReplaceAllStringFunc(gitEscapes.Replace(path), func(control string) (octal string) {
		for _, b := range []byte(control) {
			octal += fmt.Sprintf(`\%03o`, b)
		}
		return octal
	})
	switch {
	case contents == nil:
		return "/dev/null"
	case escaped != path:
		return `"` + escaped + `"`
	case strings.Contains(path, " "):
		return path + "\t"
	}
	return path
}

func (p Palette) colourDiff(text string) string {
	if !p {
		return text
	}
	lines := strings.Split(text, "\n")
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
