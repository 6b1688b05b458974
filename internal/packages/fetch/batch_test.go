package fetch

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/packages/packagetest"
	"github.com/triggerfish/triggerfish/internal/packages/store"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func fetchTogether(t *testing.T, session *Session, pins []lockfile.Pin) {
	for _, pin := range pins {
		_, _ = session.Open(&lockfile.Package{Pin: pin})
	}
	reeftest.Must(t, session.FetchLacking(t.Context()))
}

func TestOneBadPackageCostsFewRuns(t *testing.T) {
	registry, runs := packagetest.Start(t).Use(), 0
	t.Setenv("PATH", t.TempDir()) // Deno keeps nothing of a run that fails, and starts sooner
	var pins []lockfile.Pin
	for i := range 64 {
		pins = append(pins, registry.Add(packagetest.Files{"package.json": fmt.Sprintf(`{"name": "@a/p%d", "version": "1.0.0"}`, i)}))
	}
	pins[40].Name = "@a/missing"
	session := &Session{Store: store.Store(t.TempDir()), Fetch: true, Progress: func(string) { runs++ }}
	fetchTogether(t, session, pins)
	for i, pin := range pins {
		if session.Store.Has(pin) == (i == 40) {
			t.Errorf("%s: %v", pin, session.outcomes[pin])
		}
	}
	if runs > 20 {
		t.Errorf("it took %d runs", runs)
	}
}

func TestAPackageThatFailsStopsNoOtherScan(t *testing.T) {
	registry, shared, dir := packagetest.Start(t).Use(), NewDownloads(), store.Store(t.TempDir())
	good, bad := registry.Add(npmLib), registry.Add(packagetest.Files{"package.json": `{"name": "bad", "version": "1.0.0"}`})
	registry.Instead(reeftest.Status(http.StatusUnauthorized))
	_, err := read(t, &Session{Store: dir, Fetch: true, Downloads: shared}, bad)
	reeftest.WantError(t, err, "401")
	registry.Instead(nil)
	if got, err := read(t, &Session{Store: dir, Fetch: true, Downloads: shared}, good); got != "genuine" {
		t.Errorf("got %q, %v", got, err)
	}
}

// Deno 2.9.0 to 2.9.2 lack the flag's short name.
func TestOnlyFlagsOfEveryDenoAreUsed(t *testing.T) {
	registry, dir := packagetest.Start(t).Use(), t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\ncase \"$*\" in *--min-dep-age*) exit 1;; esac\nexec %q \"$@\"\n", testtools.Deno(t))
	reeftest.Must(t, os.WriteFile(filepath.Join(dir, "deno"), []byte(script), 0o700))
	t.Setenv("TRIGGERFISH_DENO", "")
	t.Setenv("PATH", dir)
	for _, lib := range []packagetest.Files{npmLib, jsrLib} {
		if got, err := read(t, &Session{Store: store.Store(t.TempDir()), Fetch: true}, registry.Add(lib)); got != "genuine" {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestAnOldDenoIsNamed(t *testing.T) {
	registry, deno := packagetest.Start(t).Use(), filepath.Join(t.TempDir(), "deno")
	reeftest.Must(t, os.WriteFile(deno, []byte("#!/bin/sh\n[ \"$1\" = -V ] && echo deno 2.5.7\n"), 0o700))
	t.Setenv("TRIGGERFISH_DENO", deno)
	_, err := read(t, &Session{Store: store.Store(t.TempDir()), Fetch: true}, registry.Add(jsrLib))
	reeftest.WantError(t, err, "is Deno 2.5.7, and 2.9.0 or later is needed")
}

func TestTheMachinesFailuresAreToldFromTheRegistrys(t *testing.T) {
	npm := func(code, summary string) error {
		return npmError(fmt.Appendf(nil, `{"error": {"code": %q, "summary": %q}}`, code, summary), "")
	}
	for err, want := range map[error]bool{
		npm("ENOSPC", "Invalid response body while trying to fetch http://a.example/lib: ENOSPC: no space left on device, write"): true,
		npm("EROFS", "EROFS: read-only file system, mkdir '/a'"):                                                                  true,
		npmError(nil, "Error: EACCES: permission denied, mkdir '/a'"):                                                             true,
		npm("EACCES", "request to http://a.example/lib failed, reason: connect EACCES 192.0.2.1:80"):                              false,
		denoError("failed to write '/a/503/package.json': No space left on device (os error 28)"):                                 true,
		npm("EEXIST", "ENOENT: no such file or directory, rename '/a' -> '/b'"):                                                   true,
		denoError("JSR package manifest for '@us/lib' failed to load. Failed caching 'http://a.example/meta.json'."):              true,
		denoError("Failed caching npm package 'lib@1.0.0': invalid gzip header"):                                                  false,
		denoError("Read-only file system (os error 30)"):                                                                          true,
		denoError("error sending request for url (http://a.example/lib): Permission denied (os error 13)"):                        false,
	} {
		if machine.Failed(err) != want {
			t.Errorf("%v: want the machine's %t", err, want)
		}
	}
}

func TestAnArchiveThatNPMLosesIsTheMachinesFailure(t *testing.T) {
	pin, dir := packagetest.Start(t).Use().Add(npmLib), t.TempDir()
	reeftest.Must(t, os.WriteFile(filepath.Join(dir, "npm"), []byte("#!/bin/sh\n"), 0o700))
	t.Setenv("PATH", dir)
	if _, err := read(t, &Session{Store: store.Store(t.TempDir()), Fetch: true}, pin); !machine.Failed(err) {
		t.Errorf("got %v", err)
	}
}

func TestNothingIsWaitedForOnceTheArchivesAreThere(t *testing.T) {
	registry, runs := packagetest.Start(t).Use(), 0
	pin := registry.Add(npmLib)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") == "application/json" { // the whole history
			<-r.Context().Done()
			return
		}
		registry.ServeHTTP(w, r)
	}))
	defer front.Close()
	t.Setenv("NPM_CONFIG_REGISTRY", front.URL)
	t.Setenv("npm_config_registry", front.URL)
	ctx, cancel := context.WithTimeout(t.Context(), maxSilence)
	defer cancel()
	session := &Session{Store: store.Store(t.TempDir()), Fetch: true, Progress: func(string) { runs++ }}
	_, _ = session.Open(&lockfile.Package{Pin: pin})
	if err := session.FetchLacking(ctx); err != nil || runs != 1 || !session.Store.Has(pin) {
		t.Errorf("got %v, in %d runs", err, runs)
	}
}
