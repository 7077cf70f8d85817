package main

import (
	"go/build"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestPackagesFollowArchitecture holds the imports to the order of the table in docs/architecture.md.
func TestPackagesFollowArchitecture(t *testing.T) {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	var order []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([^|]*)` \\|").FindAllStringSubmatch(string(page), -1) {
		order = append(order, strings.Split(row[1], "`, `")...)
	}
	dirs, _ := filepath.Glob("internal/*")
	if dirs = append(dirs, "schema", "rewrite"); len(dirs) != len(order) {
		t.Errorf("the page names %d packages, and there are %d", len(order), len(dirs))
	}
	for _, dir := range dirs {
		found, err := build.ImportDir(dir, 0)
		position := slices.Index(order, filepath.Base(dir))
		if err != nil || position < 0 {
			t.Fatalf("the page does not name %s, or it cannot be read: %v", dir, err)
		}
		for _, imported := range found.Imports {
			if strings.Contains(imported, "/tfignore/") && !slices.Contains(order[:position], path.Base(imported)) {
				t.Errorf("%s imports %s, which does not stand above it", dir, imported)
			}
		}
	}
}
