//go:build unix

package trial

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// refreshing notes each plan's arguments. One with no refresh shows its state, once two such plans are running.
const refreshing = `
-- bin/terraform --
for arg; do case $arg in -out=*) out=${arg#-out=} ;; -state=*) state=${arg#-state=} ;; esac; done
case $1 in
plan)
  echo "$@" >>"$TREE/plans"
  cp "$TREE/saved" "$out"
  if [ -z "$state" ]; then cp "$TREE/first.json" shown; exit; fi
  until [ "$(grep -c refresh=false "$TREE/plans")" -ge 2 ]; do sleep 0.01; done
  printf '{"state": "%s" %s}' "$(cat "$state")" "$OWN_DRIFT" >shown ;;
show) cat shown ;;
esac
-- root/main.tf --
`

func saveFirst(t *testing.T, first string, isZip bool) {
	var saved bytes.Buffer
	if isZip {
		archive := zip.NewWriter(&saved)
		state, err := archive.Create("tfstate")
		check(t, err)
		_, err = state.Write([]byte("refreshed"))
		check(t, errors.Join(err, archive.Close()))
	}
	check(t, errors.Join(os.WriteFile("saved", saved.Bytes(), 0o600), os.WriteFile("first.json", []byte(first), 0o600)))
}

func planThrice(t *testing.T, first string, isZip bool) (plans [3]Plan, refreshes int) {
	saveFirst(t, first, isZip)
	root := open(t)
	var together sync.WaitGroup
	for i := range plans {
		together.Go(func() {
			var err error
			if plans[i], err = root.Plan(t.Context(), nil); err != nil {
				t.Error(err)
			}
		})
	}
	together.Wait()
	return plans, len(plans) - strings.Count(read(t, "plans"), "-refresh=false")
}

func TestLaterPlansRunTogetherFromTheFirstOnesRefresh(t *testing.T) {
	for name, own := range map[string]string{"no drift of their own": "", "with some": `, "resource_drift": ["own"]`} {
		t.Run(name, func(t *testing.T) {
			tree(t, refreshing)
			t.Setenv("OWN_DRIFT", own)
			plans, refreshes := planThrice(t, `{"resource_drift": ["first"], "state": "refreshed"}`, true)
			if refreshes != 1 {
				t.Errorf("%d plans read the live objects", refreshes)
			}
			for _, plan := range plans {
				if got := gjson.GetBytes(plan.JSON, "[state,resource_drift]").Raw; got != `["refreshed",["first"]]` {
					t.Errorf("got %s", plan.JSON)
				}
			}
		})
	}
}

func TestEveryPlanRefreshesWhereTheStateWillNotServe(t *testing.T) {
	for name, c := range map[string]struct{ first, files string }{
		"encrypted plan":   {"{}", ""},
		"encrypted state":  {"{}", "terraform {\n  encryption {}\n}\n"},
		"import":           {`{"resource_changes": [{"change": {}}, {"change": {"importing": {"id": "a"}}}]}`, ""},
		"archive resource": {`{"resource_changes": [{"mode": "managed", "type": "archive_file"}]}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			tree(t, refreshing+c.files)
			if _, refreshes := planThrice(t, c.first, name != "encrypted plan"); refreshes != 3 {
				t.Errorf("%d plans read the live objects", refreshes)
			}
		})
	}
}

func TestOnlyAnEditToAProviderBlockNeedsAnotherRefresh(t *testing.T) {
	const before = "provider \"a\" {}\nresource \"a\" \"b\" {}\n"
	path := filepath.Join(t.TempDir(), "main.tf")
	check(t, os.WriteFile(path, []byte(before), 0o600))
	for block, want := range map[string]bool{`provider "a" {`: true, `"b" {`: false} {
		after := strings.Replace(before, block, block+" x = 1 ", 1)
		if got := editsProvider(map[string][]byte{path: []byte(after)}); got != want {
			t.Errorf("got %t for %s", got, after)
		}
	}
}

func TestAnExpectedPlanRunsWhileTheFirstIsShown(t *testing.T) {
	dir := tree(t, `
-- bin/terraform --
for arg; do case $arg in -out=*) out=${arg#-out=} ;; esac; done
case $1 in
plan) cp "$TREE/saved" "$out" && echo "$@" >>"$TREE/plans" ;;
show)
  grep -q edited main.tf && echo '{"edited": true}' && exit
  for _ in $(seq 3000); do grep -q refresh=false "$TREE/plans" && exec cat "$TREE/first.json"; sleep 0.01; done
  exit 1 ;;
esac
-- root/main.tf --
`)
	saveFirst(t, `{"resource_drift": ["first"]}`, true)
	root, changed := open(t), map[string][]byte{filepath.Join(dir, "root", "main.tf"): []byte("# edited")}
	root.Expect(changed)
	_, err := root.Plan(t.Context(), nil)
	check(t, err)
	second, err := root.Plan(t.Context(), changed)
	check(t, err)
	got, plans := gjson.GetBytes(second.JSON, "[edited,resource_drift]").Raw, strings.Count(read(t, "plans"), "\n")
	if got != `[true,["first"]]` || plans != 2 {
		t.Errorf("got %s from %d plans", second.JSON, plans)
	}
}
