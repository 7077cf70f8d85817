package trial

import (
	"archive/zip"
	"bytes"
	"slices"
	"testing"

	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/encoding/protowire"
)

// zipOf makes a saved plan from the name of each part and its contents.
func zipOf(t *testing.T, parts map[string][]byte) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, contents := range parts {
		part, err := archive.Create(name)
		if err == nil {
			_, err = part.Write(contents)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func fieldOf(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func TestAPlanIsRepeatedOnlyIfAllOfItIsRecognised(t *testing.T) {
	const shown = `{"resource_changes": [{"address": "a", "change": {"actions": ["update"]}},
		{"address": "a", "deposed": "1", "change": {"actions": ["delete"]}}]}`
	value := fieldOf(2, []byte("value"))
	noOp, update := fieldOf(resourceChange, value), fieldOf(resourceChange, []byte{changeAction << 3, 3}, value)
	resource := func(address string, more ...[]byte) []byte {
		return fieldOf(planResources, fieldOf(resourceAddress, []byte(address)), slices.Concat(more...))
	}
	plan := func(records ...[]byte) []byte { return slices.Concat(knownFormat, slices.Concat(records...)) }
	deposed, output := fieldOf(resourceDeposed, []byte("1")), fieldOf(planOutputs, []byte("one"))
	current, old := resource("a", update), resource("a", deposed, update)
	usual, newer := plan(current, old, output), slices.Concat([]byte{0x08, 4}, current)
	for name, c := range map[string]struct {
		first, later []byte
		want         string
	}{
		"the same":          {usual, usual, `[["update"],["delete"]]`},
		"the change ends":   {usual, plan(resource("a", noOp), old, output), `[["no-op"],["delete"]]`},
		"an old object":     {usual, plan(current, resource("a", deposed, noOp), output), ""},
		"another change":    {usual, plan(resource("a", update, value), old, output), ""},
		"no change at all":  {usual, plan(resource("a"), old, output), ""},
		"another address":   {usual, plan(resource("b", noOp), old, output), ""},
		"another output":    {usual, plan(current, old, fieldOf(planOutputs, []byte("two"))), ""},
		"one fewer":         {usual, plan(current, old), ""},
		"cut short":         {usual, usual[:len(usual)-1], ""},
		"a newer format":    {newer, newer, ""},
		"without addresses": {plan(resource("", update)), plan(resource("", noOp)), ""},
	} {
		first := Plan{JSON: []byte(shown), file: zipOf(t, map[string][]byte{"tfplan": c.first})}
		later := first.repeatedIn(zipOf(t, map[string][]byte{"tfplan": c.later}))
		got := gjson.GetBytes(later, "resource_changes.#.change.actions").Raw
		if got != c.want || (later == nil) != (c.want == "") {
			t.Errorf("%s: got %s, want the actions %s", name, later, c.want)
		}
	}
}

func TestWhatLaterPlansTakeFromTheFirst(t *testing.T) {
	type taken struct{ state, changes, lock bool }
	const lock, encrypted = ".terraform.lock.hcl", "terraform {\n  encryption {}\n}\n"
	const waiting = `{"resource_changes": [{"mode": "data", "type": "archive_file"}]}`
	for name, c := range map[string]struct {
		code, module, variable, state, json, encryption string
		want                                            taken
	}{
		"all":                   {json: "{}", want: taken{true, true, false}},
		"not shown yet":         {want: taken{true, false, false}},
		"an action":             {json: "{}", module: "action_trigger", want: taken{true, false, false}},
		"an archive":            {json: "{}", module: "archive_file", want: taken{true, false, true}},
		"an archive that waits": {json: waiting, want: taken{true, true, false}},
		"the lock in the code":  {json: "{}", module: lock, want: taken{true, true, true}},
		"the lock as a value":   {json: "{}", variable: lock, want: taken{true, true, true}},
		"a listing":             {json: "{}", code: "fileset", want: taken{true, true, true}},
		"a template":            {json: "{}", code: "templatefile", want: taken{true, true, true}},
		"a program":             {json: "{}", state: `"type": "external"`, want: taken{true, true, true}},
		"a key in the code":     {json: "{}", code: encrypted},
		"a key in a variable":   {json: "{}", encryption: "key_provider"},
		"a module's encryption": {json: "{}", module: encrypted, want: taken{true, true, false}},
	} {
		r := &Root{cli: program{env: variables{"TF_ENCRYPTION=" + c.encryption}}, layout: layout{dir: ".",
			code: map[string][]byte{"main.tf": []byte(c.code), "module/main.tf": []byte(c.module)}}}
		first := Plan{file: zipOf(t, map[string][]byte{"tfplan": []byte(c.variable), "tfstate": []byte(" " + c.state)})}
		if c.json != "" {
			first.JSON = []byte(c.json)
		}
		found := r.refreshedBy(first)
		if got := (taken{found.state != nil, found.repeatable.file != nil, found.keepsLock}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
