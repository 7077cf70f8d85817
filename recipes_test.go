package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"

	"github.com/tfignore/tfignore/internal/outcome"
)

// recipe TEXT FILE saves the commands of the block in the page on CI that holds TEXT as a shell script. A workflow's
// steps each get a shell of their own, and all of them run. The script fails if one did.
func recipe(ts *testscript.TestScript, _ bool, args []string) {
	page, err := os.ReadFile(filepath.Join(ts.Getenv("FIXTURES"), "..", "docs", "ci.md"))
	ts.Check(err)
	for _, block := range codeBlock.FindAllStringSubmatch(string(page), -1) {
		script := block[2]
		if !strings.Contains(script, args[0]) {
			continue
		}
		if block[1] == "yaml" {
			var workflow yaml.Node
			ts.Check(yaml.Unmarshal([]byte(script), &workflow))
			script = "code=0\n" + stepsIn(&workflow) + "exit $code\n"
		}
		ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(script), 0o600))
		return
	}
	ts.Fatalf("no recipe holds %s", args[0])
}

// stepsIn leaves out the step that installs tfignore, since the test is of this build.
func stepsIn(node *yaml.Node) (script string) {
	for i, child := range node.Content {
		script += stepsIn(child)
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			continue
		}
		switch value := node.Content[i+1]; {
		case child.Value == "env":
			for j := 0; j < len(value.Content); j += 2 {
				script += "export " + value.Content[j].Value + "=" + outcome.ShellWord(value.Content[j+1].Value) + "\n"
			}
		case child.Value == "run" && !strings.HasPrefix(value.Value, "go install"):
			script += "bash -ec " + outcome.ShellWord(value.Value) + " || code=$?\n"
		}
	}
	return script
}
