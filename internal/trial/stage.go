package trial

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// layout says where a root's code lies. The paths are the user's, resolved. Under Terragrunt they lie in its cache.
type layout struct {
	dir, dataDir string
	// modules starts with dir.
	modules []string
	// hasAbsoluteModules is set if path.module is an absolute path in any of them.
	hasAbsoluteModules bool
	// code holds their files, under the names by which the CLI reads them.
	code map[string][]byte
}

// ownCode makes an empty stand-in fit for a command that writes nothing but its own records.
func (r *Root) ownCode(ctx context.Context, s *standIn) (found layout, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot make a stand-in for %s: %w", r.shown, err)
		}
	}()
	if r.unit != nil {
		// Relative paths, a local state's among them, then lead to the user's files.
		if err := s.graft(ctx, r.unit.cached, r.unit.working); err != nil {
			return found, err
		}
	}
	if found.dir, err = s.own(r.cli.dir); err != nil {
		return found, err
	}
	if found.dataDir, err = s.own(dataDirOf(found.dir, r.cli.env)); err != nil {
		return found, err
	}
	s.copied[found.dataDir] = true // It holds the providers.
	if _, err := s.own(found.recordPath()); err != nil {
		return found, err
	}
	dirs, err := found.readModuleList(s)
	if err != nil {
		return found, err
	}
	for _, dir := range append([]string{found.dir}, dirs...) {
		if dir, err = s.own(dir); err != nil {
			return found, err
		}
		if exists(s.at(dir)) && !slices.Contains(found.modules, dir) {
			found.modules = append(found.modules, dir)
		}
	}
	found.code = found.readCode(s)
	return found, nil
}

// recordPath is where init records the backend.
func (l *layout) recordPath() string { return filepath.Join(l.dataDir, "terraform.tfstate") }

// readCode leaves it to the plan to report a file that cannot be read.
func (l *layout) readCode(s *standIn) map[string][]byte {
	code := map[string][]byte{}
	for _, dir := range l.modules {
		for _, name := range configurationIn(s.at(dir)) {
			path := filepath.Join(dir, name)
			code[path], _ = os.ReadFile(s.at(path))
		}
	}
	return code
}

// readModuleList returns the directories in init's list of modules, and turns
// the absolute ones in the stand-in's copy to lead into the stand-in.
func (l *layout) readModuleList(s *standIn) (dirs []string, err error) {
	path, err := s.own(filepath.Join(l.dataDir, "modules", "modules.json"))
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(s.at(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var list struct{ Modules []map[string]string }
	if err := cmp.Or(err, json.Unmarshal(text, &list)); err != nil {
		return nil, source.FileError(path, err)
	}
	for _, module := range list.Modules {
		dir := files.From(l.dir, filepath.FromSlash(module["Dir"]))
		if dirs = append(dirs, dir); filepath.IsAbs(module["Dir"]) {
			module["Dir"], l.hasAbsoluteModules = filepath.ToSlash(s.at(dir)), true
		}
	}
	if text, err = json.Marshal(list); err != nil {
		return nil, err
	}
	return dirs, s.put(path, text)
}

// stage makes an empty stand-in fit for one plan of the changed files.
func (r *Root) stage(ctx context.Context, s *standIn, changed map[string][]byte) error {
	now, err := r.ownCode(ctx, s)
	if err != nil {
		return err
	}
	if !maps.EqualFunc(now.code, r.code, bytes.Equal) {
		return outcome.Refuse("the code of "+r.shown+" was edited while it was being planned", "run the command again")
	}
	for _, dir := range r.modules {
		if err := s.ownTree(ctx, dir); err != nil {
			return fmt.Errorf("cannot make a stand-in for %s: %w", r.shown, err)
		}
	}
	if err := r.place(s, changed); err != nil {
		return err
	}
	return r.relocate(s)
}
