//go:build unix

package trial

import (
	"errors"
	"os"
	"strings"
	"testing"
)

const fakeTerragrunt = `
-- bin/terragrunt --
case $1 in
--version) echo "terragrunt version ${FAKE_VERSION:-v1.0.6}" ;;
find) echo '[{"path": "."}]' ;;
render) env >"$TREE/env"; for file; do :; done; echo hunter2 >&2; cp "$TREE/rendered.json" "$file" ;;
esac
-- unit/terragrunt.hcl --
inputs = { all = get_env("TG_ALL", "") }
`

func TestTerragruntGetsEverySettingThatWritesNothing(t *testing.T) {
	tree(t, fakeTerragrunt+"-- rendered.json --\n"+`{"terraform": {"source": "../app"}}`)
	settings := map[string]bool{
		"TG_BACKEND_BOOTSTRAP": false, "TERRAGRUNT_DEBUG": false, "TERRAGRUNT_IAM_ROLE": true, "TG_FEATURE": true,
	}
	for name := range settings {
		t.Setenv(name, "true")
	}
	if address, err := SourceOf(t.Context(), "unit"); address != "../app" {
		t.Errorf("got %s, %v", address, err)
	}
	for name, want := range settings {
		if got := strings.Contains(read(t, "env"), name+"="); got != want {
			t.Errorf("Terragrunt had %s: %v", name, got)
		}
	}
	t.Setenv("TG_ALL", "true")
	_, err := SourceOf(t.Context(), "unit")
	wantError(t, err, "may read TG_ALL")
}

func TestAUnitWithAnEngineOrNoPlanIsRefused(t *testing.T) {
	for rendered, want := range map[string]string{
		`{"engine": {"source": "a"}}`: "engine block", "{}": "starts no plan",
	} {
		t.Run(want, func(t *testing.T) {
			tree(t, fakeTerragrunt+"-- rendered.json --\n"+rendered)
			_, err := tryOpen(t.Context(), "unit", Options{})
			wantError(t, err, want)
		})
	}
}

func TestSourceOfSaysWhyItCannot(t *testing.T) {
	tree(t, fakeTerragrunt)
	_, err := SourceOf(t.Context(), "unit")
	wantError(t, err, "terragrunt render failed in unit")

	t.Setenv("FAKE_VERSION", "v0.67.0")
	_, err = SourceOf(t.Context(), "unit")
	wantError(t, err, "before 1.0")

	check(t, os.Remove("bin/terragrunt"))
	if _, err := SourceOf(t.Context(), "unit"); !errors.Is(err, ErrNoTerragrunt) {
		t.Errorf("got %v, want ErrNoTerragrunt", err)
	}
}
