//go:build linux || darwin

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// generateRepository commits a tree of 12,000 files.
func generateRepository(b *testing.B) string {
	dir := generateTree(b, 12_000)
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "first"}, {"gc", "-q"}} {
		(&command{dir: dir, args: append([]string{"git", "-c", "gc.auto=0"}, args...)}).run(b, os.DevNull)
	}
	return dir
}

// BenchmarkSince checks five edited files, each with entries and findings, with and without --since.
func BenchmarkSince(b *testing.B) {
	dir := generateRepository(b)
	var files []string
	for i := range 5 {
		name := filepath.Join("team0", fmt.Sprint("stack", 10*i), "main.tf")
		text, err := os.ReadFile(filepath.Join(dir, name))
		must(b, err)
		write(b, dir, map[string]string{name: strings.Replace(string(text), "desired_count = 2", "desired_count = 3", 1)})
		files = append(files, name)
	}
	plain := &command{dir: dir, args: slices.Concat(check, files)}
	named := &command{dir: dir, args: slices.Concat(check, []string{"--since", "HEAD"}, files)}
	found := &command{dir: dir, args: slices.Concat(check, []string{"--since", "HEAD"})}
	race(b, plain, named, found)
	if !named.printed || !found.printed {
		b.Fatal("--since missed the edits, so its time means nothing")
	}
	b.ReportMetric(named.milliseconds(), "ms")
	b.ReportMetric(named.milliseconds()/plain.milliseconds(), "x-plain-check")
	b.ReportMetric(found.milliseconds(), "ms-with-no-target")
}

// BenchmarkOneRelease checks a file whose chart version comes from callers, in a large repository and alone.
func BenchmarkOneRelease(b *testing.B) {
	alone := b.TempDir()
	write(b, alone, map[string]string{"main.tf": release})
	args := append(slices.Clone(check), "main.tf")
	inside, outside := &command{dir: filepath.Join(generateRepository(b), "modules", "chart"), args: args}, &command{dir: alone, args: args}
	race(b, inside, outside)
	b.ReportMetric(inside.milliseconds(), "ms")
	b.ReportMetric(inside.milliseconds()/outside.milliseconds(), "x-the-file-alone")
}
