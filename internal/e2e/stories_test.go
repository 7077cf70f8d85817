//go:build e2e

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// TestStories runs the scripts in fixtures/e2e against one cluster and one AWS emulator. Each names
// its objects after itself, as $NAME.
func TestStories(t *testing.T) {
	tools := useTools(t)
	config, charts := startCluster(t), serveChart(t)
	shared, err := filepath.Abs("../../fixtures/e2e/shared")
	if err != nil {
		t.Fatal(err)
	}
	compareText := textComparer(t)
	dir, program := storiesToRun(t)
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			name := strings.TrimPrefix(filepath.Base(env.WorkDir), "script-")
			for _, kept := range []string{"TF_CLI_CONFIG_FILE", "CHECKPOINT_DISABLE", "AWS_EC2_METADATA_DISABLED",
				"GOGC"} {
				env.Setenv(kept, os.Getenv(kept))
			}
			env.Vars = append(env.Vars, "KUBECONFIG="+config, "KUBE_CONFIG_PATH="+config,
				"HOME="+filepath.Join(env.WorkDir, ".home"),
				"NAME="+name, "TF_VAR_name="+name, "CHARTS="+charts, "TF_VAR_charts="+charts, "TF="+program,
				"TOOLS="+tools, "SHARED="+shared,
				"TMPDIR="+os.TempDir()) // providers listen on sockets there, whose paths must be short
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"use": use, "attach": attach, "apply": apply, "edit": edit, "printed": printed,
			"plan": func(ts *testscript.TestScript, neg bool, args []string) {
				plan(ts, neg, args)
				compareText(ts, false, nil)
			},
			"compare-text": compareText,
			"aws-cloud":    awsCloud(t), "tag-vpcs": tagVPCs, "vpc-tags": vpcTags,
			"azure-cloud": azureCloud(t), "google-cloud": googleCloud(t), "outsider": outsider, "stored": stored,
		},
	})
}

// serveChart serves a Helm repository whose one chart, app 5.3.0, puts its
// values in a ConfigMap.
func serveChart(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	mustRun(t, "../../fixtures/e2e/shared", "helm", "package", "chart", "--destination", dir)
	mustRun(t, dir, "helm", "repo", "index", ".", "--url", server.URL)
	return server.URL
}

func apply(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec(ts.Getenv("TF"), append([]string{"apply", "-auto-approve", "-no-color"}, args...)...))
}

// edit FILE OLD NEW replaces text that must be there.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}

// printed REGEXP runs the command that the last one printed, as a user would paste it into a shell. The
// expression's one group is that command. With ! it must fail.
func printed(ts *testscript.TestScript, neg bool, args []string) {
	pattern, err := regexp.Compile("(?m)" + args[0])
	ts.Check(err)
	match := pattern.FindStringSubmatch(ts.ReadFile("stderr") + "\n" + ts.ReadFile("stdout"))
	if len(match) != 2 {
		ts.Fatalf("%s needs one group, and a match in what the last command printed", args[0])
	}
	ts.Logf("> %s", match[1])
	if err := ts.Exec("sh", "-c", match[1]); (err != nil) != neg {
		ts.Fatalf("%s ended with %v", match[1], err)
	}
}

// plan [-each] NAME... saves plan.out, plan.txt and plan.json, and checks that the plan changes the attributes and keys
// of exactly these names. With none, it must be empty. With -each, a name is written ADDRESS:NAME.
// With -any in their place, the story checks the plan itself, and any further words go to the program.
func plan(ts *testscript.TestScript, _ bool, want []string) {
	args, isAny := []string{"plan", "-no-color", "-out=plan.out"}, len(want) > 0 && want[0] == "-any"
	if isAny {
		args = append(args, want[1:]...)
	}
	each := len(want) > 0 && want[0] == "-each"
	if each {
		want = want[1:]
	}
	ts.Check(ts.Exec(ts.Getenv("TF"), args...))
	readable := ts.ReadFile("stdout")
	ts.Check(os.WriteFile(ts.MkAbs("plan.txt"), []byte(readable), 0o600))
	// The JSON goes straight to its file, since it would bury the log of a failing story.
	ts.Check(ts.Exec("sh", "-c", `"$TF" show -json plan.out > plan.json`))
	text := []byte(ts.ReadFile("plan.json"))
	_, err := io.WriteString(ts.Stdout(), readable)
	if ts.Check(err); isAny {
		return
	}
	var parsed struct {
		Changes []struct {
			Address string
			Change  struct {
				Actions       []string
				Before, After json.RawMessage
			}
		} `json:"resource_changes"`
	}
	ts.Check(json.Unmarshal(text, &parsed))
	var got []string
	for _, resource := range parsed.Changes {
		if change := resource.Change; change.Actions[0] != "no-op" {
			names := changedNames(resource.Address, gjson.ParseBytes(change.Before), gjson.ParseBytes(change.After))
			for i, name := range names {
				if each {
					names[i] = resource.Address + ":" + name
				}
			}
			if got = append(got, names...); len(names) == 0 {
				got = append(got, resource.Address)
			}
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if got = slices.Compact(got); !slices.Equal(got, want) {
		ts.Fatalf("the plan changes %q, want %q", got, want)
	}
}

func changedNames(name string, before, after gjson.Result) []string {
	var names []string
	switch {
	case before.IsObject() && name != "metadata" || before.IsObject() && after.IsObject():
		members := after.Map()
		for key, member := range before.Map() {
			names = append(names, changedNames(key, member, members[key])...)
			delete(members, key)
		}
		for key, member := range members {
			names = append(names, changedNames(key, gjson.Result{}, member)...)
		}
	case before.IsArray() && len(before.Array()) == len(after.Array()):
		for i, element := range before.Array() {
			names = append(names, changedNames(name, element, after.Array()[i])...)
		}
	case before.String() != after.String() && before.Raw+after.Raw != "{}null" && before.Raw+after.Raw != "null{}":
		names = []string{name}
	}
	return names
}
