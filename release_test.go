package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// promisedRuns are run in fixtures/releases, whose policy and comments use all of format 1.
var promisedRuns = []string{
	"check --strict allowed", "check --format json project", "check --format sarif project",
	"check --check --unsafe-fixes project",
	"list --format json project", "add --format json tags.Team project", "add --check tags.Team project",
	"add nowhere project",
	"narrow --format json tags.Team project", "remove --format json ami project", "check absent",
	"from-plan --format json ../plans/drift/tofu.json ../plans/drift",
	"narrow --format json --plan ../plans/narrow/tofu.json ../plans/narrow",
	"paths --format json aws_vpc", "presets --format json", "schema list --format json",
}

// TestReleasesKeepTheirPromises holds the program to all that each file in fixtures/releases
// records. With RELEASE=VERSION, it first records that version.
func TestReleasesKeepTheirPromises(t *testing.T) {
	cache, err := filepath.Abs("schema/testdata/cache")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TFIGNORE_CACHE_DIR", cache)
	offered := slices.Concat(offeredFlags(t), offeredResults(t), offeredAPI(t))
	offered = slices.Compact(slices.Sorted(slices.Values(offered)))
	if version := os.Getenv("RELEASE"); version != "" {
		if err := os.WriteFile("fixtures/releases/"+version+".txt", []byte(strings.Join(offered, "\n")+"\n"),
			0o600); err != nil {
			t.Fatal(err)
		}
	}
	releases, _ := filepath.Glob("fixtures/releases/*.txt")
	if len(releases) == 0 {
		t.Fatal("no release is recorded")
	}
	for _, release := range releases {
		text, err := os.ReadFile(release)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if _, found := slices.BinarySearch(offered, strings.TrimSpace(line)); !found {
				t.Errorf("%s promises %s", release, line)
			}
		}
	}
}

// TestPoliciesOfEachReleaseOpenUnchanged expects the findings that 0.2.0 gave. Between them, the two policies use
// every argument that 0.1.0 and 0.2.0 had.
func TestPoliciesOfEachReleaseOpenUnchanged(t *testing.T) {
	for dir, want := range map[string][]string{
		"project": {"1 missing-entry error", "5 missing-entry error", "12 legacy-syntax warning",
			"12 hides-managed-keys warning", "12 ignores-too-much error", "18 missing-entry error"},
		"format2": {"1 missing-entry error", "6 forbidden-entry error", "6 unexplained-entry warning"},
	} {
		stdout, _ := runProgram(t, "check --format json "+dir)
		var got []string
		for _, finding := range gjson.Get(stdout, "findings").Array() {
			got = append(got, fmt.Sprint(finding.Get("line"), finding.Get("rule"), finding.Get("severity")))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the findings %q, want %q", dir, got, want)
		}
	}
}

func runProgram(t *testing.T, line string) (stdout string, code int) {
	t.Helper()
	command := exec.Command("tfignore", strings.Fields(line)...)
	command.Dir = "fixtures/releases"
	output, err := command.Output()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return string(output), command.ProcessState.ExitCode()
}

// offeredFlags lists each command's flags, whether they take a value, and the rules.
func offeredFlags(t *testing.T) (lines []string) {
	t.Helper()
	overview, _ := runProgram(t, "--help")
	for _, command := range regexp.MustCompile(`(?m)^  tfignore ([a-z-]+) `).FindAllStringSubmatch(overview, -1) {
		help, _ := runProgram(t, command[1]+" --help")
		for _, flag := range regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z-]+)( [A-Z]|\[=)?`).FindAllStringSubmatch(
			help, -1) {
			value := map[bool]string{true: " VALUE"}[strings.HasPrefix(flag[3], " ")] +
				map[bool]string{true: "[=VALUE]"}[flag[3] == "[="]
			lines = append(lines, "flag "+command[1]+" "+flag[2]+value,
				"flag "+command[1]+" "+cmp.Or(flag[1], flag[2])+value)
		}
		for _, rule := range regexp.MustCompile(`(?m)^  ([a-z-]+) +(error|warning|off) `).FindAllStringSubmatch(
			help, -1) {
			lines = append(lines, "rule "+rule[1])
		}
	}
	return lines
}

// offeredResults lists each run's exit code and JSON keys, and the values that tell what it has read.
func offeredResults(t *testing.T) (lines []string) {
	t.Helper()
	for _, run := range promisedRuns {
		stdout, code := runProgram(t, run)
		lines = append(lines, fmt.Sprintf("run %s: exit %d", run, code))
		var walk func(path string, value gjson.Result)
		walk = func(path string, value gjson.Result) {
			kind := strings.NewReplacer("True", "Bool", "False", "Bool").Replace(value.Type.String())
			if slices.Contains([]string{".findings[].entry", ".findings[].rule", ".changes[].entry",
				".changes[].action", ".entries[].entry", ".presets[].name", ".schemas[].origin"}, path) {
				kind = value.Raw
			}
			if !value.IsObject() && !value.IsArray() {
				lines = append(lines, fmt.Sprintf("run %s: %s %s", run, path, kind))
				return
			}
			for key, member := range value.ForEach {
				walk(path+map[bool]string{true: "[]", false: "." + key.Str}[value.IsArray()], member)
			}
		}
		if gjson.Valid(stdout) {
			walk("", gjson.Parse(stdout))
		}
	}
	return lines
}

// offeredAPI lists the exported names of the public packages, with their types.
func offeredAPI(t *testing.T) (lines []string) {
	t.Helper()
	const module = "github.com/tfignore/tfignore/"
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			return nil, err
		}
		return os.Open(strings.TrimSpace(string(file)))
	})
	for _, name := range []string{"schema", "rewrite"} {
		loaded, err := loader.Import(module + name)
		if err != nil {
			t.Fatal(err)
		}
		for _, member := range loaded.Scope().Names() {
			lines = append(lines, describeObject(name, loaded.Scope().Lookup(member))...)
		}
	}
	return lines
}

func describeObject(owner string, object types.Object) (lines []string) {
	if !object.Exported() {
		return nil
	}
	name := owner + "." + object.Name()
	spell := func(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("api %s %s = %s", name, spell(object.Type()), object.Val())}
	case *types.Func:
		// A caller does not depend on the names of parameters.
		var parts [2][]string
		for i, tuple := range []*types.Tuple{object.Signature().Params(), object.Signature().Results()} {
			for variable := range tuple.Variables() {
				parts[i] = append(parts[i], spell(variable.Type()))
			}
		}
		return []string{fmt.Sprintf("api %s%s %s variadic=%t", name, parts[0], parts[1], object.Signature().Variadic())}
	case *types.TypeName:
		for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			lines = append(lines, describeObject(name, method.Obj())...)
		}
		structure, isStruct := object.Type().Underlying().(*types.Struct)
		if !isStruct {
			return append(lines, "api "+name+" "+spell(object.Type().Underlying()))
		}
		for field := range structure.Fields() {
			lines = append(lines, describeObject(name, field)...)
		}
		return append(lines, "api "+name+" struct")
	}
	return []string{"api " + name + " " + spell(object.Type())}
}
