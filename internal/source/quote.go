package source

import (
	"encoding/json"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// HCL misreads a run of signs before an escaped ${ or %{, so the run is cut.
var signRuns = strings.NewReplacer("$$${", `\u0024$${`, "%%%{", `\u0025%%{`)

// Quote returns text as an HCL string literal.
func Quote(text string) string {
	return signRuns.Replace(string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()))
}

// QuoteJSON returns text as a JSON string.
func QuoteJSON(text string) string {
	quoted, _ := json.Marshal(text) // A string always has a JSON form.
	return string(quoted)
}

// QuoteList returns the texts as a one-line HCL list.
func QuoteList(texts []string) string {
	return "[" + strings.Join(QuoteEach(texts), ", ") + "]"
}

// QuoteEach returns each text as an HCL string literal.
func QuoteEach(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return quoted
}
