package trial

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/tfignore/tfignore/internal/outcome"
)

type hook struct{ Commands []string }

type extraArguments struct {
	Commands, Arguments []string
	RequiredVarFiles    []string          `json:"required_var_files"`
	OptionalVarFiles    []string          `json:"optional_var_files"`
	Env                 map[string]string `json:"env_vars"`
}

// preparedUnit is a unit whose code Terragrunt has put together in the private cache.
type preparedUnit struct {
	*terragrunt
	// cli runs in that code's root module, with the inputs and credentials that Terragrunt gave it.
	cli program
	// planArgs are those that Terragrunt added to the plan.
	planArgs []string
	// hooked means that the plan has hooks, so planArgs and cli lack what extra_arguments adds to one.
	hooked bool
	// working holds the whole source, and cached is where the user's own Terragrunt puts it.
	working, cached string
}

// recorder takes the CLI's place. It notes how Terragrunt starts a plan, and
// passes on what Terragrunt asks for itself: the version, and outputs of dependencies.
const recorder = `#!/bin/sh
case $1 in plan | metadata)
  shift
  record=%s
  printf '%%s\0' "$(pwd -P)" "$@" >"$record.args" && exec env -0 >"$record.env"
  exit 1
esac
exec %s "$@"
`

// prepareUnit lets Terragrunt do all that precedes a plan, without init. The CLI
// can then run any number of times with no hook, retry or prompt of Terragrunt's.
func prepareUnit(ctx context.Context, dir, binary, private string) (*preparedUnit, error) {
	if runtime.GOOS == "windows" {
		return nil, outcome.Refuse("tfignore cannot run the CLI for the Terragrunt unit "+dir+" on Windows", "run it under WSL")
	}
	tg, err := openTerragrunt(ctx, dir, namedBinary(binary), private)
	if err != nil {
		return nil, err
	}
	named := cmp.Or(tg.env.get("TG_TF_PATH"), tg.config.Binary)
	if strings.ContainsRune(named, filepath.Separator) {
		named = absolute(tg.dir, named)
	}
	path, err := findCLI(dir, named, "tofu")
	if err != nil {
		return nil, err
	}
	record, standIn := filepath.Join(private, "record"), filepath.Join(private, "recorder")
	script := fmt.Sprintf(recorder, shellescape.Quote(record), shellescape.Quote(path))
	if err := writeExecutable(standIn, script); err != nil {
		return nil, err
	}
	unit := &preparedUnit{terragrunt: tg, hooked: tg.hasPlanHooks()}
	command := "plan"
	if unit.hooked {
		// A hook may do anything, and no flag turns hooks off. This command gets the same preparation.
		command = "metadata"
	}
	_, err = tg.ask(ctx, "run", "--no-auto-init", "--no-auto-retry", "--download-dir", tg.downloads(),
		"--tf-path", standIn, "--", command)
	if err != nil {
		return nil, err
	}
	args, env := readFields(record+".args"), readFields(record+".env")
	if len(args) == 0 || len(env) == 0 {
		return nil, outcome.Refuse("Terragrunt starts no plan in "+dir, "see whether an exclude block leaves the unit out")
	}
	unit.cli, unit.planArgs = program{path, args[0], environment(env).unlogged()}, args[1:]
	return unit, unit.locate()
}

// locate finds the copy of the source that holds the root module: CACHE/UNIT-KEY/SOURCE-KEY.
func (u *preparedUnit) locate() error {
	relative, inside := rebase(u.cli.dir, u.downloads(), "")
	steps := strings.Split(relative, string(filepath.Separator))
	if !inside || len(steps) < 2 || steps[0] != cacheKey(u.dir) {
		return outcome.Refuse("this Terragrunt does not lay out the cache of "+u.shown+" as 1.0 does", "use Terragrunt 1.0")
	}
	u.working = filepath.Join(u.downloads(), steps[0], steps[1])
	cached, err := resolve(filepath.Join(u.userCache(u.dir), steps[0], steps[1]))
	if err != nil {
		return notInitialised(u.shown, "terragrunt")
	}
	u.cached = cached
	return nil
}

func notInitialised(dir, program string) error {
	return fmt.Errorf("%s is not initialised; run %s init there first", dir, program)
}

func (tg *terragrunt) hasPlanHooks() bool {
	block := tg.config.Terraform
	for _, hooks := range []map[string]hook{block.BeforeHooks, block.AfterHooks, block.ErrorHooks} {
		for hook := range maps.Values(hooks) {
			if slices.Contains(hook.Commands, "plan") {
				return true
			}
		}
	}
	return false
}

// readFields reads a file of fields that each end in a zero byte. A missing file has none.
func readFields(path string) []string {
	text, _ := os.ReadFile(path)
	fields := strings.Split(string(text), "\x00")
	return fields[:len(fields)-1]
}
