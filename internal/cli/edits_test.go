package cli_test

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tidwall/gjson"
)

const (
	byteOrderMark = "\ufeff"
	overrideFile  = ".terraform/modules/app/tfignore_override.tf"
)

func vpcIgnoring(list string) string {
	return "resource \"aws_vpc\" \"a\" {\n  lifecycle {\n    ignore_changes = " + list + "\n  }\n}\n"
}

var installedModule = files{
	"main.tf":                         `module "app" { source = "example/app/aws" }`,
	".tfignore.hcl":                   "ignore \"owner\" {\n  modules = [\"app\"]\n  entries = [tags[\"Owner\"]]\n}\n",
	".terraform/modules/modules.json": `{"Modules": [{"Key": "app", "Dir": ".terraform/modules/app"}]}`,
	".terraform/modules/app/main.tf":  plain + strings.Replace(plain, `"a"`, `"b"`, 1),
}

// fixable holds projects in which --fix --unsafe-fixes settles every finding.
var fixable = map[string]files{
	"one entry":         {"my vpc.tf": plain + "\n" + strings.Replace(vpcIgnoring("[tags.Name]"), `"a"`, `"b"`, 1)},
	"several on a line": {"main.tf": vpcIgnoring(`[tags.Name, "cidr_block", cidr_block, tags.Team]`)},
	"several lines": {"main.tf": vpcIgnoring(
		"[\n      tags.Name, # one\n      cidr_block,\n      cidr_block,\n      \"ipv6_cidr_block\", # two\n    ]")},
	"Windows": {"main.tf": byteOrderMark +
		strings.ReplaceAll(plain+strings.Replace(vpcIgnoring("[tags.Name]"), `"a"`, `"b"`, 1), "\n", "\r\n"),
		".tfignore.hcl": ownerPolicy},
	"one line": {"main.tf": byteOrderMark + `/* 🙂 */ resource "aws_vpc" "a" {} # é 🙂`,
		".tfignore.hcl": ownerPolicy},
	"wide characters": {"main.tf": "# 🙂\n" + vpcIgnoring(`[tags["🙂é"], tags.Name]`)},
	"an override":     {"main.tf": plain, "override.tf": vpcIgnoring("[cidr_block]"), ".tfignore.hcl": ownerPolicy},
	"a provider": {"main.tf": "provider \"aws\" {\n  region = \"eu-west-1\"\n}\n",
		".tfignore.hcl": "ignore \"owner\" {\n  on_provider = true\n  entries = [tags[\"Owner\"], " +
			"tags[\"Team\"]]\n}\n"},
	"an installed module": installedModule,
}

// replacement is an edit as a client of either format reads it.
type replacement struct {
	file       string
	start, end int
	text       string
}

// contents is "" for a file that an edit has yet to create.
func (p project) contents(name string) string {
	if _, err := os.Stat(p.path(name)); os.IsNotExist(err) {
		return ""
	}
	return p.read(name)
}

func (p project) report(format string, args ...string) gjson.Result {
	run := p.run(append([]string{"check", "--modules", "--format", format}, args...)...)
	run.wait()
	return gjson.Parse(run.stdout.String())
}

func firstFixInJSON(p project) (edits []replacement) {
	for _, edit := range p.report("json").Get("findings.0.fix.edits").Array() {
		edits = append(edits, replacement{edit.Get("file").Str, int(edit.Get("start").Int()),
			int(edit.Get("end").Int()), edit.Get("text").Str})
	}
	return edits
}

func firstFixInSARIF(p project) (edits []replacement) {
	change := p.report("sarif").Get("runs.0.results.0.fixes.0.artifactChanges.0")
	file, err := url.PathUnescape(change.Get("artifactLocation.uri").Str)
	p.must(err)
	for _, each := range change.Get("replacements").Array() {
		start, end := sarifOffsets(p.contents(file), each.Get("deletedRegion"))
		edits = append(edits, replacement{file, start, end, each.Get("insertedContent.text").Str})
	}
	return edits
}

// sarifOffsets turns a region, whose columns count UTF-16 units, into bytes.
func sarifOffsets(text string, region gjson.Result) (start, end int) {
	lines := strings.SplitAfter(strings.TrimPrefix(text, byteOrderMark), "\n")
	offset := func(line, column int64) int {
		onLine := utf16.Decode(utf16.Encode([]rune(lines[line-1]))[:column-1])
		return len(text) - len(strings.Join(lines[line-1:], "")) + len(string(onLine))
	}
	return offset(region.Get("startLine").Int(), region.Get("startColumn").Int()),
		offset(region.Get("endLine").Int(), region.Get("endColumn").Int())
}

