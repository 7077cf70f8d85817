//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/trial"
)

// TestTrialEqualsOwnPlan runs the set-ups in fixtures/trials, whose README says how to write one.
func TestTrialEqualsOwnPlan(t *testing.T) {
	names, err := filepath.Glob("../../fixtures/trials/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal("there are no set-ups", err)
	}
	for _, name := range names {
		text, err := os.ReadFile(name)
		noError(t, err)
		for _, cli := range []string{"tofu", "terraform"} {
			if only, found := settingsOf(string(text))["only"]; !found || only == cli {
				t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar")+"/"+cli, func(t *testing.T) {
					compareWithOwnPlan(t, strings.ReplaceAll(string(text), "$CONSUL", mockConsul(t)), cli)
				})
			}
		}
	}
}

func eachSetting(archive string, visit func(name, value string)) {
	for line := range strings.Lines(string(txtar.Parse([]byte(archive)).Comment)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		visit(name, value)
	}
}

func settingsOf(archive string) map[string]string {
	settings := map[string]string{"dir": "root"}
	eachSetting(archive, func(name, value string) { settings[name] = value })
	return settings
}

func compareWithOwnPlan(t *testing.T, archive, cli string) {
	tree, settings := trialTree(t, archive), settingsOf(archive)
	dir := filepath.Join(tree, settings["dir"])
	program, err := exec.LookPath(cli)
	noError(t, err)
	for name, value := range map[string]string{
		"TF": cli, "TG_TF_PATH": cli, "REAL": program, "PLAN": filepath.Join(t.TempDir(), "plan"),
		"PATH": filepath.Join(tree, "bin") + string(filepath.ListSeparator) + os.Getenv("PATH"),
	} {
		t.Setenv(name, value)
	}
	eachSetting(strings.ReplaceAll(archive, "$TREE", tree), func(name, value string) {
		if variable, text, _ := strings.Cut(value, "="); name == "env" {
			t.Setenv(variable, text)
		} else if name == "run" {
			mustRun(t, dir, "sh", "-c", value)
		}
	})
	var plans []trial.Plan
	t.Run("trial", func(t *testing.T) { plans = planTwice(t, tree, settings, cli) })
	if len(plans) == 0 {
		return
	}

	own := "$TF plan -out=$PLAN >&2 && $TF show -json $PLAN"
	if _, err := os.Stat(filepath.Join(dir, "terragrunt.hcl")); err == nil {
		own = "terragrunt run -- plan -out=$PLAN >&2 && cd .terragrunt-cache/*/* && $TF show -json $PLAN"
	}
	if given, found := settings["own"]; found {
		own = given
	}
	want, unsure := []byte(mustRun(t, dir, "sh", "-c", own)), strings.Fields(settings["unsure"])
	if got := changesIn(want); got != settings["changes"] {
		t.Errorf("the user's plan has %q, and the set-up expects %q", got, settings["changes"])
	}
	for i, plan := range plans {
		var names []string
		for _, address := range plan.Unsure {
			names = append(names, address[strings.LastIndex(address, ".")+1:])
		}
		if slices.Sort(names); !slices.Equal(names, unsure) {
			t.Errorf("trial %d is unsure of %q, want %q", i+1, names, unsure)
		}
		if diff := cmp.Diff(evidenceIn(want, unsure), evidenceIn(plan.JSON, unsure)); diff != "" {
			t.Errorf("trial %d differs from the user's plan:\n%s", i+1, diff)
		}
	}
}

// planTwice returns nothing for a set-up that is refused.
func planTwice(t *testing.T, tree string, settings map[string]string, cli string) (plans []trial.Plan) {
	staysUntouched(t, tree)
	options := trial.Options{Binary: cli, PlanArgs: strings.Fields(settings["args"])}
	if settings["find"] != "" {
		options.Binary = ""
	}
	root, err := trial.Open(t.Context(), &env.Environment{
		Dir: filepath.Join(tree, settings["dir"]), Workspace: settings["workspace"],
		VarFiles: strings.Fields(settings["var-files"]), BackendConfig: strings.Fields(settings["backend-config"]),
	}, options)
	if err == nil {
		defer func() { noError(t, root.Close()) }()
	}
	for err == nil && len(plans) < 2 {
		var plan trial.Plan
		if plan, err = root.Plan(t.Context(), nil); err == nil {
			plans = append(plans, plan)
		}
	}
	if refused := settings["refused"]; refused != "" {
		if err == nil || !strings.Contains(strings.Join(strings.Fields(wholeText(err)), " "), refused) {
			t.Fatalf("got %s, want %s", wholeText(err), refused)
		}
		return nil
	}
	noError(t, err)
	_, err = root.Schemas()
	noError(t, err)
	planned, others, err := root.Workspaces()
	if noError(t, err); planned == "default" && len(others) > 0 {
		t.Errorf("there are other workspaces: %q", others)
	}
	if name := root.Program(); name != cli && name != "terragrunt" {
		t.Errorf("the trial ran %s", name)
	}
	return plans
}

func wholeText(err error) string {
	if failure := (*outcome.ProgramError)(nil); errors.As(err, &failure) {
		return err.Error() + "\n" + failure.Output
	} else if err == nil {
		return "no error"
	}
	return err.Error()
}

// changesIn lists the first action and the name of each resource that would change.
func changesIn(plan []byte) string {
	actions := map[string]string{}
	for _, change := range gjson.GetBytes(plan, "resource_changes").Array() {
		if action := change.Get("change.actions.0").Str; action != "no-op" {
			actions[change.Get("name").Str] = action
		}
	}
	var list []string
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		list = append(list, actions[name]+" "+name)
	}
	return strings.Join(list, ", ")
}

// evidenceIn returns the saved, live and planned values of each instance, and what is done to it.
func evidenceIn(plan []byte, leftOut []string) map[string]string {
	found := map[string]string{}
	for _, part := range []string{"resource_drift", "resource_changes"} {
		for _, change := range gjson.GetBytes(plan, part).Array() {
			if !slices.Contains(leftOut, change.Get("name").Str) {
				name := part + " " + change.Get("address").Str + change.Get("deposed").Str
				found[name] = change.Get("action_reason").Str + change.Get("change").Raw
			}
		}
	}
	return found
}

// mockConsul serves a key-value store, and fails the test if anyone asks for a lock.
func mockConsul(t *testing.T) (address string) {
	var values sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		type pair struct {
			Key, Verb   string
			Value       []byte
			ModifyIndex int
		}
		w.Header().Set("X-Consul-Index", "1")
		w.Header().Set("X-Consul-LastContact", "0")
		key, isKey := strings.CutPrefix(r.URL.Path, "/v1/kv/")
		body, _ := io.ReadAll(r.Body)
		reply := json.NewEncoder(w)
		switch value, found := values.Load(key); {
		case r.URL.Path == "/v1/txn":
			var writes []struct{ KV pair }
			_ = json.Unmarshal(body, &writes)
			for i, write := range writes {
				writes[i].KV.ModifyIndex = 1
				values.Store(write.KV.Key, write.KV.Value)
			}
			_ = reply.Encode(map[string][]struct{ KV pair }{"Results": writes})
		case !isKey || r.Method != http.MethodGet:
			t.Errorf("Consul was asked to %s %s", r.Method, r.URL.Path)
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Query().Has("keys"):
			keys := []string{}
			for stored := range values.Range {
				if strings.HasPrefix(stored.(string), key) {
					keys = append(keys, stored.(string))
				}
			}
			_ = reply.Encode(keys)
		case found:
			_ = reply.Encode([]pair{{Key: key, Value: value.([]byte), ModifyIndex: 1}})
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}
