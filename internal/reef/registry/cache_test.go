package registry

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func list(t *testing.T, location, dataDir string, refresh bool) Listing {
	t.Helper()
	listing, err := open(t, location).Catalog(t.Context(), dataDir, refresh)
	reeftest.Must(t, err)
	return listing
}

func cacheFile(t *testing.T, dataDir string) string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dataDir, "cache", "reef", "*"))
	if err != nil || len(files) != 1 {
		t.Fatalf("the cache holds %v; %v", files, err)
	}
	return files[0]
}

func TestCacheLastsAnHour(t *testing.T) {
	site, dataDir := reeftest.NewSite(t, reeftest.Plugin{}), t.TempDir()
	list(t, site.URL, dataDir, false)
	site.Add(reeftest.Plugin{Version: "1.1.0"})
	for _, step := range []struct {
		age               time.Duration
		refresh           bool
		requests, entries int
	}{
		{age: 55 * time.Minute, requests: 0, entries: 1},
		{age: 65 * time.Minute, requests: 1, entries: 2},
		{age: 0, refresh: true, requests: 1, entries: 2},
		{age: -24 * time.Hour, requests: 1, entries: 2}, // the clock was set back
		{age: 0, requests: 0, entries: 2},
	} {
		reeftest.Must(t, os.Chtimes(cacheFile(t, dataDir), time.Time{}, time.Now().Add(-step.age)))
		site.CatalogRequests.Store(0)
		listing := list(t, site.URL+"/", dataDir, step.refresh)
		requests := int(site.CatalogRequests.Load())
		if requests != step.requests || len(listing.Entries) != step.entries || listing.Warnings != nil {
			t.Errorf("%+v: %d requests, %d entries, warnings %q", step, requests, len(listing.Entries), listing.Warnings)
		}
	}
}

func TestEachRegistryHasItsOwnCache(t *testing.T) {
	full, empty, dataDir := reeftest.NewSite(t, reeftest.Plugin{}), reeftest.NewSite(t), t.TempDir()
	for range 2 {
		if a, b := list(t, full.URL, dataDir, false), list(t, empty.URL, dataDir, false); len(a.Entries) != 1 || len(b.Entries) != 0 {
			t.Errorf("got %v and %v", a.Entries, b.Entries)
		}
	}
}

func TestStaleCatalogServesWhileTheRegistryIsDown(t *testing.T) {
	for name, breakSite := range map[string]func(*reeftest.Site){
		"hanging up": func(s *reeftest.Site) {
			s.Handle(reeftest.CatalogPath, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		},
		"503": func(s *reeftest.Site) { s.Handle(reeftest.CatalogPath, reeftest.Status(http.StatusServiceUnavailable)) },
	} {
		site, dataDir := reeftest.NewSite(t, reeftest.Plugin{}), t.TempDir()
		list(t, site.URL, dataDir, false)
		reeftest.Must(t, os.Chtimes(cacheFile(t, dataDir), time.Time{}, time.Now().Add(-48*time.Hour)))
		breakSite(site)
		for _, refresh := range []bool{false, true} {
			if got := list(t, site.URL, dataDir, refresh); len(got.Entries) != 1 || !strings.Contains(strings.Join(got.Warnings, ""), "stale") {
				t.Errorf("%s: got %v with warnings %q", name, got.Entries, got.Warnings)
			}
		}
		_, err := open(t, site.URL).Catalog(t.Context(), t.TempDir(), false)
		reeftest.WantError(t, err, site.URL+"/"+reeftest.CatalogPath)
	}
}

func TestABadAnswerDoesNotReplaceTheCache(t *testing.T) {
	site, dataDir := reeftest.NewSite(t, reeftest.Plugin{}), t.TempDir()
	list(t, site.URL, dataDir, false)
	site.Handle(reeftest.CatalogPath, reeftest.Body("<html>"))
	_, err := open(t, site.URL).Catalog(t.Context(), dataDir, true)
	reeftest.WantError(t, err, "found HTML")
	if got := list(t, site.URL, dataDir, false); len(got.Entries) != 1 {
		t.Errorf("the cache now has %v", got.Entries)
	}
}

func TestABrokenCacheIsNoObstacle(t *testing.T) {
	site, dataDir := reeftest.NewSite(t, reeftest.Plugin{}), t.TempDir()
	list(t, site.URL, dataDir, false)
	reeftest.Must(t, os.WriteFile(cacheFile(t, dataDir), []byte("{"), 0o666))
	if got := list(t, site.URL, dataDir, false); len(got.Entries) != 1 {
		t.Errorf("with a corrupt cache: %v", got.Entries)
	}
	if got := list(t, site.URL, cacheFile(t, dataDir), false); len(got.Entries) != 1 || len(got.Warnings) != 1 {
		t.Errorf("with a cache that cannot be written: %v, warnings %q", got.Entries, got.Warnings)
	}
}
