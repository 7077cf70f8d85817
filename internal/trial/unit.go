package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// unit is Terragrunt, run in the user's own unit so that get_terragrunt_dir() and its like keep their values.
type unit struct {
	program
	config rendered
	relay  relaySettings

	// The rest is set once Terragrunt has called the relay.

	// cli has the inputs and credentials that Terragrunt gave it, and starts in the root module of the user's cache.
	cli program
	// args are those that Terragrunt added to the command.
	args []string
	// working holds the whole source, and cached is where the user's own Terragrunt puts it.
	working, cached string
	// finish ends the call, and waits for the hooks that follow it.
	finish func()
}

// startUnit runs a command through Terragrunt, as far as its call to the CLI. The CLI can then be run any number of
// times until finish.
func startUnit(ctx context.Context, private *privateDir, dir, named, command string) (*unit, error) {
	u, err := renderUnit(ctx, private, dir, named)
	// Terragrunt 1.0 fails to render an engine block that has no meta.
	if err == nil && u.config.Engine.Source != "" || err != nil && terragrunt.MayMention(dir, "engine {") {
		return nil, outcome.Refuse(dir+" has an engine block, and tfignore can run only the CLI itself",
			"save a plan yourself, and use from-plan")
	} else if err != nil {
		return nil, err
	}
	// Once the call is made, only finish ends it, so that the hooks can clean up after an interrupt too.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	ended, callFile := make(chan struct{}), private.join(callName)
	var failure error
	go func() {
		failure = u.withRelay(life, u.dir, "run", "--no-auto-retry", "--", command, callMark)
		close(ended)
	}()
	u.finish = func() {
		if os.Remove(callFile) == nil {
			defer time.AfterFunc(grace, end).Stop()
		} else {
			end()
		}
		<-ended
		end()
	}
	for err == nil && !exists(callFile) {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-ended:
			err = cmp.Or(failure, outcome.Refuse("Terragrunt starts no plan in "+dir,
				"see whether an exclude block leaves the unit out"))
		case <-time.After(pollInterval):
		}
	}
	if err == nil {
		err = u.takeCall(callFile)
	}
	if err != nil {
		u.finish()
		return nil, err
	}
	return u, nil
}

func (u *unit) takeCall(file string) error {
	var made call
	text, err := os.ReadFile(file)
	// The file holds credentials, and need only exist from now on.
	if err := cmp.Or(err, json.Unmarshal(text, &made), os.Truncate(file, 0)); err != nil {
		return err
	}
	cache := terragrunt.CacheIn(u.downloads(), u.dir)
	name := terragrunt.CopyHolding(cache, made.Dir)
	if name == "" {
		return outcome.Refuse("this Terragrunt does not lay out the cache of "+u.shown+" as 1.0 does",
			"use Terragrunt 1.0")
	}
	u.args, u.working = made.Args, filepath.Join(cache, name)
	u.cli = program{env: variables(made.Env).unlogged(), shown: u.shown, private: u.private}
	u.cached, err = resolve(filepath.Join(u.relay.Caches[cache], name))
	if u.cli.dir, _ = rebase(made.Dir, u.working, u.cached); err != nil || !exists(u.cli.dir) {
		return notInitialised(u.shown, u.name())
	}
	u.cli.path, err = u.relay.chooseCLI(u.cli.dir)
	return err
}

func (r *Root) openUnit(named string) (err error) {
	if _, variable := terragrunt.Setting("SOURCE", "SOURCE_MAP", "CONFIG"); variable != "" {
		return outcome.Refuse(variable+" makes Terragrunt plan other code than "+r.shown+" names",
			"unset it for this run")
	}
	if r.unit, err = startUnit(r.life, r.private, r.shown, named, "plan"); err != nil {
		return err
	}
	r.cli, r.args = r.unit.cli, r.unit.args
	return checkArgs(r.args, "in the extra_arguments of "+r.shown)
}

// file is the resolved path of the unit's own file.
func (u *unit) file() string {
	path, _ := resolve(terragrunt.FileIn(u.dir))
	return path
}

// mayInclude reports whether another unit's file lies where find_in_parent_folders looks.
func (u *unit) mayInclude(path string) bool {
	dir, _ := resolve(u.dir)
	return files.Within(dir, filepath.Dir(path))
}

// placeOverrides carries out a change to tfignore's generate blocks. Terragrunt cannot
// be asked to, since it would evaluate a file at another place as another unit.
func (r *Root) placeOverrides(text []byte, placed map[string][]byte) error {
	name := r.unit.file()
	refusal := outcome.Refuse("a trial can change nothing in "+name+" but the generate blocks that tfignore writes",
		"make the change, and run terragrunt plan yourself")
	saved, err := source.Read(name, source.MaxBytes)
	if err != nil {
		return err
	}
	if !terragrunt.ChangesOnlyOverrides(saved, text) {
		return refusal
	}
	before := terragrunt.Generates(name, saved)
	for i, block := range slices.Concat(before, terragrunt.Generates(name, text)) {
		if !block.IsLiteral {
			continue // It is unchanged.
		}
		path := files.From(r.dir, block.Path)
		_, freed := placed[path]
		switch there := r.code[path]; {
		case !slices.Contains(r.modules, filepath.Dir(path)):
			return refusal
		case i < len(before):
			placed[path] = nil
		case there != nil && !freed && !terragrunt.IsGenerated(there):
			return outcome.Refuse("the source of "+r.shown+" has its own "+block.Path,
				"edit that file, since Terragrunt will not replace it")
		default:
			placed[path] = []byte(block.Contents)
		}
	}
	return nil
}
