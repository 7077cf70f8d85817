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

// generateRepository commits a tree of 12,000 files, in which one root in ten has a variable file and a script, and
// calls a shared module.
func generateRepository(b *testing.B) string {
	dir := generateTree(b, 12_000)
	write(b, dir, map[string]string{"modules/node/main.tf": node})
	for i := 0; i < 12_000/5; i += 10 {
		write(b, filepath.Join(dir, fmt.Sprint("team", i/50), fmt.Sprint("stack", i)),
			map[string]string{"node.tf": nodeCall, "envs/prod.tfvars": `image = "first"`, "boot.sh": "echo first"})
	}
	commitAll(b, dir)
	return dir
}

func commitAll(b *testing.B, dir string) {
	const git = "git -c gc.auto=0 -c user.name=bench -c user.email=bench@example.com "
	for _, args := range []string{"init -q", "add .", "commit -qm first", "gc -q"} {
		(&command{dir: dir, args: strings.Fields(git + args)}).run(b, os.DevNull)
	}
}

// BenchmarkSince checks five edited files, each with entries and findings, with and without --since. In a second set
// of five, one is a variable file, one a module that 240 roots call, and one a script.
func BenchmarkSince(b *testing.B) {
	stacks := func(first, count int) (files []string) {
		for i := range count {
			files = append(files, filepath.Join("team0", fmt.Sprint("stack", 10*(first+i)), "main.tf"))
		}
		return files
	}
	others := []string{filepath.Join("team1", "stack50", "envs", "prod.tfvars"),
		filepath.Join("modules", "node", "main.tf"),
		filepath.Join("team1", "stack50", "boot.sh")}
	for name, files := range map[string][]string{"code": stacks(0, 5), "inputs": append(stacks(0, 2), others...)} {
		b.Run(name, func(b *testing.B) {
			dir := generateRepository(b)
			for _, name := range files {
				text, err := os.ReadFile(filepath.Join(dir, name))
				must(b, err)
				edited := strings.NewReplacer("desired_count = 2", "desired_count = 3", "first",
					"second").Replace(string(text))
				write(b, dir, map[string]string{name: edited})
			}
			named := &command{dir: dir, args: slices.Concat(check, []string{"--since", ":pre-commit"}, files)}
			found := &command{dir: dir, args: slices.Concat(check, []string{"--since", "HEAD"})}
			race(b, named, found)
			if !named.printed || !found.printed {
				b.Fatal("--since missed the edits, so its time means nothing")
			}
			b.ReportMetric(named.milliseconds(), "ms")
			b.ReportMetric(named.cpu.Seconds()*1000, "CPU-ms")
			b.ReportMetric(found.milliseconds(), "ms-with-no-target")
		})
	}
}

const (
	node = `variable "image" {
  default = "first"
}

resource "aws_instance" "node" {
  ami = var.image
  lifecycle {
    ignore_changes = [ami]
  }
}
`
	nodeCall = `variable "image" {
  default = "own"
}

module "node" {
  source = "../../modules/node"
}

module "own" {
  source = "../../modules/node"
  image  = "${var.image}${file("boot.sh")}"
}
`
)

// BenchmarkSinceScaling edits one value in code of two sizes.
func BenchmarkSinceScaling(b *testing.B) {
	const resource = "resource \"aws_instance\" \"r%[1]d\" {\n  ami = local.l%[1]d\n" +
		"  lifecycle {\n    ignore_changes = [ami]\n  }\n}\n"
	numbered := func(count int, line func(i int) string) string {
		var text strings.Builder
		for i := range count {
			text.WriteString(line(i) + "\n")
		}
		return text.String()
	}
	for _, c := range []struct {
		name         string
		small, large int
		files        func(size int) map[string]string
	}{
		{"calls", 16, 160, func(depth int) map[string]string {
			files := map[string]string{fmt.Sprint("m", depth, "/main.tf"): node}
			for i := range depth {
				call := fmt.Sprintf("module \"c%%d\" {\n  source = \"../m%d\"\n}\n", i+1)
				files[fmt.Sprint("m", i, "/main.tf")] = repeat(call, 2)
			}
			return files
		}},
		{"moved", 500, 5000, func(count int) map[string]string {
			return map[string]string{"main.tf": "locals {\n" + repeat("l%d = \"first\"\n", count) + "\n}\n" +
				repeat(resource, count),
				"moved.tf": repeat("moved {\n  from = aws_instance.old%[1]d\n  to = aws_instance.r%[1]d\n}\n", count)}
		}},
		{"locals", 200, 2000, func(count int) map[string]string {
			chain := numbered(count, func(i int) string { return fmt.Sprintf("l%d = lower(local.l%d)", i+1, i) })
			return map[string]string{"main.tf": "locals {\nl0 = \"first\"\n" + chain + "}\n" + repeat(resource, count)}
		}},
		{"entries", 190, 1900, func(count int) map[string]string {
			body := "tags = {\n" + repeat("k%d = \"first\"\n", count) + "\n}\nlifecycle {\nignore_changes = [\n" +
				repeat("tags[\"k%d\"],\n", count) + "\n]\n}\n"
			return map[string]string{"main.tf": repeat("resource \"aws_vpc\" \"r%d\" {\n"+body+"}\n", 3)}
		}},
		{"keys", 1900, 19_000, func(count int) map[string]string {
			return map[string]string{"main.tf": "resource \"aws_vpc\" \"r\" {\ntags = {\n" +
				repeat("k%d = \"first\"\n", count) +
				"\n}\nlifecycle {\nignore_changes = [tags]\n}\n}\n"}
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			edit := func(size int) *command {
				dir, files := b.TempDir(), c.files(size)
				write(b, dir, files)
				commitAll(b, dir)
				for name, text := range files {
					files[name] = strings.ReplaceAll(text, "first", "second")
				}
				write(b, dir, files)
				return &command{dir: dir, args: slices.Concat(check, []string{"--since", "HEAD"})}
			}
			small, large := edit(c.small), edit(c.large)
			if race(b, small, large); !small.printed || !large.printed {
				b.Fatal("--since missed the edits, so its time means nothing")
			}
			b.ReportMetric(large.milliseconds(), "ms")
			b.ReportMetric(large.cpu.Seconds()*1000, "CPU-ms")
			b.ReportMetric(large.peakMB, "peak-MB")
			b.ReportMetric(large.cpu.Seconds()/small.cpu.Seconds(), "x-CPU-for-10x-input")
		})
	}
}

// BenchmarkOneRelease checks a file whose chart version comes from callers, in a large repository and alone.
func BenchmarkOneRelease(b *testing.B) {
	alone := b.TempDir()
	write(b, alone, map[string]string{"main.tf": release})
	args := append(slices.Clone(check), "main.tf")
	inside, outside := &command{dir: filepath.Join(generateRepository(b), "modules", "chart"), args: args},
		&command{dir: alone, args: args}
	race(b, inside, outside)
	b.ReportMetric(inside.milliseconds(), "ms")
	b.ReportMetric(inside.milliseconds()/outside.milliseconds(), "x-the-file-alone")
}
