package trial

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
)

const localWorkspaces = "terraform.tfstate.d"

// selectionFile, in the data directory, names the selected workspace.
const selectionFile = "environment"

// ErrNoWorkspace is Open's error for a workspace that the backend does not have.
var ErrNoWorkspace = errors.New("has no workspace")

// backendRecord is what init wrote about the backend, or nil. The CLI refuses to plan with any other.
type backendRecord []byte

func (b backendRecord) kind() string { return cmp.Or(gjson.GetBytes(b, "backend.type").Str, "local") }

var lockSetting = parallel.Regexp(`"lock":\s*(null|true)`)

// unlocked turns off the lock that Consul takes to open any workspace but the default, even under -lock=false.
func (b backendRecord) unlocked() backendRecord {
	if b.kind() != "consul" {
		return b
	}
	return lockSetting().ReplaceAll(b, []byte(`"lock": false`))
}

// openState settles which backend and workspace are planned.
func (r *Root) openState(s *standIn, environment *env.Environment) error {
	selected, _ := os.ReadFile(s.at(filepath.Join(r.dataDir, selectionFile))) // It is absent for the default.
	r.workspace = cmp.Or(environment.Workspace, r.cli.env.get("TF_WORKSPACE"), strings.TrimSpace(string(selected)),
		env.DefaultWorkspace)
	if environment.Workspace != "" {
		r.cli.env = r.cli.env.with("TF_WORKSPACE", r.workspace)
	}
	if err := r.readBackend(s.at(r.recordPath())); err != nil {
		return err
	}
	if len(environment.BackendConfig) > 0 {
		if err := r.initBackend(environment.BackendConfig); err != nil {
			return err
		}
	}
	if err := s.put(r.recordPath(), r.backend.unlocked()); err != nil {
		return err
	}
	r.workspaces = sync.OnceValues(func() ([]string, error) { return r.listWorkspaces(s) })
	if r.workspace == env.DefaultWorkspace {
		r.survey.Go(func() { _, _ = r.workspaces() })
		return nil
	}
	// Some backends create the state of a workspace that is planned and does not exist.
	all, err := r.workspaces()
	if err == nil && !slices.Contains(all, r.workspace) {
		return fmt.Errorf("%s %w named %s; it has %s", r.shown, ErrNoWorkspace, r.workspace, strings.Join(all, ", "))
	}
	return err
}

// readBackend takes init's record from a file, which is absent for a root with no backend block.
func (r *Root) readBackend(file string) (err error) {
	if r.backend, err = os.ReadFile(file); !errors.Is(err, fs.ErrNotExist) && !json.Valid(r.backend) {
		return fmt.Errorf("cannot read %s; run %s init again", r.recordPath(), r.Program())
	}
	kind := r.backend.kind()
	if (kind == "cloud" || kind == "remote") && r.cli.env.get("TF_FORCE_LOCAL_BACKEND") == "" {
		return outcome.Refuse(r.shown+" has a "+kind+" backend, which may upload the trial's code and plan it there",
			"if the workspace's execution mode is local, set TF_FORCE_LOCAL_BACKEND=1; "+
				"or download a plan and use from-plan")
	}
	return nil
}

// initBackend runs init with a data directory of its own, and takes the backend that it records there.
// It downloads nothing, since the installed providers serve as its mirror.
func (r *Root) initBackend(settings []string) error {
	s, dataDir := newStandIn(r.private.join("init")), r.private.join("init-data")
	if _, err := r.ownCode(r.life, s); err != nil {
		return err
	}
	mirror := s.at(filepath.Join(r.dataDir, "providers"))
	if !exists(mirror) {
		mirror = dataDir
	}
	_, err := s.own(filepath.Join(r.dir, files.LockName))
	err = errors.Join(err, os.Mkdir(dataDir, 0o700),
		// Init would move a local state that it finds into the backend.
		s.put(filepath.Join(r.dir, "terraform.tfstate"), nil), s.put(filepath.Join(r.dir, localWorkspaces), nil))
	if modules := s.at(filepath.Join(r.dataDir, "modules")); exists(modules) {
		err = errors.Join(err, os.Symlink(modules, filepath.Join(dataDir, "modules")))
	}
	if err != nil {
		return err
	}
	args := []string{"-reconfigure", "-input=false", "-lock=false", "-get=false", "-plugin-dir=" + mirror}
	for _, file := range settings {
		args = append(args, "-backend-config="+r.fromEnvironment(file))
	}
	// Init opens a workspace's state, and many backends then create it. It checks that a selected workspace exists,
	// which it does not do for TF_WORKSPACE. Consul creates no default state, and would lock any other.
	if r.backend.kind() != "consul" && (r.backend != nil || !r.mentions(`"consul"`)) {
		if err := os.WriteFile(filepath.Join(dataDir, selectionFile), []byte(r.workspace), 0o600); err != nil {
			return err
		}
	}
	more := variables{"TF_DATA_DIR=" + dataDir, "TF_WORKSPACE=", "TF_PLUGIN_CACHE_DIR="}
	if _, err := r.ask(r.life, s, more, "init", args...); said(err, "Currently selected workspace") {
		return fmt.Errorf("%s %w named %s", r.shown, ErrNoWorkspace, r.workspace)
	} else if err != nil {
		return err
	}
	// With no backend block, init only warns that the settings are unused.
	record := filepath.Join(dataDir, filepath.Base(r.recordPath()))
	if !exists(record) {
		return outcome.Refuse(r.shown+" has no backend block for "+settings[0]+" to complete",
			"add the block, or take backend_config out of the environment")
	}
	return errors.Join(r.readBackend(record), os.RemoveAll(s.top))
}

// A listed name is indented, or marked as the selected one. Remarks may follow the list.
var listedWorkspace = parallel.Regexp(`(?m)^[* ] (\S+)\r?$`)

func (r *Root) listWorkspaces(s *standIn) (names []string, err error) {
	switch kind := r.backend.kind(); {
	case kind == "local":
		dir := cmp.Or(gjson.GetBytes(r.backend, "backend.config.workspace_dir").Str, localWorkspaces)
		dir = s.at(files.From(r.dir, dir))
		entries, _ := os.ReadDir(dir) // It is absent until there is a second workspace.
		for _, entry := range entries {
			if info, err := os.Stat(filepath.Join(dir, entry.Name())); err == nil && info.IsDir() {
				names = append(names, entry.Name())
			}
		}
		fallthrough
	// These may have a single state, and then fail to list it.
	case kind == "http", kind == "remote" && r.workspace == env.DefaultWorkspace:
		return append([]string{env.DefaultWorkspace}, names...), nil
	}
	text, err := r.ask(r.life, s, nil, "workspace list")
	for _, match := range listedWorkspace().FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	return names, err
}
