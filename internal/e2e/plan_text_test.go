//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

type storyCommand = func(*testscript.TestScript, bool, []string)

// textComparer returns the command compare-text, which has from-plan read plan.txt and plan.json. The text must give
// no path that the JSON does not, and own up to each that it lacks. Over all stories, it must give 95% of them.
func textComparer(t *testing.T) storyCommand {
	type tally struct{ plans, paths, inText int }
	var mutex sync.Mutex
	tallies := map[string]tally{}
	t.Cleanup(func() {
		for program, sum := range tallies {
			t.Logf("%s: the text of %d plans gives %d of the %d paths in their JSON", program, sum.plans, sum.inText,
				sum.paths)
			// A few stories by themselves have too few paths for a share.
			if sum.paths >= 20 && sum.inText*100 < sum.paths*95 {
				t.Errorf("%s: that is less than 95%%", program)
			}
		}
	})
	return func(ts *testscript.TestScript, _ bool, _ []string) {
		fromJSON, _ := pathsFrom(ts, "plan.json")
		fromText, notShown := pathsFrom(ts, "plan.txt")
		for _, each := range fromText {
			if !slices.Contains(fromJSON, each) {
				ts.Fatalf("the plan's text gives %s, and its JSON only %s", each, fromJSON)
			}
		}
		for _, each := range fromJSON {
			// Only JSON tells an outsider's key from the others in a map that is known only after apply.
			ofMap, _, _ := strings.Cut(each.path, `["`)
			if !slices.Contains(fromText, each) && !slices.Contains(notShown, each.instance) &&
				!slices.Contains(fromText, instancePath{each.instance, ofMap}) {
				ts.Fatalf("the plan's text passes over %s without a word", each)
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		program := filepath.Base(ts.Getenv("TF"))
		sum := tallies[program]
		tallies[program] = tally{sum.plans + 1, sum.paths + len(fromJSON), sum.inText + len(fromText)}
	}
}

type instancePath struct{ instance, path string }

// pathsFrom returns the exact paths that from-plan takes or leaves, and the instances of which it says that more is
// not shown.
func pathsFrom(ts *testscript.TestScript, file string) (exact []instancePath, notShown []string) {
	type item struct {
		Path      string
		Instances []string
		NotShown  bool `json:"not_shown"`
	}
	// The output goes to a file, so that it does not bury the log. Exit code 1 still comes with a result.
	saved := filepath.Join(ts.Getenv("HOME"), "from-plan.json")
	ts.Check(ts.Exec("sh", "-c", `mkdir -p "$HOME" && { tfignore from-plan "$0" --format json >"$1" 2>"$1.log" ||
		test $? = 1 || { cat "$1.log"; false; }; }`, file, saved))
	var result struct{ Taken, Remaining []item }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(saved)), &result))
	for _, each := range slices.Concat(result.Taken, result.Remaining) {
		for _, instance := range each.Instances {
			if found := (instancePath{instance, each.Path}); each.NotShown {
				notShown = append(notShown, instance)
			} else if each.Path != "" && !slices.Contains(exact, found) {
				exact = append(exact, found)
			}
		}
	}
	return exact, notShown
}
