//go:build unix

package trial

import (
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/outcome"
)

func TestTheApplyCommandRepeatsWhatThePlanWasMadeWith(t *testing.T) {
	for want, c := range map[string]struct {
		dataDir string
		options Options
	}{
		"terraform -chdir=root apply FILE":                       {},
		"./bin/terraform -chdir=root apply FILE":                 {"", Options{Binary: "./bin/terraform"}},
		"TF_DATA_DIR='my data' terraform -chdir=root apply FILE": {"my data", Options{}},
		"terraform -chdir=root apply -state=other.tfstate FILE": {"",
			Options{PlanArgs: []string{"-var", "a=-state=secret", "-state", "other.tfstate"}}},
	} {
		t.Run("case", func(t *testing.T) {
			dir := tree(t, "-- bin/terraform --\n-- root/main.tf --\n")
			t.Setenv("TF_DATA_DIR", c.dataDir)
			root, err := tryOpen(t.Context(), "root", c.options)
			check(t, err)
			defer func() { check(t, root.Close()) }()
			got := strings.ReplaceAll(root.ApplyCommand("saved"), outcome.ShellWord(dir+"/saved"), "FILE")
			if got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}
