package trial

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/env"
)

// Given returns what checked plan arguments give variables, after what TF_CLI_ARGS does.
func Given(planArgs []string) env.Given {
	fromEnvironment, _ := environmentArgs(inherited()) // Open reports the error.
	args := slices.Concat(fromEnvironment, planArgs)
	given := env.Given{Files: valuesOf("var-file", args)}
	for _, setting := range valuesOf("var", args) {
		name, _, _ := strings.Cut(setting, "=")
		given.Variables = append(given.Variables, name)
	}
	return given
}

// Observed says what is planned, and which other workspaces there are. A backend lists the default one whether or not
// it was ever used, so that one counts unless its state is shown to be empty.
func (r *Root) Observed() (seen env.Observed, err error) {
	seen.VarFiles = valuesOf("var-file", r.args)
	seen.Workspace, seen.OtherWorkspaces, err = r.Workspaces()
	if i := slices.Index(seen.OtherWorkspaces, env.DefaultWorkspace); i >= 0 && r.isDefaultEmpty() {
		seen.OtherWorkspaces = slices.Delete(seen.OtherWorkspaces, i, i+1)
	}
	return seen, err
}

func (r *Root) isDefaultEmpty() bool {
	// Most other backends create a state that is read and does not exist.
	if !slices.Contains([]string{"local", "s3", "consul"}, r.backend.kind()) {
		return false
	}
	ctx, done, err := r.begin(r.life)
	if err != nil {
		return false
	}
	defer done()
	s := newStandIn(r.private.join("default"))
	if _, err := r.ownCode(ctx, s); err != nil || s.put(r.recordPath(), r.backend.unlocked()) != nil {
		return false
	}
	state, err := r.run(ctx, s, variables{"TF_WORKSPACE=" + env.DefaultWorkspace}, "state", "pull")
	return err == nil && (strings.TrimSpace(string(state)) == "" || gjson.GetBytes(state, "resources.#").Raw == "0")
}
