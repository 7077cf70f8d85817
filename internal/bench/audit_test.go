//go:build linux || darwin

package bench

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

const swallowing = `resource "terraform_data" "item_%[1]d" {
  input = { name = "item-%[1]d", stage = var.stage }

  lifecycle {
    ignore_changes = [input, triggers_replace]
  }
}

`

// timedTofu adds the time that each of its runs takes to a file.
const timedTofu = `#!/usr/bin/env bash
TIMEFORMAT=%R
{ time tofu "$@" 2>&3; } 3>&2 2>>"$TIMES"
`

// BenchmarkAudit reports tfignore's share of an audit of 500 resources. They need no
// provider and no network, so no real plan is faster.
func BenchmarkAudit(b *testing.B) {
	dir, tools := b.TempDir(), b.TempDir()
	write(b, dir, map[string]string{"main.tf": "variable \"stage\" {\n  default = 2\n}\n\n" + repeat(swallowing, 500)})
	apply := &command{dir: dir, args: []string{"tofu", "apply", "-auto-approve", "-var=stage=1"}}
	apply.run(b, filepath.Join(tools, "applied"))
	wrapper, times := filepath.Join(tools, "timed"), filepath.Join(tools, "times")
	must(b, os.WriteFile(wrapper, []byte(timedTofu), 0o700))
	b.Setenv("TIMES", times)
	audit := &command{dir: dir, args: []string{"tfignore", "audit", "--remove-idle", "--binary", wrapper}}
	var total time.Duration
	for b.Loop() {
		total += audit.run(b, filepath.Join(tools, "output"))
	}
	if !audit.printed {
		b.Fatal("the audit proposed nothing, so its time means nothing")
	}
	text, err := os.ReadFile(times)
	must(b, err)
	own := total.Seconds()
	for line := range strings.FieldsSeq(string(text)) {
		seconds, err := strconv.ParseFloat(line, 64)
		must(b, err)
		own -= seconds
	}
	b.ReportMetric(100*own/total.Seconds(), "%-in-tfignore")
}
