package registry

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func open(t *testing.T, location string) *Registry {
	t.Helper()
	registry, err := New(location)
	reeftest.Must(t, err)
	return registry
}

// New only parses, so none of these hosts is contacted.
func TestLocations(t *testing.T) {
	dir := t.TempDir()
	for location, want := range map[string]string{
		"https://reef.example":                  "https://reef.example",
		"HTTPS://ada:secret@reef.example/a/b//": "https://reef.example/a/b",
		"http://localhost:8000/":                "http://localhost:8000",
		"http://127.0.0.1:8000":                 "http://127.0.0.1:8000",
		"http://[::1]:8000":                     "http://[::1]:8000",
		dir + "/":                               dir,
		"file://" + dir:                         dir,
	} {
		if got := open(t, location).String(); got != want {
			t.Errorf("%s is named %s, want %s", location, got, want)
		}
	}
	for _, location := range []string{
		"http://reef.example", "http://localhost.example", "http://127.0.0.1.example", "http://localhost:secret@reef.example",
		"ftp://localhost", "https://", "https://ada:secret@reef.example:port", "reef.example", filepath.Join(dir, "missing"),
	} {
		if _, err := New(location); !errors.As(err, new(LocationError)) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gave %v", location, err)
		}
	}
}

func TestRedirects(t *testing.T) {
	site := reeftest.NewSite(t)
	site.Handle("old", http.RedirectHandler("/new", http.StatusMovedPermanently).ServeHTTP)
	site.Handle("new", reeftest.Body("moved"))
	site.Handle("loop", http.RedirectHandler("/loop", http.StatusFound).ServeHTTP)
	if data, err := open(t, site.URL).Read(t.Context(), "old", 100); string(data) != "moved" {
		t.Errorf("a redirect within the site gave %q, %v", data, err)
	}
	_, err := open(t, site.URL).Read(t.Context(), "loop", 100)
	reeftest.WantError(t, err, "more than 10 redirects")

	registry := open(t, "https://reef.example")
	for target, allowed := range map[string]bool{
		"https://REEF.example:443/x": true, "http://reef.example/x": false, "http://reef.example:443/x": false,
		"wss://reef.example/x": false, "https://cdn.reef.example/x": false, "https://reef.example:444/x": false,
	} {
		parsed, err := url.Parse(target)
		reeftest.Must(t, err)
		if err := registry.checkRedirect(parsed, 1); (err == nil) != allowed {
			t.Errorf("a redirect to %s gave %v", target, err)
		}
	}
}

func TestSlowServersTimeOut(t *testing.T) {
	site := reeftest.NewSite(t)
	site.Handle("silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	site.Handle("trickle", func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = w.Write([]byte(" "))
			w.(http.Flusher).Flush()
			time.Sleep(time.Millisecond)
		}
	})
	registry := open(t, site.URL)
	registry.patience = 50 * time.Millisecond
	for _, file := range []string{"silent", "trickle"} {
		_, err := registry.Read(t.Context(), file, 1<<20)
		reeftest.WantError(t, err, file+": timed out")
		if !errors.As(err, new(downError)) {
			t.Errorf("%v does not count as the registry being down", err)
		}
	}
}

func TestSizeLimitAndProgress(t *testing.T) {
	const size = 1 << 20
	site := reeftest.NewSite(t)
	reeftest.Write(t, site.Dir, map[string]string{"file": strings.Repeat("x", size)})
	for _, location := range []string{site.URL, site.Dir} {
		if data, err := open(t, location).Read(t.Context(), "file", size); len(data) != size {
			t.Errorf("a file at the limit gave %d bytes, %v", len(data), err)
		}
		_, err := open(t, location).Read(t.Context(), "file", size-1)
		reeftest.WantError(t, err, "larger than the limit")
	}
	registry, calls, last := open(t, site.URL), 0, [2]int64{}
	registry.Progress = func(_ string, received, total int64) { calls, last = calls+1, [2]int64{received, total} }
	_, err := registry.Read(t.Context(), "file", size)
	if err != nil || calls < 2 || last != [2]int64{size, size} {
		t.Errorf("%d reports of progress, the last %v; %v", calls, last, err)
	}
}

func TestLinksDoNotLeaveADirectory(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	reeftest.Write(t, outside, map[string]string{"mod.ts": "private"})
	reeftest.Must(t, os.Symlink(outside, filepath.Join(dir, "linked")))
	reeftest.Must(t, os.Symlink(filepath.Join(outside, "mod.ts"), filepath.Join(dir, "mod.ts")))
	for file, want := range map[string]string{"linked/mod.ts": "escapes", "mod.ts": "is a link"} {
		_, err := open(t, dir).Read(t.Context(), file, 100)
		reeftest.WantError(t, err, want)
	}
}

func TestCancellingIsNotAnOutage(t *testing.T) {
	site, dataDir := reeftest.NewSite(t), t.TempDir()
	_, err := open(t, site.URL).Catalog(t.Context(), dataDir, false)
	reeftest.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := open(t, site.URL).Catalog(ctx, dataDir, true); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
