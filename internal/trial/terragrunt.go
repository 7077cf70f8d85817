package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

const unitFile = "terragrunt.hcl"

// ErrNoTerragrunt means that terragrunt is not on the PATH.
var ErrNoTerragrunt = errors.New("cannot find terragrunt; install it, or put it on the PATH")

// Unit is a Terragrunt unit's configuration, with its includes merged and its expressions evaluated.
type Unit struct {
	// Source is terraform.source, or "" if the unit holds its own code.
	Source string
	// SourceDir is the absolute directory of the unit's root module, or "" if Source is remote.
	SourceDir string
	// Generate lists the generate blocks that are not disabled, by name.
	Generate []Generated
	// Inputs may hold secrets, and the mock outputs of a dependency that has no real ones.
	Inputs map[string]json.RawMessage
}

// Generated is a generate block. Path is relative to the root module.
type Generated struct{ Name, Path, Contents string }

// IsUnit reports whether dir is a Terragrunt unit, and not the copy of one in Terragrunt's cache.
func IsUnit(dir string) bool {
	return exists(filepath.Join(dir, unitFile)) && !exists(filepath.Join(dir, moduleManifest))
}

// Render asks Terragrunt for a unit's configuration. Terragrunt then runs the
// unit's run_cmd calls, and reads the outputs of its dependencies.
func Render(ctx context.Context, unitDir string) (_ Unit, err error) {
	private, err := makePrivateDir()
	if err != nil {
		return Unit{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(private)) }()
	tg, err := openTerragrunt(ctx, unitDir, namedBinary(""), private)
	if err != nil {
		return Unit{}, err
	}
	unit := Unit{Source: tg.config.Terraform.Source, Inputs: tg.config.Inputs}
	if top, subdir := tg.localSource(); top != "" {
		unit.SourceDir = filepath.Join(top, subdir)
	}
	for _, name := range slices.Sorted(maps.Keys(tg.config.Generate)) {
		if block := tg.config.Generate[name]; !block.Disable {
			unit.Generate = append(unit.Generate, Generated{name, block.Path, block.Contents})
		}
	}
	return unit, nil
}

// rendered is the part of terragrunt render's output that matters here.
type rendered struct {
	DownloadDir string                     `json:"download_dir"`
	Binary      string                     `json:"terraform_binary"`
	Inputs      map[string]json.RawMessage `json:"inputs"`
	Generate    map[string]struct {
		Path, Contents string
		IfExists       string `json:"if_exists"`
		Disable        bool
	} `json:"generate"`
	Terraform struct {
		Source      string                    `json:"source"`
		Extra       map[string]extraArguments `json:"extra_arguments"`
		BeforeHooks map[string]hook           `json:"before_hook"`
		AfterHooks  map[string]hook           `json:"after_hook"`
		ErrorHooks  map[string]hook           `json:"error_hook"`
	} `json:"terraform"`
}

// terragrunt runs in the user's own unit, so that get_terragrunt_dir() and its
// like keep their values. All that it writes goes to a private copy of its cache.
type terragrunt struct {
	program
	shown   string // the unit, as the user named it
	private string
	config  rendered
}

// unwantedSettings would make Terragrunt write outside its cache, agree to a prompt, or work on other units.
var unwantedSettings = []string{
	"TG_ALL=", "TG_GRAPH", "TG_FILTER", "TG_QUEUE_", "TG_RENDER_", "TG_WORKING_DIR=", "TG_CONFIG=", "TG_DOWNLOAD_DIR=",
	"TG_BACKEND_", "TG_NON_INTERACTIVE=", "TG_SOURCE_UPDATE=", "TG_INPUTS_DEBUG=", "TG_OUT_DIR=", "TG_JSON_OUT_DIR=",
	"TG_REPORT_", "TG_PROVIDER_CACHE", "TG_LOG_", "TERRAGRUNT_",
}

var beforeOne = parallel.Regexp(`version v?0\.`)

