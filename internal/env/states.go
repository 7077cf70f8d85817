package env

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
)

// OtherWorkspace returns an environment for a workspace of the same root that no block declares.
func (e Environment) OtherWorkspace(name string) *Environment {
	e.Workspace = name
	return e.called("the workspace "+name, "")
}

func (e Environment) called(name, sign string) *Environment {
	if e.Name, e.IsUnnamed = name, true; e.Dir != "." {
		e.Name += " of " + e.Dir
	}
	if sign != "" {
		e.Name += " (" + sign + ")"
	}
	return &e
}

// OtherState stands for the further states of an undeclared root that has a number of plans, or is nil if nothing
// points to any. No plan says which backend settings it was made with, and a saved one does not name its workspace.
func (r *Repository) OtherState(root *Environment, plans int, areSaved bool) *Environment {
	m, err := r.ModuleAt(root.Path)
	if err != nil { // a plan's root has been read
		return nil
	}
	backends, workspaces := r.backendConfigs(root.Path), r.localWorkspaces(root.Path)
	switch isAlone := plans == 1 && root.Unit == nil; {
	case len(backends) > plans:
		return root.called("another state", source.FirstFew(backends, 3))
	case areSaved && len(workspaces) > plans:
		return root.called("another workspace", source.FirstFew(workspaces, 3))
	case areSaved && isAlone && m.signOfWorkspaces() != "":
		return root.called("any other workspace", m.signOfWorkspaces())
	case isAlone && backends == nil && m.openStateSetting() != "" &&
		(!m.hasAllValues() || m.index().varFilesOf(m) != nil):
		return root.called("any other state", "init chooses the backend's "+m.openStateSetting())
	}
	return nil
}

// signOfWorkspaces says what shows that a root is made for several workspaces, or is "".
func (m *Module) signOfWorkspaces() string {
	for _, file := range m.Files {
		for _, name := range []string{"terraform.workspace", "tofu.workspace"} {
			if bytes.Contains(file.Source(), []byte(name)) {
				return "the code reads " + name
			}
		}
	}
	backend := m.Backend()
	if backend == nil {
		return ""
	}
	if chosen := source.Nested(backend.Body, "workspaces", 0); len(chosen) > 0 {
		if source.Argument(chosen[0].Body, "name") == nil {
			return "the workspaces block names no single one"
		}
		return ""
	}
	dataDir := files.DataDir(m.Path, os.Getenv("TF_DATA_DIR"))
	selected, _ := m.Project.FS.ReadFile(filepath.Join(dataDir, "environment"), source.MaxBytes)
	if name := strings.TrimSpace(string(selected)); name != "" && name != DefaultWorkspace {
		return name + " is selected"
	}
	return ""
}

// stateSettings holds, by the type of backend, the setting that tells one state from the next.
var stateSettings = map[string]string{"s3": "key", "azurerm": "key", "gcs": "prefix", "oss": "key", "cos": "key",
	"oci": "key", "consul": "path", "local": "path", "http": "address", "kubernetes": "secret_suffix",
	"pg": "conn_str"}

// stateSetting returns that of the module's backend, or "".
func (m *Module) stateSetting() string {
	if backend := m.Backend(); backend != nil && len(backend.Labels) == 1 {
		return stateSettings[backend.Labels[0]]
	}
	return ""
}

// State returns the settings of a root's backend that name its state, or "" if they are given elsewhere.
func (m *Module) State() (state string) {
	backend := m.Backend()
	if backend == nil {
		return ""
	}
	for _, block := range append(source.Nested(backend.Body, "workspaces", 0), backend) {
		for _, name := range lists.Sorted([]string{m.stateSetting(), "name", "prefix"}) {
			if text := source.LiteralArgument(block.Body, name); text != "" {
				state += name + "=" + text + "\n"
			}
		}
	}
	return state
}

// openStateSetting is stateSetting, unless the backend block spells out its value or needs none.
func (m *Module) openStateSetting() string {
	name := m.stateSetting()
	if name == "" {
		return ""
	}
	backend := m.Backend()
	expr := source.Argument(backend.Body, name)
	hasDefault := backend.Labels[0] == "local" ||
		backend.Labels[0] == "gcs" && source.Argument(backend.Body, "bucket") != nil
	if value, _ := source.String(expr); value != "" || expr == nil && hasDefault {
		return ""
	}
	return name
}

// backendConfigs returns the files of backend settings in or below a root, as paths from it.
func (r *Repository) backendConfigs(root string) (names []string) {
	m, err := r.ModuleAt(root)
	for _, path := range r.indexAround(root).settings()[root] {
		if name, _ := files.Below(path, root); err == nil && m.isBackendConfig(path) {
			names = append(names, name)
		}
	}
	return names
}

// isBackendConfig goes by the recommended extension, or else by a setting that says where a state is. A variable
// may have such a name too, so a .tfvars file must also say in its path what it is for.
func (m *Module) isBackendConfig(path string) bool {
	name, _ := filepath.Rel(m.Path, path) // both are absolute
	switch {
	case filepath.Ext(path) == files.BackendExtension:
		return true
	case files.IsVariables(path) && !strings.Contains(name, "backend") && !strings.Contains(name, "state"),
		m.stateSetting() == "":
		return false
	}
	values := m.Repository.varFileAt(path).Values
	return slices.ContainsFunc([]string{m.stateSetting(), "bucket", "storage_account_name", "container_name"},
		func(setting string) bool { return values[setting] != nil && !m.code.Declares(setting) })
}

// localWorkspaces lists those that a root without a backend block keeps in its directory, less the default.
func (r *Repository) localWorkspaces(root string) (names []string) {
	if m, err := r.ModuleAt(root); err != nil || m.HasBackend() {
		return nil
	}
	entries, _ := r.FS.ReadDir(filepath.Join(root, "terraform.tfstate.d")) // It is absent until there is one.
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}
