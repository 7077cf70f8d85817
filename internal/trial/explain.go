package trial

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/parallel"
)

// shownCauses bounds a failure's list, since one fault often repeats for every resource.
const shownCauses = 5

// diagnostic is an error in the CLI's -json output. Any of its texts can quote
// a value, a provider's summary most of all, so none is printed as it stands.
type diagnostic struct {
	Severity, Summary, Detail, Address string
	Range                              struct {
		Filename string
		Start    struct{ Line int }
	}
	Snippet struct{ Code string }
}

var (
	variableHeader = parallel.Regexp(`^\s*variable\s+"?([\pL\pN_-]+)`)
	// Terragrunt has no -json errors. It gives a place as FILE:LINE,COLUMN or "on FILE line LINE".
	hclPlace = parallel.Regexp(`([\w./-]+\.hcl)(?::| line )(\d+)[,:]`)
)

// explain words a child's failure without any value. It passes other errors on.
// If userPath is not nil, it turns the CLI's name for a file into the user's.
func explain(err error, command, dir, advice string, userPath func(string) string) error {
	var failed *exitError
	if !errors.As(err, &failed) {
		return err
	}
	var causes []string
	for line := range bytes.Lines(failed.stdout) {
		var message struct{ Diagnostic diagnostic }
		if json.Unmarshal(line, &message) != nil || message.Diagnostic.Severity != "error" {
			continue
		}
		if cause := message.Diagnostic.describe(userPath); !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	if causes == nil {
		text := strings.Join(strings.Fields(string(failed.stderr)), " ")
		cause := knownCause(text, text)
		if place := hclPlace().FindStringSubmatch(text); place != nil && exists(absolute(dir, place[1])) {
			cause = place[1] + ":" + place[2] + ": " + cause
		}
		causes = []string{cause}
	}
	if more := len(causes) - shownCauses; more > 0 {
		causes = append(causes[:shownCauses], fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("%s failed in %s (%s); %s\n  %s", command, dir, failed.status, advice, strings.Join(causes, "\n  "))
}

func (d diagnostic) describe(userPath func(string) string) string {
	var parts []string
	if d.Range.Filename != "" && userPath != nil {
		parts = append(parts, fmt.Sprintf("%s:%d", userPath(d.Range.Filename), d.Range.Start.Line))
	}
	if name := variableHeader().FindStringSubmatch(d.Snippet.Code); name != nil {
		parts = append(parts, "var."+name[1])
	}
	if d.Address != "" {
		parts = append(parts, d.Address)
	}
	return strings.Join(append(parts, knownCause(d.Summary, d.Summary+" "+d.Detail)), ": ")
}

// knownCause returns words from the tables below, and never any of the CLI's own.
func knownCause(summary, whole string) string {
	for _, title := range titles {
		if strings.Contains(summary, title) {
			return title
		}
	}
	whole = strings.ToLower(whole)
	for _, symptom := range symptoms {
		if slices.ContainsFunc(symptom.signs, func(sign string) bool { return strings.Contains(whole, sign) }) {
			return symptom.cause
		}
	}
	return "an error whose text is not shown, since it may hold a value"
}

// titles are fixed summaries of Terraform's, OpenTofu's and HCL's. One that contains another comes first.
var titles = []string{
	"No value for required variable", "Invalid value for input variable", "Invalid value for variable",
	"Value for undeclared variable", "Failed to read variables file",
	"Backend initialization required", "Inconsistent dependency lock file", "Required plugins are not installed",
	"Module not installed", "Module source has changed", "Module version requirements have changed",
	"Failed to load plugin schemas", "Unsupported Terraform Core version", "Unsupported OpenTofu Core version",
	"Unsupported argument", "Unsupported attribute", "Unsupported block type", "Missing required argument",
	"Argument or block definition required", "Unclosed configuration block", "Invalid expression",
	"Attribute redefined", "Duplicate lifecycle block", "Duplicate resource", "Missing resource to override",
	"Invalid resource type", "Invalid data source", "Invalid reference", "Invalid index", "Unknown variable",
	"Reference to undeclared input variable", "Reference to undeclared local value",
	"Reference to undeclared resource", "Reference to undeclared module",
	"Invalid function argument", "Error in function call", "Call to unknown function",
	"Invalid count argument", "Invalid for_each argument", "Incorrect attribute value type",
	"Invalid ignore_changes", "Cannot index a set value", "Block type with no index",
	"Resource precondition failed", "Resource postcondition failed", "Instance cannot be destroyed",
	"Resource instance cannot be destroyed", "Output refers to sensitive values", "Provider produced invalid plan",
	"Provider configuration not present", "Plugin did not respond",
}

// symptoms are what providers, backends and Terragrunt say, in lower case.
var symptoms = []struct {
	cause string
	signs []string
}{
	{"credentials are missing, expired or rejected", []string{
		"credential", "unauthorized", "unauthenticated", "expiredtoken", "invalidclienttokenid", "token has expired",
		"invalid_grant", "az login", "no configuration has been provided",
	}},
	{"access was denied", []string{"accessdenied", "access denied", "forbidden", "permission denied"}},
	{"a server could not be reached", []string{"connection refused", "no such host", "i/o timeout", "cluster unreachable"}},
	{"a dependency has no outputs", []string{"detected no outputs"}},
	{"the configuration has a cycle", []string{"cycle: "}},
	{"init is needed", []string{"terraform init", "tofu init"}},
	{"the state could not be read", []string{"error loading state", "failed to load state", "unsupported state file"}},
}
