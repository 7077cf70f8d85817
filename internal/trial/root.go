package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// maxTempDir leaves room for the name of a provider's socket, whose path can have about 100 bytes.
const maxTempDir = 80

// Root is a root module or a Terragrunt unit, as it was when it was opened.
// Its methods run one at a time. Different Roots can work in parallel.
type Root struct {
	shown   string // the directory, as the user named it
	private string
	standIn standIn
	unit    *preparedUnit // nil without Terragrunt
	cli     program       // runs in the stand-in
	args    []string      // from the environment and from Terragrunt

	// These are the user's paths, resolved. Under Terragrunt they lie in its cache.
	dir, dataDir string
	modules      []string

	backend    string
	workspaces []string // nil until they are listed

	busy   sync.Mutex
	closed bool
	// life ends with Open's context or with Close, and stops any running command.
	life context.Context
	end  context.CancelFunc
}

// Open prepares to plan the root in dir. Binary is the --binary flag, or "".
// The Root closes itself when ctx ends; call Close all the same, to wait for that.
func Open(ctx context.Context, dir, binary string) (*Root, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, source.FileError(dir, err)
	}
	private, err := makePrivateDir()
	if err != nil {
		return nil, err
	}
	root := &Root{shown: dir, private: private, standIn: newStandIn(filepath.Join(private, "tree"))}
	root.life, root.end = context.WithCancel(ctx)
	err = root.open(binary)
	if errors.Is(err, errNoLinks) {
		err = outcome.Refuse("a trial plan needs symbolic links, and none can be made in "+os.TempDir(),
			"on Windows, turn on Developer Mode; or save a plan yourself and use from-plan")
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	context.AfterFunc(root.life, func() { _ = root.Close() }) // the caller's own Close reports any error
	return root, nil
}

// Close stops any running command, and then removes the stand-in and the plan files.
func (r *Root) Close() error {
	r.end()
	r.busy.Lock()
	defer r.busy.Unlock()
	r.closed = true
	return os.RemoveAll(r.private)
}

// ModuleDir is where the root module's files can be read until Close. For a unit
// that is a private, current copy of its source, with the generated files in it.
func (r *Root) ModuleDir() string {
	if r.unit != nil {
		return r.unit.cli.dir
	}
	return r.dir
}

// StandIn is the directory below which plans see the user's files.
func (r *Root) StandIn() string { return r.private }

// begin waits for the Root, and returns a context that also ends when it is closed.
func (r *Root) begin(ctx context.Context) (_ context.Context, done func(), _ error) {
	r.busy.Lock()
	if r.closed {
		r.busy.Unlock()
		return nil, nil, fmt.Errorf("the trial of %s has ended: %w", r.shown, r.life.Err())
	}
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(r.life, cancel)
	return ctx, func() { stop(); cancel(); r.busy.Unlock() }, nil
}

func (r *Root) open(binary string) (err error) {
	if IsUnit(r.shown) {
		err = r.openUnit(binary)
	} else {
		err = r.openModule(binary)
	}
	if err != nil {
		return err
	}
	fromEnvironment, err := environmentArgs(r.cli.env)
	if err != nil {
		return err
	}
	r.args = append(fromEnvironment, r.args...)
	if err := r.buildStandIn(); err != nil {
		return fmt.Errorf("cannot make a stand-in for %s: %w", r.shown, err)
	}
	r.cli.dir = r.standIn.at(r.dir)
	r.cli.env = r.cli.env.unlogged().without("TF_CLI_ARGS").with("PWD", r.cli.dir)
	if filepath.IsAbs(r.cli.env.get("TF_DATA_DIR")) {
		r.cli.env = r.cli.env.with("TF_DATA_DIR", r.standIn.at(r.dataDir))
	}
	// A CLI or provider that is killed leaves its temporary files behind.
	if len(r.private) <= maxTempDir {
		r.cli.env = r.cli.env.with("TMPDIR", r.private)
	}
	if err := r.checkInitialised(); err != nil {
		return err
	}
	return r.checkBackend()
}

