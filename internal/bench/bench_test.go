//go:build linux || darwin

package bench

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	check   = []string{"tfignore", "check"}
	preview = []string{"tfignore", "add", `tags["X"]`}
)

// BenchmarkCheck compares a full check with two ways of merely finding the lists.
func BenchmarkCheck(b *testing.B) {
	const rule = `{id: lists, language: hcl, rule: {kind: attribute, has: {kind: identifier, regex: ^ignore_changes$}}}`
	dir, config := treeOf(b, 18_000), b.TempDir()
	// By itself, ast-grep takes only .hcl files for HCL.
	write(b, config, map[string]string{"sgconfig.yml": `{ruleDirs: [], languageGlobs: {hcl: ["*.tf", "*.tofu"]}}`})
	ours := &command{dir: dir, args: check}
	grep := &command{dir: dir, args: []string{"grep", "-rlF", "ignore_changes", "."}}
	astGrep := &command{dir: dir, args: []string{"ast-grep", "scan", "--config", filepath.Join(config, "sgconfig.yml"),
		"--inline-rules", rule, "--report-style", "short", "."}}
	race(b, ours, grep, astGrep)
	if grep.printed && !astGrep.printed {
		b.Fatal("ast-grep found none of the lists, so its time means nothing")
	}
	b.ReportMetric(ours.milliseconds(), "ms")
	b.ReportMetric(ours.peakMB, "peak-MB")
	b.ReportMetric(ours.milliseconds()/grep.milliseconds(), "x-slower-than-grep")
	b.ReportMetric(astGrep.milliseconds()/ours.milliseconds(), "x-faster-than-ast-grep")
}

// BenchmarkPreview copies the .tf files alone, since fmt would also work on variable files.
func BenchmarkPreview(b *testing.B) {
	tree, code := os.DirFS(treeOf(b, 1_800)), map[string]string{}
	names, err := doublestar.Glob(tree, "**/*.tf", doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	must(b, err)
	for _, name := range names {
		text, err := fs.ReadFile(tree, name)
		must(b, err)
		code[name] = string(text)
	}
	dir := b.TempDir()
	write(b, dir, code)
	ours := besideFmt(b, dir, preview, "-recursive")
	b.ReportMetric(ours.peakMB, "peak-MB")
}

func BenchmarkOneFile(b *testing.B) {
	dir, file := filepath.Split(medianAWSFile(b, treeOf(b, 5)))
	for _, args := range [][]string{check, preview} {
		b.Run(args[1], func(b *testing.B) { besideFmt(b, dir, append(slices.Clone(args), file), file) })
	}
}

func besideFmt(b *testing.B, dir string, args []string, fmtArg string) *command {
	ours, tofu := &command{dir: dir, args: args}, &command{dir: dir, args: []string{"tofu", "fmt", "-check", fmtArg}}
	race(b, ours, tofu)
	b.ReportMetric(ours.milliseconds(), "ms")
	b.ReportMetric(tofu.milliseconds()/ours.milliseconds(), "x-faster-than-tofu-fmt")
	return ours
}

// BenchmarkScaling always generates its input, since it needs two sizes of it.
func BenchmarkScaling(b *testing.B) {
	tenfold := func(generate func(*testing.B, int) string, size int) func(*testing.B) {
		return func(b *testing.B) {
			smallDir, largeDir := generate(b, size), generate(b, 10*size)
			for _, args := range [][]string{check, preview} {
				b.Run(args[1], func(b *testing.B) {
					small, large := &command{dir: smallDir, args: args}, &command{dir: largeDir, args: args}
					race(b, small, large)
					b.ReportMetric(large.milliseconds(), "ms")
					b.ReportMetric(large.peakMB, "peak-MB")
					b.ReportMetric(large.milliseconds()/small.milliseconds(), "x-time-for-10x-input")
				})
			}
		}
	}
	b.Run("files", tenfold(generateTree, 1_800))
	b.Run("resources", tenfold(generateFile, 500))
	b.Run("entries", tenfold(generateEntries, 150))
	b.Run("policy-blocks", tenfold(generatePolicy, 150))
}

// command is a whole process, and what its runs have taken.
type command struct {
	dir   string
	args  []string
	times []time.Duration
	// cpu is the least that a run took, together with the processes that it waited for.
	cpu     time.Duration
	peakMB  float64
	printed bool
}

// race runs the commands by turns, so that a busy moment slows them alike.
func race(b *testing.B, commands ...*command) {
	output := filepath.Join(b.TempDir(), "output")
	b.Setenv("TFIGNORE_CACHE_DIR", b.TempDir())
	for _, c := range commands {
		c.run(b, output) // fills the page cache
	}
	for b.Loop() {
		for _, c := range commands {
			c.times = append(c.times, c.run(b, output))
		}
	}
	b.ReportMetric(0, "ns/op") // hides the sum over all commands
}

func (c *command) run(b *testing.B, output string) time.Duration {
	stdout, err := os.Create(output)
	must(b, err)
	defer func() { must(b, stdout.Close()) }()
	var stderr strings.Builder
	process := exec.Command(c.args[0], c.args[1:]...)
	process.Dir, process.Stdout, process.Stderr = c.dir, stdout, &stderr
	start := time.Now()
	err = process.Run()
	elapsed := time.Since(start)
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		b.Fatalf("%v; run the benchmarks with scripts/bench", err)
	}
	// Findings and broken files are part of real trees. A failure with no result
	// at all would be timed as a fast run.
	info, err := stdout.Stat()
	must(b, err)
	c.printed = info.Size() > 0
	if code := process.ProcessState.ExitCode(); code < 0 || code > 1 && !c.printed {
		b.Fatalf("%q failed in %s:\n%s", c.args, c.dir, &stderr)
	}
	if cpu := process.ProcessState.UserTime() + process.ProcessState.SystemTime(); c.cpu == 0 || cpu < c.cpu {
		c.cpu = cpu
	}
	peak := float64(process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	c.peakMB = max(c.peakMB, peak/1e6)
	return elapsed
}

// milliseconds is the median wall time.
func (c *command) milliseconds() float64 {
	return slices.Sorted(slices.Values(c.times))[len(c.times)/2].Seconds() * 1000
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
