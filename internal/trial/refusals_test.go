//go:build unix

package trial

import (
	"os"
	"testing"

	"github.com/tfignore/tfignore/internal/env"
)

func TestBackendSettingsWithNoBackendBlockAreRefused(t *testing.T) {
	dir := tree(t, fakeCLI+"-- root/prod.tfbackend --\n")
	at := &env.Environment{Dir: "root", Path: dir + "/root", BackendConfig: []string{"prod.tfbackend"}}
	_, err := Open(t.Context(), at, Options{})
	wantError(t, err, "no backend block for prod.tfbackend")
}

func TestAnUnknownLayoutOfTheCacheIsRefused(t *testing.T) {
	dir := tree(t, "-- call.json --\n"+`{"Dir": "/elsewhere"}`)
	u := unit{program: program{dir: dir, private: &privateDir{}}}
	wantError(t, u.takeCall("call.json"), "does not lay out the cache")
}

func TestAChangeThatAUnitWouldNotPlanIsRefused(t *testing.T) {
	dir := tree(t, `-- unit/terragrunt.hcl --
-- unit/main.tf --
the user's
-- cache/main.tf --
generated
`)
	r := &Root{unit: &unit{program: program{dir: dir + "/unit"}, cached: dir + "/cache", working: dir + "/cache"}}
	r.dir, r.dataDir, r.modules = dir+"/cache", dir+"/cache/.terraform", []string{dir + "/cache"}
	r.code = map[string][]byte{dir + "/cache/tfignore_override.tf": []byte("the source's")}
	generate := func(path string) string {
		return "generate \"tfignore\" {\n  path = \"" + path + "\"\n  contents = \"\"\n}\n"
	}
	for _, c := range []struct{ file, text, want string }{
		{"main.tf", "new", "is not what the plan"},
		{"terragrunt.hcl", "inputs = {}\n", "can change nothing"},
		{"terragrunt.hcl", generate("unused/tfignore_override.tf"), "can change nothing"},
		{"terragrunt.hcl", generate("tfignore_override.tf"), "has its own tfignore_override.tf"},
	} {
		s := newStandIn(dir + "/stand-in")
		wantError(t, r.place(s, map[string][]byte{dir + "/unit/" + c.file: []byte(c.text)}), c.want)
		check(t, os.RemoveAll(s.top))
	}
}
