package cli

import (
	"os"
	"os/exec"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

// The tuning never ends, so it is tried in a process of its own.
func TestCollectorResumesWithHeadroom(t *testing.T) {
	const isChild = "TFIGNORE_TEST_COLLECTOR"
	if os.Getenv(isChild) == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), isChild+"=1", "GOGC=", "GOMEMLIMIT=")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	read := func(name string) uint64 {
		sample := []metrics.Sample{{Name: name}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	tuneCollector()
	for tries := 0; read("/gc/gogc:percent") != 100; tries++ {
		if time.Sleep(time.Millisecond); tries == 60_000 {
			t.Fatal("the collector stays off")
		}
	}
	runtime.GC()
	if goal := read("/gc/heap/goal:bytes"); goal < 2*headroom {
		t.Errorf("the next collection comes at %d bytes", goal)
	}
}
