package trial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// maxTempDir leaves room for the name of a provider's socket, whose path can have about 100 bytes.
const maxTempDir = 80

// Options holds what the command line says about plans.
type Options struct {
	// Binary is the CLI to run, or "" to find it.
	Binary   string
	PlanArgs []string
	// CacheDir holds schemas, and may be "".
	CacheDir string
}

// Root is an environment of a root module, or a Terragrunt unit, as it was when it was opened.
// Its methods can run at the same time.
type Root struct {
	shown   string // the directory, as the user named it
	named   string // the CLI, if the user named one
	private *privateDir
	unit    *unit // nil without Terragrunt
	// cli starts in the user's own directory, where a version manager looks, and -chdir takes it to a stand-in.
	cli  program
	args []string

	layout

	backend    backendRecord
	workspace  string
	workspaces func() ([]string, error)
	schemas    func() ([]*schema.Provider, error)

	// firstPlan is held while the live objects are read.
	firstPlan sync.Mutex
	refreshed *refreshed
	expected  expected
	outputs   sync.Map // the user's paths at which archives were found to be written

	// life ends with Open's context or with Close, and stops any running command.
	life   context.Context
	end    context.CancelFunc
	inUse  sync.RWMutex
	survey sync.WaitGroup
	closed func() error
}