func openTerragrunt(ctx context.Context, dir, binary, private string) (*terragrunt, error) {
	if _, err := os.Stat(filepath.Join(dir, unitFile)); err != nil {
		return nil, source.FileError(filepath.Join(dir, unitFile), err)
	}
	path, err := exec.LookPath("terragrunt")
	if err != nil {
		return nil, fmt.Errorf("%s is a Terragrunt unit: %w", dir, ErrNoTerragrunt)
	}
	// Links stay unresolved, since Terragrunt names its cache after the path that it is given.
	unitDir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	env := environment(os.Environ()).unlogged().without(unwantedSettings...).
		with("PWD", unitDir).with("TG_NO_COLOR", "true").with("TG_NO_AUTO_PROVIDER_CACHE_DIR", "true")
	if binary != "" {
		cli, err := findCLI(dir, binary, "tofu")
		if err != nil {
			return nil, err
		}
		env = env.with("TG_TF_PATH", cli)
	}
	tg := &terragrunt{program: program{path, unitDir, env}, shown: dir, private: private}
	version, err := tg.ask(ctx, "--version")
	if err != nil {
		return nil, err
	}
	if beforeOne().Match(version) {
		return nil, outcome.Refuse("Terragrunt before 1.0 writes in the directory of "+dir, "use Terragrunt 1.0 or later")
	}
	units, err := tg.unitAndDependencies(ctx)
	if err != nil {
		return nil, err
	}
	if err := tg.render(ctx, units); err != nil {
		return nil, err
	}
	if tg.config.DownloadDir != "" {
		// Only now is it known where the cache is, and with it the local state of any dependency.
		return tg, tg.render(ctx, units)
	}
	return tg, nil
}

func (tg *terragrunt) ask(ctx context.Context, args ...string) ([]byte, error) {
	text, err := tg.run(ctx, args...)
	return text, explain(err, "terragrunt "+args[0], tg.shown, "run terragrunt plan there for the full text", nil)
}

// unitAndDependencies lists the directories of every unit that Terragrunt may run the CLI in.
func (tg *terragrunt) unitAndDependencies(ctx context.Context) ([]string, error) {
	text, err := tg.ask(ctx, "find", "--json", "--filter", "{.}...", "--no-filters-file")
	if err != nil {
		return nil, err
	}
	var found []struct{ Path string }
	if err := json.Unmarshal(text, &found); err != nil {
		return nil, fmt.Errorf("cannot read the output of terragrunt find in %s: %w", tg.shown, err)
	}
	units := []string{tg.dir}
	for _, unit := range found {
		if dir := absolute(tg.dir, unit.Path); !slices.Contains(units, dir) {
			units = append(units, dir)
		}
	}
	return units, nil
}

func (tg *terragrunt) render(ctx context.Context, units []string) error {
	if err := tg.copyCaches(units); err != nil {
		return fmt.Errorf("cannot copy Terragrunt's cache for %s: %w", tg.shown, err)
	}
	// Standard output will not do, since run_cmd prints there too.
	file := filepath.Join(tg.private, "rendered.json")
	_, err := tg.ask(ctx, "render", "--json", "--write", "--out", file, "--no-auto-init", "--download-dir", tg.downloads())
	if err != nil {
		return err
	}
	text, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, &tg.config)
	}
	if err != nil {
		return fmt.Errorf("cannot read the output of terragrunt render in %s: %w", tg.shown, err)
	}
	return nil
}

// localSource returns the directory that Terragrunt copies, and the root
// module's place in it. The directory is "" for a remote source.
func (tg *terragrunt) localSource() (top, subdir string) {
	address := strings.TrimPrefix(tg.config.Terraform.Source, "file://")
	if strings.Contains(address, "::") || strings.Contains(address, "://") {
		return "", ""
	}
	address, _, _ = strings.Cut(address, "?")
	top, subdir, _ = strings.Cut(address, "//")
	top = absolute(tg.dir, cmp.Or(top, "."))
	if info, err := os.Stat(top); err != nil || !info.IsDir() {
		return "", ""
	}
	return top, subdir
}
