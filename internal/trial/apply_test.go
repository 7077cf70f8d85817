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
		"(cd root && terraform apply FILE)":                       {},
		"(cd root && PROGRAM apply FILE)":                         {"", Options{Binary: "./bin/terraform"}},
		"(cd root && TF_DATA_DIR='my data' terraform apply FILE)": {"my data", Options{}},
		"(cd root && terraform apply -state=other.tfstate FILE)": {"",
			Options{PlanArgs: []string{"-var", "a=-state=secret", "-state", "other.tfstate"}}},
	} {
		t.Run("case", func(t *testing.T) {
			dir := tree(t, "-- bin/terraform --\n-- root/main.tf --\n")
			t.Setenv("TF_DATA_DIR", c.dataDir)
			root, err := tryOpen(t.Context(), "root", c.options)
			check(t, err)
			defer func() { check(t, root.Close()) }()
			got := strings.NewReplacer(outcome.ShellWord(dir+"/saved"), "FILE",
				outcome.ShellWord(dir+"/bin/terraform"), "PROGRAM").Replace(root.ApplyCommand("saved"))
			if got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestAPlanIsNotSavedAsCodeOrVariables(t *testing.T) {
	tree(t, "")
	for _, name := range []string{"x.tf", "x.tofu", "x.tf.json", "./terraform.tfvars", "x.auto.tfvars.json"} {
		wantError(t, CheckSavable(name), "as configuration or variables")
	}
	check(t, CheckSavable("x.tfplan"))
}
