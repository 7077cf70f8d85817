package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// ErrNoTerragrunt means that terragrunt is not on the PATH.
var ErrNoTerragrunt = errors.New("cannot find terragrunt; install it, or put it on the PATH")

// rendered is the part of a unit's configuration that matters here, as Terragrunt works it out.
type rendered struct {
	Terraform struct {
		// Source is "" if the unit holds its own code.
		Source string
	}
	DownloadDir string `json:"download_dir"`
	Binary      string `json:"terraform_binary"`
	Engine      struct{ Source string }
}

func isUnit(dir string) bool { return terragrunt.IsUnit(files.Disk(), dir) }

// SourceOf asks Terragrunt for a unit's source, which is "" if the unit holds its own code. Terragrunt then runs the
// unit's run_cmd calls, and reads the outputs of its dependencies.
func SourceOf(ctx context.Context, unitDir string) (_ string, err error) {
	private, err := makePrivateDir()
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, private.remove()) }()
	u, err := renderUnit(ctx, private, unitDir, namedBinary(""))
	if err != nil {
		return "", err
	}
	return u.config.Terraform.Source, nil
}

// unwantedSettings would make Terragrunt write outside its cache, create a backend, or work on other units.
var unwantedSettings = []string{
	"ALL=", "GRAPH", "FILTER", "QUEUE_", "RENDER_", "WORKING_DIR=", "CONFIG=", "BACKEND_BOOTSTRAP=", "SOURCE_UPDATE=",
	"INPUTS_DEBUG=", "DEBUG=", "OUT_DIR=", "JSON_OUT_DIR=", "REPORT_", "PROVIDER_CACHE",
}

// terragruntEnv keeps every other setting. It refuses a unit that may read one which is dropped.
func terragruntEnv(unitDir string) (variables, error) {
	all := inherited()
	kept := all
	for _, setting := range unwantedSettings {
		kept = kept.without(terragrunt.Spellings(setting)...)
	}
	for _, entry := range all {
		name, _, _ := strings.Cut(entry, "=")
		if !slices.Contains(kept, entry) && terragrunt.MayMention(unitDir, `"`+name+`"`) {
			return nil, outcome.Refuse("the unit may read "+name+", which tfignore must keep from Terragrunt",
				"unset it for this run")
		}
	}
	// An engine would run the CLI by itself, past the relay.
	return kept.with("TG_NO_ENGINE", "true").with("TG_NO_AUTO_PROVIDER_CACHE_DIR", "true"), nil
}

var beforeOne = parallel.Regexp(`version v?0\.`)

// renderUnit gives Terragrunt a private copy of its cache, and asks it for the unit's configuration.
func renderUnit(ctx context.Context, private *privateDir, dir, named string) (*unit, error) {
	path, err := exec.LookPath("terragrunt")
	if err != nil {
		return nil, fmt.Errorf("%s is a Terragrunt unit: %w", dir, ErrNoTerragrunt)
	}
	u := &unit{program: program{path: path, shown: dir, private: private}}
	// Links stay unresolved, since Terragrunt names its cache after the path that it is given.
	if u.dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if u.env, err = terragruntEnv(u.dir); err != nil {
		return nil, err
	}
	version, err := u.run(ctx, "--version")
	if err != nil {
		return nil, err
	}
	if beforeOne().Match(version) {
		return nil, outcome.Refuse("Terragrunt before 1.0 writes in the directory of "+dir,
			"use Terragrunt 1.0 or later")
	}
	if named == "" {
		named, _ = terragrunt.Setting("TF_PATH")
	} else if strings.ContainsRune(named, filepath.Separator) {
		named, _ = filepath.Abs(named) // It has just worked for the unit.
	}
	u.relay = relaySettings{Named: named, UnitDir: u.dir, Caches: map[string]string{}}
	if err := u.copyCaches(ctx); err != nil {
		return nil, err
	}
	if u.config, err = u.render(ctx, u.dir); err != nil {
		return nil, err
	}
	u.relay.Named = cmp.Or(named, u.config.Binary)
	return u, nil
}

// downloads is the private directory that Terragrunt uses in place of its cache.
func (u *unit) downloads() string { return u.private.join("downloads") }

// withRelay runs a command of Terragrunt's in a unit. All that it writes goes to the private cache.
func (u *unit) withRelay(ctx context.Context, dir, command string, args ...string) error {
	relay, err := u.relay.install(u.private)
	if err != nil {
		return err
	}
	inUnit := u.program
	inUnit.dir = dir
	ours := []string{command, "--no-color", "--no-auto-init", "--download-dir", u.downloads(), "--tf-path", relay}
	_, err = inUnit.run(ctx, append(ours, args...)...)
	return err
}

func (u *unit) render(ctx context.Context, dir string) (config rendered, err error) {
	// Standard output will not do, since run_cmd prints there too.
	file := u.private.join("rendered.json")
	if err := u.withRelay(ctx, dir, "render", "--json", "--write", "--out", file); err != nil {
		return config, err
	}
	text, err := os.ReadFile(file)
	if err := cmp.Or(err, json.Unmarshal(text, &config)); err != nil {
		return config, fmt.Errorf("cannot read the output of terragrunt render in %s: %w", u.shown, err)
	}
	return config, os.Remove(file) // It holds the inputs.
}

// copyCaches gives Terragrunt what init left for the unit and its dependencies, so that it downloads nothing.
func (u *unit) copyCaches(ctx context.Context) error {
	text, err := u.run(ctx, "find", "--json", "--filter", "{.}...", "--no-filters-file")
	if err != nil {
		return err
	}
	var found []struct{ Path string }
	if err := json.Unmarshal(text, &found); err != nil {
		return fmt.Errorf("cannot read the output of terragrunt find in %s: %w", u.shown, err)
	}
	dirs := []string{u.dir}
	for _, each := range found {
		if dir := files.From(u.dir, each.Path); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range dirs {
		if err := u.copyCache(ctx, dir, ""); err != nil {
			return err
		}
	}
	// Only Terragrunt can say where a unit has moved its cache.
	for _, dir := range slices.Backward(dirs) {
		if exists(terragrunt.CacheOf(dir, "")) && !terragrunt.MayMention(dir, "download_dir") {
			continue
		}
		config, err := u.render(ctx, dir)
		if err == nil && config.DownloadDir != "" {
			err = u.copyCache(ctx, dir, config.DownloadDir)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *unit) copyCache(ctx context.Context, dir, downloadDir string) error {
	from, to := terragrunt.CacheOf(dir, downloadDir), terragrunt.CacheIn(u.downloads(), dir)
	u.relay.Caches[to] = from
	if err := os.RemoveAll(to); err != nil || !exists(from) {
		return err
	}
	// Terragrunt may write over any file there, so a state cannot be a link. A dependency's is read where it lies.
	withState := copyFile
	if dir != u.dir {
		withState = func(_, _ string) error { return nil }
	}
	if err := cmp.Or(copyTree(ctx, from, to, withState), terragrunt.AdoptCopy(from, to)); err != nil {
		return fmt.Errorf("cannot copy Terragrunt's cache for %s: %w", u.shown, err)
	}
	return nil
}