// Open prepares to plan an environment. It never changes the user's workspace, backend or data directory.
// The Root closes itself when ctx ends; call Close all the same, to wait for that.
func Open(ctx context.Context, environment *env.Environment, options Options) (*Root, error) {
	if _, err := os.ReadDir(environment.Dir); err != nil {
		return nil, source.FileError(environment.Dir, err)
	}
	private, err := makePrivateDir()
	if err != nil {
		return nil, err
	}
	r := &Root{shown: environment.Dir, private: private}
	r.life, r.end = context.WithCancel(ctx)
	r.closed = sync.OnceValue(r.close)
	err = r.open(environment, options)
	if errors.Is(err, errNoLinks) {
		err = outcome.Refuse("a trial plan needs symbolic links, and none can be made in "+os.TempDir(),
			"on Windows, turn on Developer Mode; or save a plan yourself and use from-plan")
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	context.AfterFunc(r.life, func() { _ = r.Close() }) // The caller's own Close reports any error.
	return r, nil
}

// Close stops any running command, and then removes every private file.
func (r *Root) Close() error { return r.closed() }

func (r *Root) close() error {
	r.end()
	r.inUse.Lock()
	defer r.inUse.Unlock()
	r.survey.Wait()
	if r.unit != nil {
		r.unit.finish()
	}
	return r.private.remove()
}

// Program is what the user runs in this root: terraform, tofu, terragrunt, or the one that they named.
func (r *Root) Program() string {
	if r.unit != nil {
		return r.unit.name()
	}
	return r.cli.name()
}

// Workspaces names the workspace that is planned, and the backend's others.
func (r *Root) Workspaces() (planned string, others []string, err error) {
	all, err := r.workspaces()
	return r.workspace, slices.DeleteFunc(slices.Clone(all), func(name string) bool { return name == r.workspace }), err
}

// Schemas returns the exact schemas of the installed providers.
func (r *Root) Schemas() ([]*schema.Provider, error) { return r.schemas() }

// begin keeps the Root open, and returns a context that also ends when it is closed.
func (r *Root) begin(ctx context.Context) (_ context.Context, done func(), _ error) {
	r.inUse.RLock()
	if err := r.life.Err(); err != nil {
		r.inUse.RUnlock()
		return nil, nil, fmt.Errorf("the trial of %s has ended: %w", r.shown, err)
	}
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(r.life, cancel)
	return ctx, func() { stop(); cancel(); r.inUse.RUnlock() }, nil
}

func (r *Root) open(environment *env.Environment, options Options) (err error) {
	if err := CheckArgs(options.PlanArgs); err != nil {
		return err
	}
	r.named = namedBinary(options.Binary)
	r.cli = program{env: inherited(), shown: r.shown, private: r.private}
	if isUnit(r.shown) {
		err = r.openUnit(r.named)
	} else {
		r.cli.dir, err = filepath.Abs(r.shown)
	}
	if err != nil {
		return err
	}
	if err := r.gatherArgs(environment.VarFiles, options.PlanArgs); err != nil {
		return err
	}
	// The commands that run no data source share this stand-in, which holds few copies.
	shared := newStandIn(r.private.join("shared"))
	if r.layout, err = r.ownCode(r.life, shared); err != nil {
		return err
	}
	if r.unit == nil {
		r.cli.path, err = chooseCLI(r.named, r.usualCLI(), append([]string{r.shown}, r.modules...)...)
		if err != nil {
			return err
		}
	}
	if err := r.checkInitialised(shared); err != nil {
		return err
	}
	if err := r.openState(shared, environment); err != nil {
		return err
	}
	// This runs beside the first plan.
	r.schemas = sync.OnceValues(func() ([]*schema.Provider, error) { return r.findSchemas(shared, options.CacheDir) })
	r.survey.Go(func() { _, _ = r.schemas() })
	return nil
}

// gatherArgs keeps the order in which the CLI would take them, since the later variable wins.
func (r *Root) gatherArgs(varFiles, given []string) error {
	implied, err := environmentArgs(r.cli.env)
	r.args = append(implied, r.args...)
	for _, file := range varFiles {
		r.args = append(r.args, "-var-file="+r.fromEnvironment(file))
	}
	r.args = append(r.args, given...)
	r.cli.env = r.cli.env.without("TF_CLI_ARGS")
	// A CLI or provider that is killed leaves its temporary files behind.
	if len(r.private.path) <= maxTempDir {
		r.cli.env = r.cli.env.with("TMPDIR", r.private.path)
	}
	return err
}

// fromEnvironment returns the CLI's name for a file that an environment names. A unit is planned in its cache.
func (r *Root) fromEnvironment(file string) string {
	if r.unit != nil {
		return files.From(filepath.Dir(r.unit.file()), file)
	}
	return file
}

// run runs the CLI in a stand-in. The variables in more are set for this command alone.
func (r *Root) run(ctx context.Context, s *standIn, more variables, args ...string) ([]byte, error) {
	cli := r.cli
	if cli.env.get("TF_DATA_DIR") != "" {
		cli.env = cli.env.with("TF_DATA_DIR", s.at(r.dataDir))
	}
	cli.env = slices.Concat(cli.env, more)
	text, err := cli.run(ctx, append([]string{"-chdir=" + s.at(r.dir)}, args...)...)
	if failure := (*outcome.ProgramError)(nil); errors.As(err, &failure) {
		failure.Output = strings.ReplaceAll(failure.Output, s.top, "")
		if said(err, "No value for required variable") {
			failure.Advice = "pass its variables after --, as in: -- -var-file=prod.tfvars; " +
				"to plan every environment, give each an environment block with var_files in .tfignore.hcl"
		}
	}
	return text, err
}

// ask runs a command other than plan. A backend, a module's source or a key may need the plan's variables, though
// not every version takes them for every command.
func (r *Root) ask(ctx context.Context, s *standIn, more variables, command string, args ...string) ([]byte, error) {
	words := append(strings.Fields(command), "-no-color")
	text, err := r.run(ctx, s, more, slices.Concat(words, variableArgs(r.args), args)...)
	if said(err, "flag provided but not defined: -var") {
		return r.run(ctx, s, more, slices.Concat(words, args)...)
	}
	return text, err
}

// mentions reports whether any file of the root's modules holds a word.
func (r *Root) mentions(word string) bool {
	for _, text := range r.code {
		if bytes.Contains(text, []byte(word)) {
			return true
		}
	}
	return false
}

// checkInitialised allows for init leaving nothing behind when it has nothing to install.
func (r *Root) checkInitialised(s *standIn) error {
	if len(configurationIn(s.at(r.dir))) == 0 {
		return fmt.Errorf("%s has no Terraform files; name a root module or a Terragrunt unit", r.shown)
	}
	if exists(s.at(r.dataDir)) {
		return nil
	}
	for path, text := range r.code {
		if blocks, _ := source.Blocks(path, text); slices.ContainsFunc(blocks, needsInit) {
			return notInitialised(r.shown, r.Program())
		}
	}
	return nil
}

func notInitialised(dir, program string) error {
	return fmt.Errorf("%s is not initialised; run %s init there first", dir, program)
}

func needsInit(block *source.Block) bool {
	switch block.Type {
	case "module":
		return true
	case "resource", "data":
		return len(block.Labels) > 0 && !strings.HasPrefix(block.Labels[0], "terraform_")
	}
	return false
}
