package drift_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/report"
)

var keep = flag.String("keep", "", "leave the benchmark's plans and sources in this `directory`, to run the binary on")

// BenchmarkFromPlan sets all of from-plan's work, from reading the file to
// rendering the diff, beside a plain decode of the same file. Every resource has
// drifted, and has either a block of its own or a module instance of its own.
func BenchmarkFromPlan(b *testing.B) {
	recorded := gjson.Parse(readFile(b, "../../fixtures/plans/drift/tofu.json"))
	config := readFile(b, "../../fixtures/plans/drift/main.tf")
	for _, layout := range []string{"blocks", "instances"} {
		for _, resources := range []int{1000, 10000} {
			name := fmt.Sprintf("%s-%d", layout, resources)
			b.Run(name, func(b *testing.B) {
				dir := filepath.Join(*keep, name)
				if *keep == "" {
					dir = b.TempDir()
				}
				entries := generate(b, dir, recorded, config, resources/2, layout == "instances")
				b.Chdir(dir)
				b.Run("encoding-json", benchmarkDecode)
				b.Run("from-plan", func(b *testing.B) { benchmarkFromPlan(b, entries) })
			})
		}
	}
}

// BenchmarkSeveralPlans reads the plans of one and of ten workspaces of a root. It
// also reports the heap that is still in use when all have been read.
func BenchmarkSeveralPlans(b *testing.B) {
	dir := b.TempDir()
	entries := generateRecorded(b, dir, 500)
	b.Chdir(dir)
	for _, count := range []int{1, 10} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				out, err := run(propose, drift.Options{}, workspaces(count)...)
				if err != nil || len(out.Changes) != entries {
					b.Fatal("the entries are not proposed", err)
				}
			}
			b.ReportMetric(float64(heapHeld(b, count))/(1<<20), "MiB-held")
		})
	}
}

func generateRecorded(t testing.TB, dir string, copies int) (entries int) {
	recorded := gjson.Parse(readFile(t, "../../fixtures/plans/drift/tofu.json"))
	config := readFile(t, "../../fixtures/plans/drift/main.tf")
	return generate(t, dir, recorded, config, copies, true)
}

// workspaces returns copies of plan.json that differ in their values.
func workspaces(count int) (sources []plan.Source) {
	for i := range count {
		sources = append(sources,
			plan.Source{Name: fmt.Sprint(i, ".json"), Environment: env.At("."), Read: func() ([]byte, error) {
				data, err := planfile.ReadFile("plan.json")
				return bytes.ReplaceAll(data, []byte("VALUE"), fmt.Append(nil, "VALU", i)), err
			}})
	}
	return sources
}

func heapHeld(t testing.TB, count int) int64 {
	inUse := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := inUse()
	plans, err := load(workspaces(count)...)
	if err != nil {
		t.Fatal(err)
	}
	defer runtime.KeepAlive(plans)
	return inUse() - before
}

// One name that points into a plan's text would keep all of it.
func TestEarlierPlansAreLetGo(t *testing.T) {
	dir := t.TempDir()
	generateRecorded(t, dir, 50)
	t.Chdir(dir)
	size := int64(len(readFile(t, "plan.json")))
	heapHeld(t, 1) // loads the schemas
	if each := (heapHeld(t, 5) - heapHeld(t, 1)) / 4; each > size/2 {
		t.Errorf("each earlier plan of %d bytes holds on to %d", size, each)
	}
}

func readPlanFile(b *testing.B) []byte {
	data, err := planfile.ReadFile("plan.json")
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(data)))
	return data
}

func benchmarkDecode(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		var document any
		if data := readPlanFile(b); !json.Valid(data) || json.Unmarshal(data, &document) != nil {
			b.Fatal("the plan is not JSON")
		}
	}
}

func benchmarkFromPlan(b *testing.B, entries int) {
	b.ReportAllocs()
	for b.Loop() {
		out, err := run(propose, drift.Options{}, planOf(readPlanFile(b)))
		if err != nil {
			b.Fatal(err)
		}
		plain := report.Palette(false)
		printed := plain.Diff(out.Files, filepath.Dir(out.Files[0].Path)) + plain.Closing(out.result())
		if len(out.Changes) != entries || printed == "" {
			b.Fatalf("%d entries were proposed, want %d", len(out.Changes), entries)
		}
	}
}

// generate repeats a recorded plan of a deployment and a secret, and returns how
// many entries the result calls for.
func generate(
	b testing.TB, dir string, recorded gjson.Result, config string, copies int, inModules bool,
) (entries int) {
	const entriesPerBlock, copiesPerFile = 2, 50
	repeat := func(path string, spell func(text string, i int) string) string {
		text := recorded.Get(path).Raw
		all := make([]string, copies)
		for i := range all {
			all[i] = spell(text[1:len(text)-1], i)
		}
		return "[" + strings.Join(all, ",") + "]"
	}
	write := func(state func(path string) string, change func(string, int) string, configuration string) {
		writeFile(b, filepath.Join(dir, "plan.json"), fmt.Sprintf(
			`{"format_version":"1.2","planned_values":{"root_module":%s},"resource_drift":%s,"resource_changes":%s,`+
				`"prior_state":{"values":{"root_module":%s}},"configuration":{"root_module":%s}}`,
			state("planned_values.root_module.resources"), repeat("resource_drift", change),
			repeat("resource_changes", change), state("prior_state.values.root_module.resources"), configuration))
	}
	if inModules {
		writeFile(b, filepath.Join(dir, "main.tf"),
			fmt.Sprintf("module \"m\" {\n  source = \"./m\"\n  count  = %d\n}\n", copies))
		writeFile(b, filepath.Join(dir, "m", "main.tf"), config)
		inModule := func(text string, i int) string {
			return strings.ReplaceAll(text, `{"address":"`,
				fmt.Sprintf(`{"module_address":"module.m[%d]","address":"module.m[%[1]d].`, i))
		}
		asChild := func(text string, i int) string {
			return fmt.Sprintf(`{"address":"module.m[%d]","resources":[%s]}`, i, inModule(text, i))
		}
		write(func(path string) string { return `{"child_modules":` + repeat(path, asChild) + "}" }, inModule, "{}")
		return entriesPerBlock
	}
	rename := func(text string, i int) string {
		return strings.NewReplacer(`web"`, fmt.Sprintf(`web%d"`, i), `db"`, fmt.Sprintf(`db%d"`, i)).Replace(text)
	}
	for first := 0; first < copies; first += copiesPerFile {
		var text strings.Builder
		for i := first; i < first+copiesPerFile; i++ {
			text.WriteString(rename(config, i) + "\n")
		}
		writeFile(b, filepath.Join(dir, fmt.Sprintf("%d.tf", first)), text.String())
	}
	inRoot := func(path string) string { return `{"resources":` + repeat(path, rename) + "}" }
	write(inRoot, rename, inRoot("configuration.root_module.resources"))
	return entriesPerBlock * copies
}
