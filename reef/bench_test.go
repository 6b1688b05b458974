package reef_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
	"github.com/triggerfish/triggerfish/reef"
)

// BenchmarkSearch reads and searches a catalog of 10,000 entries, against one of 1,000.
func BenchmarkSearch(b *testing.B) {
	search := func(count int) func() time.Duration {
		entries := make([]any, count)
		for i := range entries {
			// Two versions of each plugin, in no order.
			entries[i] = plugin{Name: fmt.Sprint("plugin-", i/2*7919%count), Version: fmt.Sprintf("1.%d.0", i%2)}.Entry()
		}
		site := reeftest.NewSite(b)
		site.List(entries...)
		options := reef.Options{Registry: site.Dir, DataDir: b.TempDir()}
		return func() time.Duration {
			start := time.Now()
			client, err := reef.Open(b.Context(), options)
			reeftest.Must(b, err)
			if found := len(client.Search("weather")); found != count/2 {
				b.Fatalf("found %d of %d plugins", found, count/2)
			}
			return time.Since(start)
		}
	}
	reeftest.ReportScaling(b, search(10_000), search(1_000))
}
