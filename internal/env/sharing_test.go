package env

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func calling(name, dir, lines string) string {
	return fmt.Sprintf("module %q {\n  source = \"../%s\"\n%s\n}\n", name, dir, lines)
}

// valuesOfV gives var.v in each instance of the module in a directory, in order.
func valuesOfV(t *testing.T, r *Repository, dir string) (values []string) {
	t.Helper()
	m, err := r.ModuleAt(filepath.Join(r.Cwd, dir))
	if err != nil {
		t.Fatal(err)
	}
	expr, _ := hclsyntax.ParseExpression([]byte("var.v"), "", hcl.InitialPos)
	for _, instance := range m.Instances() {
		values = append(values, instance.Value(expr).AsString())
	}
	return slices.Sorted(slices.Values(values))
}

func TestInstancesDoNotDependOnWhichModuleAsksFirst(t *testing.T) {
	// The module mid is a root too.
	repository := layout{
		"top/main.tf": calling("a", "mid", "for_each = toset([\"x\", \"y\"])\nv = each.key") +
			calling("b", "mid", `v = "z"`),
		"mid/main.tf":  code + calling("l", "left", `v = "${var.v}l"`) + calling("r", "right", `v = "${var.v}r"`),
		"mid/a.tfvars": `v = "a"`, "mid/b.tfvars": `v = "b"`, "mid/c.tfvars": `v = "c"`,
		"left/main.tf": code + calling("r", "right", "v = var.v"), "right/main.tf": code,
	}
	want := map[string]string{"mid": "a b c x y z", "left": "al bl cl xl yl zl",
		"right": "al ar bl br cl cr xl xr yl yr zl zr"}
	for _, order := range []string{"mid left right", "right left mid", "left right mid"} {
		r := repository.open(t, "top").Repository
		for dir := range strings.FieldsSeq(order) {
			if got := strings.Join(valuesOfV(t, r, dir), " "); got != want[dir] {
				t.Errorf("in the order %s, %s has %s, want %s", order, dir, got, want[dir])
			}
		}
	}
}

func TestAWalkWritesIntoNoListThatOthersShare(t *testing.T) {
	m := layout{"top/main.tf": calling("m", "m", `v = "a"`), "m/main.tf": code}.open(t, "m")
	room := make([]*shared, 1)
	m.asRoot = func() []*shared { return room[:0] }
	if got := valuesOfV(t, m.Repository, "m"); !slices.Equal(got, []string{"a"}) || room[0] != nil {
		t.Errorf("m is given %q, and the room after its own instances holds %v", got, room[0])
	}
}

func TestOnlyAModuleThatCallsAnotherStaysWithItsCaller(t *testing.T) {
	top := layout{"top/main.tf": calling("mid", "mid", `v = "a"`) + calling("leaf", "leaf", `v = "b"`),
		"mid/main.tf": code + calling("leaf", "leaf", "v = var.v"), "leaf/main.tf": code}.open(t, "top")
	valuesOfV(t, top.Repository, "leaf")
	if kept := top.asRoot()[0].called.Values(); len(kept) != 1 {
		t.Errorf("the root keeps the instances of %d calls, want only those of mid", len(kept))
	}
}

func TestAModulePastTheRoomAheadIsReadAgain(t *testing.T) {
	first := layout{"a/main.tf": code, "b/main.tf": calling("m", "m", `v = "b"`), "m/main.tf": code}.open(t, "a")
	r := first.Repository
	r.aheadBytes = maxAheadBytes - len(code)
	if !first.KeepAhead() {
		t.Error("a module that just fits is not kept")
	}
	if got := valuesOfV(t, r, "m"); !slices.Equal(got, []string{"b"}) {
		t.Errorf("m is given %q", got)
	}
	if r.ahead(first.Path) != first || r.ahead(filepath.Join(r.Cwd, "b")) != nil {
		t.Error("the module that fits is gone, or another is kept too")
	}
}
