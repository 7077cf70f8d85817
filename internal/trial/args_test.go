package trial

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCheckArgs(t *testing.T) {
	for _, allowed := range []string{
		"", "-var a=b --var=a=b -var-file -out", "-parallelism=2 -no-color", "-lock=false --input=false -refresh=true",
	} {
		if err := CheckArgs(strings.Fields(allowed)); err != nil {
			t.Errorf("%s: %v", allowed, err)
		}
	}
	for _, refused := range []string{
		"-out=hunter2", "--out hunter2", "-generate-config-out=a", "-state-out=a", "-refresh=false", "--refresh=0",
		"-refresh-only", "-destroy=true", "-target=a", "-target-file=a", "-exclude a", "-replace=a",
		"-lock", "-lock=true", "-input", "-json=false", "-detailed-exitcode", "-chdir=a", "-from-the-future",
		"hunter2", "--", "-var", "-var a -out=b",
	} {
		if err := CheckArgs(strings.Fields(refused)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", refused, err)
		}
	}
}

func TestEnvironmentArgsAreSplitAsAShellWould(t *testing.T) {
	got, err := environmentArgs(variables{
		`TF_CLI_ARGS=-no-color`, `TF_CLI_ARGS_plan=-var 'a=b -out' -var="c=\"d\"" -var e=\ f`,
	})
	want := []string{"-var", "a=b -out", `-var=c="d"`, "-var", "e= f", "-no-color"}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for _, refused := range []string{`TF_CLI_ARGS=-"ou"t=a`, `TF_CLI_ARGS_plan=-destroy`, `TF_CLI_ARGS=-var 'a`} {
		if _, err := environmentArgs(variables{refused}); err == nil {
			t.Errorf("%s was let through", refused)
		}
	}
}
