package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/planfile"
)

// planSources reads the values of --plan.
func (run *invocation) planSources() ([]drift.Source, error) {
	var sources []drift.Source
	var files []string
	for _, value := range run.plans {
		root, file, hasRoot := strings.Cut(value, "=")
		// A file's own name may hold an equals sign.
		if _, err := os.Stat(value); err == nil || !hasRoot {
			if root, file = "", value; len(run.plans) > 1 {
				root = filepath.Dir(file)
			}
		} else if root == "" {
			file = ""
		}
		switch {
		case file == "":
			return nil, usage("--plan takes FILE or ROOT=FILE, where ROOT is the directory that was planned")
		case file == "-" && slices.Contains(files, file):
			return nil, usage("only one plan can come from stdin")
		case file == "-" && run.interactive:
			return nil, usage("--interactive reads your answers from stdin, so give the plan as a file")
		}
		name := file
		if files = append(files, file); file == "-" {
			name = planfile.Stdin
		}
		sources = append(sources, drift.Source{Name: name, Root: root, Read: func() ([]byte, error) {
			return untilInterrupted(run.ctx, func() ([]byte, error) { return planfile.ReadFile(file) })
		}})
	}
	return sources, nil
}
