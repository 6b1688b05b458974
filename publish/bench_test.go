package publish_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
	"github.com/triggerfish/triggerfish/publish"
)

// BenchmarkIndex indexes 2,000 new plugins, against 200.
func BenchmarkIndex(b *testing.B) {
	index := func(count int) func() time.Duration {
		dir := b.TempDir()
		for i := range count {
			plugin{Name: fmt.Sprint("plugin-", i)}.Submit(b, dir)
		}
		return func() time.Duration {
			start := time.Now()
			report, err := publish.Index(b.Context(), dir, publish.IndexOptions{})
			elapsed := time.Since(start)
			if err != nil || !report.Written || len(report.Verdicts) != count {
				b.Fatalf("the index failed: %v", err)
			}
			reeftest.Must(b, os.Remove(report.Catalog))
			return elapsed
		}
	}
	reeftest.ReportScaling(b, index(2_000), index(200))
}
