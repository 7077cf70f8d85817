// Package bench times the tfignore binary beside other tools. It holds only
// benchmarks, which scripts/bench runs.
package bench
