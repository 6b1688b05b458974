package reeftest

import (
	"testing"
	"time"
)

// ReportScaling runs a job and a tenth of it by turns, and reports the job's time and how many tenths it costs.
func ReportScaling(b *testing.B, whole, tenth func() time.Duration) {
	var wholes, tenths time.Duration
	for b.Loop() {
		wholes += whole()
		for range 10 {
			tenths += tenth()
		}
	}
	b.ReportMetric(float64(wholes)/float64(b.N), "ns/op")
	b.ReportMetric(10*float64(wholes)/float64(tenths), "x-a-tenth")
}
