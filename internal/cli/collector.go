package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// putOffCollection keeps the collector from running before a small scan has ended.
func putOffCollection() {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// limitGarbage keeps this process's half of the scan's memory budget. Left alone, the
// collector lets the heap of a large scan grow to twice what is in use.
func limitGarbage() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(900 << 20)
	}
}
