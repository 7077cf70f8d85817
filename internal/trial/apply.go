package trial

import (
	"archive/zip"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// CheckSavable refuses a path at which Save would overwrite anything but an earlier plan or an empty file, or at
// which the plan would be read as code or variables.
func CheckSavable(path string) error {
	if name := filepath.Base(path); files.IsConfig(name) || files.IsVariables(name) {
		return outcome.Refuse("Terraform would read "+path+" as configuration or variables, and fail on a plan",
			"name another file, as in: --out once.tfplan")
	}
	if _, err := os.ReadDir(filepath.Dir(path)); err != nil {
		return source.FileError(filepath.Dir(path), err)
	}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return source.FileError(path, err)
	case info.Mode().IsRegular() && (info.Size() == 0 || isSavedPlan(path)):
		return nil
	}
	return outcome.Refuse(path+" is there already, and cannot be read as a plan", "remove it, or name another file")
}

func isSavedPlan(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	_, err = fs.Stat(archive, "tfstate")
	return errors.Join(err, archive.Close()) == nil
}

// RefuseUnsure is the reason not to save a plan in which some addresses are unsure.
func RefuseUnsure(addresses []string) error {
	return outcome.Refuse("the plan would carry a path or a file of its temporary directory into "+
		source.FirstFew(addresses, 3), "take the entry out, apply, and put it back")
}

// Save writes the plan to a file that only the user can read. It refuses a plan in which anything is unsure.
func (a Applicable) Save(path string) error {
	if len(a.Unsure) > 0 {
		return RefuseUnsure(a.Unsure)
	}
	// A file that is there already may be one that others can read.
	file, err := os.CreateTemp(filepath.Dir(path), ".tfignore-plan-")
	if err != nil {
		return source.FileError(path, err)
	}
	_, err = file.Write(a.file)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(source.FileError(path, err), os.Remove(file.Name()))
	}
	return nil
}

// ApplyCommand spells the command that applies a saved plan, for a POSIX shell in the current directory.
func (r *Root) ApplyCommand(file string) string {
	var words []string
	// These may have been set for our run alone.
	for _, name := range []string{"TF_DATA_DIR", "TF_WORKSPACE"} {
		if value := r.cli.env.get(name); value != "" && (name == "TF_WORKSPACE" || value == os.Getenv(name)) {
			words = append(words, name+"="+outcome.ShellWord(value))
		}
	}
	add := func(more ...string) {
		for _, word := range more {
			words = append(words, outcome.ShellWord(word))
		}
	}
	isHere := filepath.Clean(r.shown) == "."
	switch {
	case r.unit != nil:
		if add(r.unit.name(), "run"); !isHere {
			add("--working-dir", r.shown)
		}
		if r.named != "" {
			add("--tf-path", r.unit.relay.Named)
		}
		add("--")
	case !isHere && filepath.Base(r.named) != r.named && r.named != "":
		add(r.cli.path)
	default:
		add(cmp.Or(r.named, r.cli.name()))
	}
	add("apply")
	// A plan does not record this flag.
	for _, state := range valuesOf("state", r.args) {
		add("-state=" + state)
	}
	if r.unit != nil || !isHere || strings.HasPrefix(file, "-") {
		file, _ = filepath.Abs(file) // The file has been written.
	}
	add(file)
	if r.unit == nil && !isHere {
		// With -chdir, path.cwd and a version manager's choice would not be those of the plan.
		return "(cd " + outcome.ShellWord(r.shown) + " && " + strings.Join(words, " ") + ")"
	}
	return strings.Join(words, " ")
}
