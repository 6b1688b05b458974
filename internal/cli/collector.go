package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// putOffCollection keeps the collector from running before a small scan has ended.
// After that, garbage may grow to a multiple of the usual.
func putOffCollection(multiple int) {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, multiple*usual)
}

// limitGarbage keeps this process's half of the scan's memory budget, however large the scan is.
func limitGarbage() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(900 << 20)
	}
}
