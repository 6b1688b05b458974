package analyzer_test

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/packages/packagetest"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// fetchingScanner counts the runs of npm.
func fetchingScanner(t *testing.T) (*analyzer.Scanner, *atomic.Int64) {
	runs := new(atomic.Int64)
	return analyzer.New(analyzer.Options{Store: t.TempDir(), Fetch: true, Progress: func(string) { runs.Add(1) }}), runs
}

func inMemory(files map[string]string) map[string][]byte {
	converted := map[string][]byte{}
	for name, text := range files {
		converted[name] = []byte(text)
	}
	return converted
}

func TestManyPackagesAreFetchedTogether(t *testing.T) {
	for _, plugin := range []struct {
		packages  int
		behindOne bool
		runs      int64
	}{{20, false, 1}, {160, true, 2}} {
		files := packagetest.Start(t).Use().AddMany(plugin.packages, plugin.behindOne)
		scanner, runs := fetchingScanner(t)
		result, err := scanner.ScanFiles(t.Context(), "weather", inMemory(files))
		reeftest.Must(t, err)
		if !result.OK || len(result.Packages) != plugin.packages || runs.Load() != plugin.runs {
			t.Errorf("%+v: %d packages in %d runs, with %+v", plugin, len(result.Packages), runs.Load(), result.Findings)
		}
	}
}

func TestScansShareADownload(t *testing.T) {
	registry := packagetest.Start(t).Use()
	files := inMemory(registry.AddMany(1, false))
	scanner, _ := fetchingScanner(t)
	var scans sync.WaitGroup
	for range 20 {
		scans.Go(func() {
			if result, err := scanner.ScanFiles(t.Context(), "weather", files); err != nil || !result.OK {
				t.Errorf("got %+v, %v", result, err)
			}
		})
	}
	scans.Wait()
	if asked := slices.DeleteFunc(registry.Requests(), func(path string) bool { return !strings.HasSuffix(path, ".tgz") }); len(asked) != 1 {
		t.Errorf("the registry was asked for %q", asked)
	}
}

func TestAScanThatWaitsForARegistryHoldsUpNoOther(t *testing.T) {
	registry := packagetest.Start(t).Use()
	files, asked := inMemory(registry.AddMany(1, false)), make(chan struct{})
	stalled := sync.OnceFunc(func() { close(asked) })
	registry.Instead(func(_ http.ResponseWriter, r *http.Request) { stalled(); <-r.Context().Done() })
	scanner, _ := fetchingScanner(t)
	ctx, cancel := context.WithCancel(t.Context())
	var scans sync.WaitGroup
	var ended atomic.Int64
	for i := range 4*runtime.GOMAXPROCS(0) + 10 { // more than there are seats
		scans.Go(func() {
			_, _ = scanner.ScanFiles(ctx, fmt.Sprint("waiting-", i), files)
			ended.Add(1)
		})
	}
	<-asked
	_, err := scanner.ScanFiles(t.Context(), "weather", inMemory(map[string]string{"mod.ts": reeftest.Plugin{}.Source()}))
	if err != nil || ended.Load() > 0 {
		t.Errorf("got %v, after %d of the waiting scans", err, ended.Load())
	}
	cancel()
	scans.Wait()
}
