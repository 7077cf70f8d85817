package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast is never touched, so it takes no memory, but the collector counts it and
// waits that much longer.
var ballast []byte //nolint:unused // only the collector reads it

// tuneCollector trades a fixed amount of memory for time. Parsing makes garbage far
// faster than the few megabytes that stay alive, so the default would collect all
// the time, and a higher GOGC would multiply a large heap too.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	// Making the ballast starts a collection, which a run on one file never needs.
	// So it waits for the first, which runs the cleanup of this unused object.
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([16]byte), func(percent int) {
		ballast = make([]byte, 32<<20)
		debug.SetGCPercent(percent)
	}, usual)
}
