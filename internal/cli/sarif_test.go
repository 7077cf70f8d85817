package cli_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestSARIFHasWhatCodeScanningRequires(t *testing.T) {
	text := "resource \"aws_vpc\" \"a\" {\n  lifecycle {\n    ignore_changes = [tags.Name]\n  }\n}\n"
	output := newProject(t, files{"my vpc.tf": text}).run("check", "--format", "sarif").ends(1).stdout.String()
	log := gjson.Parse(output)
	const result, location = "runs.0.results.0.", "runs.0.results.0.locations.0.physicalLocation."
	rule := "runs.0.tool.driver.rules." + log.Get(result+"ruleIndex").Raw + "."
	for path, want := range map[string]string{
		"version":                           "2.1.0",
		"runs.0.tool.driver.name":           "tfignore",
		"runs.0.results.#":                  "1",
		result + "ruleId":                   "no-effect",
		result + "level":                    "error",
		rule + "id":                         "no-effect",
		location + "artifactLocation.uri":   "my%20vpc.tf",
		location + "region.startLine":       "3",
		location + "region.startColumn":     "23",
		location + "region.endLine":         "3",
		location + "region.endColumn":       "32",
		rule + "defaultConfiguration.level": "error",
	} {
		if got := log.Get(path).String(); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	if !strings.Contains(log.Get("$schema").String(), "sarif-2.1.0") ||
		!strings.Contains(log.Get(result+"message.text").String(), "tags.Name") {
		t.Errorf("the schema or the message is missing:\n%s", output)
	}
	for _, described := range log.Get("runs.0.tool.driver.rules").Array() {
		for _, field := range []string{"shortDescription.text", "fullDescription.text", "help.text"} {
			if length := len(described.Get(field).String()); length == 0 || length > 1024 {
				t.Errorf("%s of %s has %d bytes", field, described.Get("id"), length)
			}
		}
	}
}
