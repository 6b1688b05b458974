package reeftest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// CatalogPath is where a registry keeps its catalog.
const CatalogPath = "plugins/index/catalog.json"

// Site is a registry's directory, served by a static file server on loopback.
type Site struct {
	*httptest.Server
	Dir string
	// CatalogRequests counts the requests for the catalog.
	CatalogRequests atomic.Int32

	t        testing.TB
	entries  []any
	handlers sync.Map
}

// NewSite serves the plugins until the test ends.
func NewSite(t testing.TB, plugins ...Plugin) *Site {
	site := &Site{Dir: t.TempDir(), t: t, entries: []any{}}
	static := http.FileServer(http.Dir(site.Dir))
	site.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file := strings.TrimPrefix(r.URL.Path, "/")
		if file == CatalogPath {
			site.CatalogRequests.Add(1)
		}
		if handler, ok := site.handlers.Load(file); ok {
			handler.(http.HandlerFunc)(w, r)
		} else {
			static.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(site.Close)
	site.Add(plugins...)
	return site
}

// Add submits plugins and lists them in the catalog, whatever their code.
func (s *Site) Add(plugins ...Plugin) {
	var entries []any
	for _, plugin := range plugins {
		plugin.Submit(s.t, s.Dir)
		entries = append(entries, plugin.Entry())
	}
	s.List(entries...)
}

// List adds any values to the catalog's entries.
func (s *Site) List(entries ...any) {
	s.entries = append(s.entries, entries...)
	Write(s.t, s.Dir, map[string]string{CatalogPath: JSON(map[string]any{"entries": s.entries, "generatedAt": "2026-01-31T12:00:00.000Z"})})
}

// Handle takes over one file from the static server.
func (s *Site) Handle(file string, handler http.HandlerFunc) { s.handlers.Store(file, handler) }

// Status answers with a status code.
func Status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// Body answers with text.
func Body(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(text)) }
}

// CutOff promises more than it sends.
func CutOff(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "1000")
	_, _ = w.Write([]byte("{"))
}

// Endless writes until the client hangs up.
func Endless(w http.ResponseWriter, _ *http.Request) {
	for block := []byte(strings.Repeat(" ", 1<<16)); ; {
		if _, err := w.Write(block); err != nil {
			return
		}
	}
}
