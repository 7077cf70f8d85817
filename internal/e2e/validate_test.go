//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/schema"
)

// rejectedLines runs validate and returns the errors by line.
func rejectedLines(t *testing.T, dir, cli string) map[int]string {
	t.Helper()
	output, _ := command(dir, cli, "validate", "-json").Output() // it exits 1 for any error
	if !gjson.GetBytes(output, "valid").Exists() {
		t.Fatalf("%s validate printed %s", cli, output)
	}
	rejected := map[int]string{}
	for _, diagnostic := range gjson.GetBytes(output, "diagnostics").Array() {
		if diagnostic.Get("severity").String() == "error" {
			rejected[int(diagnostic.Get("range.start.line").Int())] = diagnostic.Get("summary").String()
		}
	}
	return rejected
}

// Validate looks at a resource's entries only once its body is valid, which an
// empty one is not. So each type gets what its schema requires.
func minimalBody(block gjson.Result) string {
	var body strings.Builder
	for name, attribute := range block.Get("attributes").Map() {
		if attribute.Get("required").Bool() {
			fmt.Fprintf(&body, "%s = var.unknown\n", name)
		}
	}
	for name, nested := range block.Get("block_types").Map() {
		if nested.Get("min_items").Int() > 0 {
			fmt.Fprintf(&body, "%s {\n%s}\n", name, minimalBody(nested.Get("block")))
		}
	}
	return body.String()
}

func TestValidateAcceptsEveryPrintedPath(t *testing.T) {
	useTools(t)
	for _, provider := range schema.NewCatalog("").Providers() {
		name := strings.TrimPrefix(provider.Source, "hashicorp/")
		if name != "kubernetes" && name != "helm" {
			continue
		}
		t.Run(name+"@"+provider.Version, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			writeFile(t, dir, "versions.tf", requireProvider(name, provider.Version))
			mustRun(t, dir, "tofu", "init")
			dump := gjson.Parse(mustRun(t, dir, "tofu", "providers", "schema", "-json"))
			types := dump.Get("provider_schemas.*.resource_schemas").Map()
			const control = "no_such_argument," // shows that validate reached this list
			text, count := "variable \"unknown\" {}\n", 0
			for resourceType, resource := range types {
				paths := mustRun(t, dir, "tfignore", "paths", resourceType)
				count += strings.Count(paths, "\n")
				text += fmt.Sprintf("resource %q \"x\" {\n%slifecycle {\nignore_changes = [\n%s%s\n]\n}\n}\n",
					resourceType, minimalBody(resource.Get("block")), strings.ReplaceAll(paths, "\n", ",\n"), control)
			}
			writeFile(t, dir, "main.tf", text)
			rejected := rejectedLines(t, dir, "tofu")
			for i, line := range strings.Split(text, "\n") {
				if reason, ok := rejected[i+1]; strings.HasSuffix(line, ",") && ok != (line == control) {
					t.Errorf("line %d, %s rejected: %v %s", i+1, line, ok, reason)
				}
			}
			t.Logf("%d paths of %d types", count, len(types))
			if count == 0 {
				t.Error("there are no paths")
			}
		})
	}
}

const variableK = "variable \"k\" {}\n"

// The entry is on the last line but one.
const deployment = `resource "kubernetes_deployment_v1" %q {
  metadata {}
  spec {
    template {
      metadata {}
      spec {
        container { name = "web" }
      }
    }
  }
  lifecycle { ignore_changes = [%s] }
}
`

// rejectedEntries returns validate's reason for each entry that it rejects. An error from an early stage hides
// those of later ones, so it asks again without the rejected entries, until the rest are valid.
func rejectedEntries(t *testing.T, dir string, entries []string) map[string]string {
	t.Helper()
	reasons := map[string]string{}
	for {
		text, entryAt := variableK, map[int]string{}
		for i, entry := range entries {
			if _, rejected := reasons[entry]; !rejected {
				text += fmt.Sprintf(deployment, fmt.Sprint("x", i), entry)
				entryAt[strings.Count(text, "\n")-1] = entry
			}
		}
		writeFile(t, dir, "main.tf", text)
		rejected := rejectedLines(t, dir, "terraform")
		if len(rejected) == 0 {
			return reasons
		}
		for line, reason := range rejected {
			entry, found := entryAt[line]
			if !found {
				t.Fatalf("validate rejects line %d, which holds no entry: %s", line, reason)
			}
			reasons[entry] = reason
		}
	}
}

func TestInvalidEntryAgreesWithValidate(t *testing.T) {
	useTools(t)
	const a, c = "metadata[0].annotations", "spec[0].template[0].spec[0].container"
	dir := t.TempDir()
	writeFile(t, dir, "versions.tf", requireProvider("kubernetes", "3.1.0"))
	mustRun(t, dir, "terraform", "init")
	entries := []string{
		a, a + `["k"]`, a + ".k", a + `["*"]`, a + "[0]", a + `["k"].x`, a + "[*]", a + "[var.k]", a + `["${"k"}"]`,
		c + "[1].image", c + `["web"].image`, c + ".image", c + "[*].image", c + "[-1]", c + "[0].args[0]",
		c + `[0].args["0"]`, c + `[0].args["x"]`, c + "[0].image[0]",
		"metadata.annotations", "metadata.0.annotations", `metadata["annotations"]`, `metadata["0"].annotations`,
		`metadata[0]["annotations"]`,
		"metadata[1]", "metadata[0.5]", "metadata[true]", "metadata[0].nosuch", "metadata[0].uid",
		"timeouts.create", "timeouts[0].create", `timeouts["create"]`,
		"spec[0].template[0].spec[0].security_context[0].supplemental_groups[0]",
		`"metadata"`, `"metadata.0.annotations"`, `"metadata.%"`, `"*"`, `"all"`, "all", "self.metadata",
		"kubernetes_deployment_v1.x.metadata",
		"count", "depends_on", "(metadata)", "var.k", "null", "concat()",
	}
	reasons := rejectedEntries(t, dir, entries)
	for _, entry := range entries {
		writeFile(t, dir, "main.tf", variableK+fmt.Sprintf(deployment, "x", entry))
		reason, rejected := reasons[entry]
		findings, _ := command(dir, "tfignore", "check").Output()
		if strings.Contains(string(findings), ": invalid-entry: ") != rejected {
			t.Errorf("%s: validate says %q, and check says:\n%s", entry, reason, findings)
		}
	}
}
