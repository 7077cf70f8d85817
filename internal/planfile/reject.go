package planfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/parallel"
)

// ShowCommand makes the file that Read takes.
const ShowCommand = "terraform plan -out=plan.out && terraform show -json plan.out > plan.json"

const textAdvice = `since Terraform 0.12, a change starts with lines like '# ADDRESS will be updated in-place' and ` +
	`'~ resource "TYPE" "NAME" {'; give those, without what your log puts before them, or make the JSON with: ` +
	ShowCommand

// notJSON says what the input is if it is not JSON, and else returns "".
func notJSON(data []byte) string {
	if json.Valid(data) {
		return ""
	}
	text := bytes.TrimSpace(data)
	firstLine, _, _ := bytes.Cut(text[:min(len(text), 4096)], []byte("\n"))
	var syntaxErr *json.SyntaxError
	switch err := json.Unmarshal(data, &struct{}{}); {
	case len(text) == 0:
		return "the plan is empty; make one with: " + ShowCommand
	case bytes.HasPrefix(text, []byte("PK")):
		return "this is a binary plan; turn it into JSON with: terraform show -json FILE > plan.json"
	case bytes.Contains(firstLine, []byte(`"@level"`)):
		return logStream
	case bytes.IndexByte(firstLine, 0) >= 0:
		return "this looks like UTF-16 without a byte order mark; save it as UTF-8"
	case amidLogLines(text):
		return "there are log lines around the plan's JSON; " + wrapperAdvice(text)
	case text[0] != '{':
		return "this is neither JSON nor a plan's text; " + textAdvice
	case !errors.As(err, &syntaxErr) || int(syntaxErr.Offset) >= len(data):
		return "the JSON is cut short; save it again with: terraform show -json plan.out > plan.json"
	case strings.Contains(err.Error(), "max depth"):
		return "the JSON is nested deeper than the limit of 10000"
	}
	// The decoder's own message would quote the plan.
	return fmt.Sprintf("the JSON is broken at byte %d; save it again with: terraform show -json plan.out > plan.json",
		syntaxErr.Offset)
}

// amidLogLines reports whether other text stands before or after a plan's line.
func amidLogLines(text []byte) bool {
	start := bytes.Index(text, []byte(`{"format_version"`))
	if start < 0 {
		return false
	}
	line, _, _ := bytes.Cut(text[start:], []byte("\n"))
	return len(line) < len(text) && json.Valid(line)
}

// Terragrunt starts each line of its log with the time and a level.
var terragruntLog = parallel.Regexp(`(?m)^(\x1b\[[0-9;]*m)*(\d\d:\d\d:\d\d\.\d{3}|time=\S+ level=)`)

func wrapperAdvice(text []byte) string {
	const actions = "the wrapper of the setup-terraform or setup-opentofu action adds them, " +
		"so set terraform_wrapper: false or tofu_wrapper: false on that step"
	const terragrunt = "Terragrunt adds them, so run: terragrunt run --log-disable -- show -json plan.out > plan.json"
	switch {
	case bytes.HasPrefix(text, []byte("[command]")), bytes.Contains(text, []byte("\n::debug::")),
		bytes.Contains(text, []byte("\n::set-output")):
		return actions
	case terragruntLog().Match(text):
		return terragrunt
	}
	return "save only the stdout of terraform show -json, and turn off any wrapper: terraform_wrapper: " +
		"false in setup-terraform, --log-disable in Terragrunt"
}

const logStream = "this is the log that plan -json prints, which has no values; make the plan's JSON with: " +
	ShowCommand

// notAPlan says why a JSON document is no usable plan, and else returns "".
func notAPlan(top map[string]gjson.Result) string {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return top[key].Exists() })
	}
	major, _, _ := strings.Cut(top["format_version"].String(), ".")
	switch {
	case has("@level"):
		return logStream
	case !has("planned_values", "resource_changes", "resource_drift") && has("lineage", "values", "serial"):
		return "this is a state, not a plan; make a plan with: " + ShowCommand
	case major != "" && major != "1" && major != "0":
		return "the plan's format_version is not 1.x, the newest that this tfignore reads; upgrade tfignore, " +
			"or use an older terraform show -json"
	case major == "" || !has("planned_values", "resource_changes", "resource_drift"):
		return "this JSON is not a plan; make one with: " + ShowCommand
	case top["errored"].Bool():
		return "planning failed, so the plan is incomplete; mend the error and run: " + ShowCommand
	case !has("resource_changes") &&
		(len(top["resource_drift"].Array()) > 0 || holdsObjects(top["prior_state"])):
		return "the plan has no resource changes, as with -refresh-only, " +
			"so it does not show what an apply would revert; make a normal one with: " + ShowCommand
	}
	return ""
}

var managedMode = parallel.Regexp(`"mode":\s*"managed"`)

// holdsObjects is false for the state of a root that has only outputs and data sources.
func holdsObjects(state gjson.Result) bool { return managedMode().MatchString(state.Raw) }