func (r *Root) openModule(binary string) (err error) {
	if r.dir, err = resolve(r.shown); err != nil {
		return err
	}
	r.cli.env = os.Environ()
	r.cli.path, err = findCLI(r.dir, namedBinary(binary), "terraform")
	return err
}

func (r *Root) buildStandIn() (err error) {
	if _, err := r.standIn.own(r.dir); err != nil {
		return err
	}
	if r.dataDir, err = r.standIn.own(absolute(r.dir, cmp.Or(r.cli.env.get("TF_DATA_DIR"), ".terraform"))); err != nil {
		return err
	}
	r.standIn.copied[r.dataDir] = true // it holds the providers
	if _, err := r.standIn.own(filepath.Join(r.dataDir, "terraform.tfstate")); err != nil {
		return err
	}
	dirs, err := r.readModuleList()
	if err != nil {
		return err
	}
	for _, dir := range append([]string{r.dir}, dirs...) {
		if dir, err = r.standIn.own(dir); err != nil {
			return err
		}
		if exists(r.standIn.at(dir)) && !slices.Contains(r.modules, dir) {
			r.modules = append(r.modules, dir)
			if err := r.standIn.ownTree(dir); err != nil {
				return err
			}
		}
	}
	return nil
}

// readModuleList returns the directories in init's list of modules, and turns
// the absolute ones in the stand-in's copy to lead into the stand-in.
func (r *Root) readModuleList() (dirs []string, err error) {
	path, err := r.standIn.own(filepath.Join(r.dataDir, "modules", "modules.json"))
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(r.standIn.at(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var list struct{ Modules []map[string]string }
	if err := cmp.Or(err, json.Unmarshal(text, &list)); err != nil {
		return nil, source.FileError(path, err)
	}
	for _, module := range list.Modules {
		dir := absolute(r.dir, filepath.FromSlash(module["Dir"]))
		if dirs = append(dirs, dir); filepath.IsAbs(module["Dir"]) {
			module["Dir"] = filepath.ToSlash(r.standIn.at(dir))
		}
	}
	if text, err = json.Marshal(list); err != nil {
		return nil, err
	}
	_, err = r.standIn.put(path, text, filepath.Join(r.private, "modules.json"))
	return dirs, err
}

// checkInitialised allows for init leaving nothing behind when it has nothing to install.
func (r *Root) checkInitialised() error {
	entries, err := os.ReadDir(r.cli.dir)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !isConfiguration(entry.Name()) })
	if len(entries) == 0 {
		return fmt.Errorf("%s has no Terraform files; name a root module or a Terragrunt unit", r.shown)
	}
	if exists(r.standIn.at(r.dataDir)) {
		return nil
	}
	for _, entry := range entries {
		// The plan reports a file that cannot be read.
		text, _ := source.Read(filepath.Join(r.cli.dir, entry.Name()), source.MaxBytes)
		if blocks, _ := source.Blocks(entry.Name(), text); slices.ContainsFunc(blocks, needsInit) {
			return notInitialised(r.shown, r.userProgram())
		}
	}
	return nil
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

// checkBackend reads the backend that init recorded. The CLI itself refuses to plan with any other.
func (r *Root) checkBackend() error {
	path := filepath.Join(r.dataDir, "terraform.tfstate")
	text, err := os.ReadFile(r.standIn.at(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var recorded struct{ Backend struct{ Type string } }
	if err != nil || json.Unmarshal(text, &recorded) != nil {
		return fmt.Errorf("cannot read %s; run %s init again", path, r.userProgram())
	}
	r.backend = recorded.Backend.Type
	if (r.backend == "cloud" || r.backend == "remote") && r.cli.env.get("TF_FORCE_LOCAL_BACKEND") == "" {
		return outcome.Refuse(r.shown+" has a "+r.backend+" backend, which may upload the trial's code and plan it there",
			"if the workspace's execution mode is local, set TF_FORCE_LOCAL_BACKEND=1; or download a plan and use from-plan")
	}
	return nil
}

// userProgram is what the user runs in this root.
func (r *Root) userProgram() string {
	if r.unit != nil {
		return "terragrunt"
	}
	return r.cli.name()
}
