package planfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// ShowCommand makes the file that Read takes.
const ShowCommand = "terraform plan -out=plan.out && terraform show -json plan.out > plan.json"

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
	case text[0] != '{':
		return "this is not JSON, and may be a plan's text or a wrapper's output; make the JSON with: " + ShowCommand
	case !errors.As(err, &syntaxErr) || int(syntaxErr.Offset) >= len(data):
		return "the JSON is cut short; save it again with: terraform show -json plan.out > plan.json"
	case strings.Contains(err.Error(), "max depth"):
		return "the JSON is nested deeper than the limit of 10000"
	}
	// The decoder's own message would quote the plan.
	return fmt.Sprintf("the JSON is broken at byte %d; save it again with: terraform show -json plan.out > plan.json", syntaxErr.Offset)
}

const logStream = "this is the log that plan -json prints, which has no values; make the plan's JSON with: " + ShowCommand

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
		return "the plan's format_version is not 1.x, the newest that this tfignore reads; upgrade tfignore, or use an older terraform show -json"
	case major == "" || !has("planned_values", "resource_changes", "resource_drift"):
		return "this JSON is not a plan; make one with: " + ShowCommand
	case top["errored"].Bool():
		return "planning failed, so the plan is incomplete; mend the error and run: " + ShowCommand
	case !has("resource_changes") && has("resource_drift", "prior_state"):
		return "the plan has no resource changes, as with -refresh-only, so it does not show what an apply would revert; make a normal one with: " + ShowCommand
	}
	return ""
}