func TestAFixsEditsMakeWhatFixWrites(t *testing.T) {
	for name, contents := range fixable {
		for format, firstFix := range map[string]func(project) []replacement{"JSON": firstFixInJSON,
			"SARIF": firstFixInSARIF} {
			t.Run(name+" in "+format, func(t *testing.T) {
				t.Parallel()
				fixed, edited := newProject(t, contents), newProject(t, contents)
				fixed.run("check", "--modules", "--fix", "--unsafe-fixes", "--strict").ends(0, "fixed ")
				for range 6 {
					for _, edit := range slices.Backward(firstFix(edited)) {
						text := edited.contents(edit.file)
						edited.write(edit.file, text[:edit.start]+edit.text+text[edit.end:])
					}
				}
				for _, file := range append(slices.Collect(maps.Keys(contents)), overrideFile) {
					if got, want := edited.contents(file), fixed.contents(file); got != want {
						t.Errorf("the edits make of %s\n%q\nand --fix makes\n%q", file, got, want)
					}
				}
			})
		}
	}
}

func TestEachFixHasItsOwnEdits(t *testing.T) {
	contents := files{"main.tf": vpcIgnoring(`[tags.Name, "cidr_block"]`)}
	p := newProject(t, contents)
	const want = `["    ignore_changes = [tags[\"Name\"], \"cidr_block\"]\n",` +
		`"    ignore_changes = [tags.Name, cidr_block]\n"]`
	if got := p.report("json").Get("findings.#.fix.edits.0.text").Raw; got != want {
		t.Errorf("the edits are %s, want %s", got, want)
	}
	p.holds(contents)
}

func TestAnOpenFixLosesItsEditsWhenItsFileIsWritten(t *testing.T) {
	p := newProject(t, files{"written.tf": vpcIgnoring(`["cidr_block", tags.Name]`),
		"other/main.tf": vpcIgnoring("[tags.Name]")})
	got := map[string]bool{}
	for _, finding := range p.report("json", "--fix").Get("findings").Array() {
		got[finding.Get("file").Str+" "+finding.Get("rule").Str] = finding.Get("fix.edits").Exists()
	}
	if want := (map[string]bool{"written.tf legacy-syntax": true, "written.tf no-effect": false,
		"other/main.tf no-effect": true}); !maps.Equal(got, want) {
		t.Errorf("these have edits: %v, want %v", got, want)
	}
}

func TestAFixHasNoEditsWhereTheyWouldDoHarm(t *testing.T) {
	for name, contents := range map[string]files{
		"JSON cannot hold the line": {"main.tf": vpcIgnoring("[tags.Name] # caf\xe9")},
		"--fix would refuse":        {"main.tf": vpcIgnoring("[tags.Name]"), "override.tf": "resource {"},
	} {
		if fix := newProject(t, contents).report("json").Get("findings.0.fix"); !fix.Exists() ||
			fix.Get("edits").Exists() {
			t.Errorf("where %s, the fix is %q", name, fix.Raw)
		}
	}
}

func TestOnlyTheFirstFixesOfALongListHaveEdits(t *testing.T) {
	var list strings.Builder
	for i := range 100 {
		fmt.Fprintf(&list, "tags.Key%d,\n", i)
	}
	findings := newProject(t, files{"main.tf": vpcIgnoring("[\n" + list.String() + "]")}).report("json").Get("findings")
	if fixes, edits := len(findings.Get("#.fix").Array()), len(findings.Get("#.fix.edits").Array()); fixes != 100 ||
		edits != 20 {
		t.Errorf("%d of %d fixes have edits, want 20 of 100", edits, fixes)
	}
}

func TestARangeCoversWhatTheFindingIsAbout(t *testing.T) {
	long := `tags["` + strings.Repeat("é", 300) + `"]`
	for _, test := range []struct{ file, text, subject, inJSON string }{
		{"main.tf", vpcIgnoring("[tags.Name]"), "tags.Name", "[3,23,3,32]"},
		{"main.tf", vpcIgnoring(`[tags["🙂"], tags["🙂"]]`), `tags["🙂"]`, "[3,34,3,43]"},
		{"main.tf", vpcIgnoring("[" + long + ",\n" + long + "]"), long, "[4,1,4,309]"},
		{"main.tf", byteOrderMark + plain, `resource "aws_vpc" "a"`, "[1,1,1,23]"},
		{"main.tf", "data \"aws_vpc\" \"a\" {\r\n\tlifecycle {\r\n\t\tignore_changes = " +
			"[\r\n\t\t\ttags,\r\n\t\t]\r\n\t}\r\n}\r\n", "[\r\n\t\t\ttags,\r\n\t\t]", "[3,20,5,4]"},
		{"main.tf.json",
			"{\"resource\": {\"aws_vpc\": {\"a\": {\"lifecycle\": {\"ignore_changes\": [\n\t\t\"tags.Name\"\n]}}}}}",
			`"tags.Name"`, "[2,3,2,14]"},
	} {
		p := newProject(t, files{test.file: test.text})
		if strings.HasPrefix(test.subject, "resource") {
			p.write(".tfignore.hcl", ownerPolicy)
		}
		if got := p.report("json").Get("findings.0.[line,column,end_line,end_column]").Raw; got != test.inJSON {
			t.Errorf("in JSON, %.40q is at %s, want %s", test.subject, got, test.inJSON)
		}
		start, end := sarifOffsets(test.text,
			p.report("sarif").Get("runs.0.results.0.locations.0.physicalLocation.region"))
		if got := test.text[start:end]; got != test.subject {
			t.Errorf("the SARIF region holds %q, want %q", got, test.subject)
		}
	}
}
