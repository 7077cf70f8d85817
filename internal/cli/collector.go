package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is how much more garbage than usual may gather between two collections.
const headroom = 40 << 20

// tuneCollector trades a fixed amount of memory for time. Parsing makes garbage far faster than the few megabytes that
// stay alive, so the default would collect all the time, and a fixed, higher GOGC would multiply a large heap too.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		keepHeadroom(struct{}{})
	}
}

// keepHeadroom runs again after each collection, as the cleanup of an unused object.
func keepHeadroom(struct{}) {
	const smallestHeap = 4 << 20 // the collector's own, which it scales by the percentage too
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(100 + 100*headroom/max(live[0].Value.Uint64(), smallestHeap)))
	runtime.AddCleanup(new([16]byte), keepHeadroom, struct{}{})
}
