package drift_test

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/drift"
)

// manyKeys writes one secret into the current directory, and returns its plans by form. Half of the keys that differ
// are configured, and the others are to be deleted.
func manyKeys(t testing.TB, count int, mapForm string) map[string]string {
	var lines, configured, live []string
	for i := range count / 2 {
		lines = append(lines, fmt.Sprintf(`          ~ "a%d" = "2" -> "1"`, i),
			fmt.Sprintf(`          - "b%d" = "2" -> null`, i))
		configured = append(configured, fmt.Sprintf(`"a%d":"1"`, i))
		live = append(live, fmt.Sprintf(`"a%d":"2","b%[1]d":"2"`, i))
	}
	data := "{" + strings.Join(configured, ",\n") + "}"
	writeFile(t, "main.tf", "locals {\ndata = "+data+"\n}\n"+
		resource("kubernetes_secret_v1", "data = "+fmt.Sprintf(mapForm, data)))
	change := func(before, after []string) string {
		return `[{"address":"kubernetes_secret_v1.x","mode":"managed","type":"kubernetes_secret_v1","name":"x",` +
			`"change":{"actions":["update"],"before_sensitive":{"data":true},"after_sensitive":{"data":true},` +
			`"before":{"data":{` + strings.Join(before, ",") + `}},` +
			`"after":{"data":{` + strings.Join(after, ",") + "}}}}]"
	}
	start := `{"format_version":"1.2","planned_values":{},"configuration":{},"resource_changes":` +
		change(live, configured)
	text := printedPlan("kubernetes_secret_v1", "~ data = {|}")
	return map[string]string{
		"text":  strings.Replace(text, "data = {\n", "data = {\n"+strings.Join(lines, "\n")+"\n", 1),
		"drift": start + `,"resource_drift":` + change(configured, live) + "}",
		"edits": start + "}",
	}
}

func judgeKeys(t testing.TB, plan string) {
	out, err := run(propose, drift.Options{DeletedKeys: true}, planOf([]byte(plan)))
	if err != nil || len(out.Taken)+len(out.Remaining) < 2 {
		t.Fatalf("%d keys were taken and %d left, with the error %v", len(out.Taken), len(out.Remaining), err)
	}
}

var (
	planForms = []string{"text", "drift", "edits"}
	// The source gives the map in one of these ways.
	mapForms = map[string]string{"literal": "%s", "merge": "merge(%s, {})", "local": "local.data%.0s"}
)

func TestAllocationsAreLinearInTheKeysOfOneMap(t *testing.T) {
	t.Chdir(t.TempDir())
	judgeKeys(t, manyKeys(t, 2, "%s")["text"]) // This loads the schema.
	for i, name := range slices.Sorted(maps.Keys(mapForms)) {
		allocated := func(count int) uint64 {
			var before, after runtime.MemStats
			plan := manyKeys(t, count, mapForms[name])[planForms[i]]
			runtime.ReadMemStats(&before)
			judgeKeys(t, plan)
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if few, many := allocated(100), allocated(400); many > 5*few {
			t.Errorf("%s, %s: 100 keys take %d bytes, and 400 take %d", planForms[i], name, few, many)
		}
	}
}

func BenchmarkKeysOfOneMap(b *testing.B) {
	for _, form := range planForms {
		for _, name := range slices.Sorted(maps.Keys(mapForms)) {
			for _, count := range []int{2000, 8000} {
				b.Run(fmt.Sprint(form, "/", name, "/", count), func(b *testing.B) {
					b.Chdir(b.TempDir())
					plan := manyKeys(b, count, mapForms[name])[form]
					b.ReportAllocs()
					for b.Loop() {
						judgeKeys(b, plan)
					}
				})
			}
		}
	}
}
