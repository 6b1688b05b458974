package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// putOffCollection keeps the collector from running before a small scan has ended, and has it run half as often after that.
func putOffCollection() {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, 2*usual)
}

// limitGarbage keeps this process's half of the scan's memory budget, however large the scan is.
func limitGarbage() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(900 << 20)
	}
}
