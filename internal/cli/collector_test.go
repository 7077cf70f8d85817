package cli

import (
	"os"
	"os/exec"
	"runtime"
	"runtime/metrics"
	"testing"
)

// The tuning never ends, so it is tried in a process of its own.
func TestHeadroomDoesNotGrowWithTheHeap(t *testing.T) {
	const isChild = "TFIGNORE_TEST_COLLECTOR"
	if os.Getenv(isChild) == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), isChild+"=1", "GOGC=", "GOMEMLIMIT=")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	percent := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	if tuneCollector(); percent() <= 200 {
		t.Fatalf("a small heap may grow by only %d%%", percent())
	}
	alive := make([]byte, 4*headroom)
	for collections := 0; percent() > 125; collections++ {
		if runtime.GC(); collections == 1000 {
			t.Fatalf("a large heap may grow by %d%%", percent())
		}
	}
	runtime.KeepAlive(alive)
}
