package cli

import (
	"os"
	"runtime/debug"
	"time"
)

// headroom is how much more garbage than usual may gather between two collections.
const headroom = 32 << 20

// ballast is never touched, so it takes no memory, but the collector counts it and waits that much longer.
var ballast []byte //nolint:unused // only the collector reads it

// tuneCollector trades a fixed amount of memory for time. Parsing makes garbage far faster than the few megabytes that
// stay alive, so the default would collect all the time, and a higher GOGC would multiply a large heap too.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	// Making the ballast starts a collection. A run on one file ends sooner, and a longer one has little to mark yet.
	usual := debug.SetGCPercent(-1)
	time.AfterFunc(8*time.Millisecond, func() {
		ballast = make([]byte, headroom)
		debug.SetGCPercent(usual)
	})
}
