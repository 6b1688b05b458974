package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast is never touched, so it takes no memory, but the collector counts it.
var ballast []byte

// collectLessOften keeps the collector from running every few files while the heap is small.
// The ballast waits for the first collection, because making it would start one.
func collectLessOften() {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([64]byte), func(percent int) {
		ballast = make([]byte, 24<<20)
		runtime.KeepAlive(ballast)
		debug.SetGCPercent(percent)
	}, usual)
}

// limitGarbage keeps this process's half of the scan's memory budget. Left alone, the
// collector lets the heap of a large scan grow to twice what is in use.
func limitGarbage() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(900 << 20)
	}
}
