package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tfignore": main, "tofu": replayMain, "terraform": replayMain})
}

// TestCommands runs the scripts in fixtures/commands. With UPDATE=1, a failing
// cmp rewrites the expected file in its script. With RECORD set to the path
// of OpenTofu, the scripts run it and record their plans anew.
func TestCommands(t *testing.T) {
	fixtures, err := filepath.Abs("fixtures")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "fixtures/commands",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("FIXTURES", fixtures)
			env.Setenv("TFIGNORE_CACHE_DIR", filepath.Join(env.WorkDir, ".cache"))
			// These lie outside the script's files, which a trial copies and a script may commit.
			aside := env.T().(testing.TB).TempDir()
			env.Setenv("REPLAY_RULES", filepath.Join(aside, "rules"))
			env.Setenv("CALLS", filepath.Join(aside, "calls"))
			if os.Getenv("RECORD") != "" {
				for _, name := range []string{"RECORD", "TF_CLI_CONFIG_FILE", "KUBECONFIG", "KUBE_CONFIG_PATH"} {
					env.Setenv(name, os.Getenv(name))
				}
			}
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "record" {
				return false, errors.New("unknown condition " + name)
			}
			return os.Getenv("RECORD") != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "printed": printed, "recipe": recipe, "replay": replay,
		},
	})
}

// exits CODE ARG... runs tfignore and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var failed *exec.ExitError
	if err := ts.Exec("tfignore", args[1:]...); errors.As(err, &failed) {
		code = failed.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

// printed REGEXP ARG... runs the command that the last one printed, as a user would
// paste it into a shell, with more arguments. The expression's one group is that command.
func printed(ts *testscript.TestScript, mustFail bool, args []string) {
	output := ts.ReadFile("stderr") + "\n" + ts.ReadFile("stdout")
	match := regexp.MustCompile("(?m)" + args[0]).FindStringSubmatch(output)
	if len(match) != 2 {
		ts.Fatalf("%s needs one group, and a match in what the last command printed", args[0])
	}
	if err := ts.Exec("sh", "-c", match[1]+" "+strings.Join(args[1:], " ")); (err != nil) != mustFail {
		ts.Fatalf("%s ended with %v", match[1], err)
	}
}
