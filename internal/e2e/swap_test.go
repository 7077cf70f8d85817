//go:build e2e

package e2e

import (
	"flag"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var swap = flag.Bool("swap", false, "run each story with Terraform where it has OpenTofu, and the reverse")

// programName finds a program's name as a word of a command, and not in a path, a type or a block's header.
var programName = regexp.MustCompile(`(?m)(^|[ =('^])(tofu|terraform|OpenTofu|Terraform)($| [^{])`)

// storiesToRun returns the stories' directory, and the program for those that name none.
func storiesToRun(t *testing.T) (dir, program string) {
	const stories = "../../fixtures/e2e"
	if !*swap {
		return stories, "tofu"
	}
	files, err := filepath.Glob(filepath.Join(stories, "*.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	other := strings.NewReplacer("tofu", "terraform", "terraform", "tofu",
		"OpenTofu", "Terraform", "Terraform", "OpenTofu")
	for _, file := range files {
		story, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		story.Comment = []byte(programName.ReplaceAllStringFunc(string(story.Comment), other.Replace))
		writeFile(t, dir, filepath.Base(file), string(txtar.Format(story)))
	}
	return dir, "terraform"
}
