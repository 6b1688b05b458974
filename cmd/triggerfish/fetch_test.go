//go:build unix

package main

import (
	"crypto/rand"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/triggerfish/triggerfish/internal/packages/packagetest"
	"github.com/triggerfish/triggerfish/internal/packages/store"
	"github.com/triggerfish/triggerfish/internal/scan/parse/treecache"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// fetchSite is a directory with a plugin that has a package, a Reef that lists it, and a data directory in which it is installed.
type fetchSite struct {
	*packagetest.Registry
	t          *testing.T
	dir, store string
	env        []string
}

func newFetchSite(t *testing.T) *fetchSite {
	s := &fetchSite{Registry: packagetest.Start(t), t: t, dir: t.TempDir()}
	s.store = store.In(s.dir + "/data")
	s.env = slices.Concat(s.Env, []string{"TRIGGERFISH_DATA_DIR=" + s.dir + "/data", "TRIGGERFISH_REEF_URL=" + s.dir + "/reef"})
	// The archive is large beside all else that a fetch writes.
	var filler strings.Builder
	for range 10_000 {
		filler.WriteString(rand.Text())
	}
	lib := s.Add(packagetest.Files{
		"package.json": `{"name": "lib", "version": "1.0.0"}`, "index.js": "exports.decode = (x) => atob(x);", "filler.txt": filler.String(),
	})
	source, entry := packagetest.Importing(lib, reeftest.Plugin{}), reeftest.Plugin{}.Entry()
	entry["checksum"] = reeftest.Checksum(source)
	reeftest.Write(t, s.dir, map[string]string{"weather/mod.ts": source, "unlocked/mod.ts": `import "npm:lib@1";`})
	reeftest.Write(t, s.dir+"/reef/"+reeftest.Plugin{}.Dir(), map[string]string{"mod.ts": source, "metadata.json": reeftest.JSON(entry)})
	s.want(0, "", "triggerfish reef index reef && triggerfish plugin install weather")
	return s
}

func (s *fetchSite) want(code int, text, script string) {
	s.t.Helper()
	if output, got := run(s.t, s.dir, s.env, "bash", "-c", script); got != code || !strings.Contains(output, text) {
		s.t.Errorf("%s: exit status %d, want %d and %q:\n%s", script, got, code, text, output)
	}
}

// withoutNPM starts a command line that finds only Deno.
const withoutNPM = "PATH=$(dirname $(command -v triggerfish)) "

func TestAStoreThatFailsGivesNoVerdict(t *testing.T) {
	t.Parallel()
	s := newFetchSite(t)
	reef := reeftest.Files(t, s.dir+"/reef")
	damage := func() {
		entries, _ := filepath.Glob(s.store + "/*.zip")
		content, err := os.ReadFile(entries[0])
		reeftest.Must(t, err)
		reeftest.Must(t, os.WriteFile(entries[0], []byte(strings.ReplaceAll(string(content), "index.js", "indey.js")), 0o666))
	}
	damage()
	s.want(2, "it is damaged", "triggerfish reef index reef --offline")
	s.want(2, "it is damaged", "triggerfish plugin scan weather --offline")
	s.want(0, "Fetching lib@1.0.0", "triggerfish reef index reef")

	// No tree can be kept.
	reeftest.Must(t, os.RemoveAll(filepath.Join(s.store, treecache.Folder)))
	reeftest.Write(t, s.store, map[string]string{treecache.Folder: ""})
	s.want(0, "passed, score 0", "triggerfish plugin scan weather --offline")

	// A limit on a file's size fails a write as a full disk does, also for root.
	reeftest.Must(t, os.RemoveAll(s.store))
	s.want(2, "cannot be downloaded", "ulimit -f 100; triggerfish plugin scan weather")
	s.want(2, "", "ulimit -f 100; "+withoutNPM+"triggerfish reef index reef")
	s.want(2, "cannot be stored", "ulimit -f 230; triggerfish reef index reef")
	s.want(2, "TMPDIR", "TMPDIR=$PWD/missing triggerfish plugin scan weather")
	if !maps.Equal(reef, reeftest.Files(t, s.dir+"/reef")) {
		t.Error("the Reef was changed")
	}
}

func TestASignalLeavesNothingOfAFetch(t *testing.T) {
	t.Parallel()
	s := newFetchSite(t)
	reeftest.Must(t, os.RemoveAll(s.store))
	reeftest.Write(t, s.dir, map[string]string{"data/triggerfish.yaml": "plugins:\n  weather:\n    enabled: true\n"})
	for _, c := range []struct {
		command string
		signal  syscall.Signal
		ending  string
	}{
		{"plugin scan weather", syscall.SIGINT, "signal: interrupt"},
		{"plugin publish weather --out out", syscall.SIGTERM, "signal: terminated"},
		{"plugin audit", syscall.SIGHUP, "signal: hangup"},
		{"reef index reef", syscall.SIGINT, "exit status 1"},
		{"plugin call weather forecast", syscall.SIGINT, "exit status 1"},
		{"plugin lock unlocked", syscall.SIGINT, "exit status 1"},
		{"plugin serve", syscall.SIGTERM, "exit status 0"},
	} {
		temp, asked, hungUp := t.TempDir(), make(chan struct{}), make(chan struct{})
		stall := sync.Once{}
		s.Instead(func(_ http.ResponseWriter, r *http.Request) {
			stall.Do(func() { close(asked); <-r.Context().Done(); close(hungUp) })
		})
		process := exec.CommandContext(t.Context(), "triggerfish", strings.Fields(c.command)...)
		process.Dir = s.dir
		process.Env = slices.Concat(process.Environ(), s.env, []string{"TRIGGERFISH_POLICY=", "TMPDIR=" + temp, "NODE_DISABLE_COMPILE_CACHE=1"})
		_, err := process.StdinPipe()
		reeftest.Must(t, err)
		reeftest.Must(t, process.Start())
		ended := make(chan struct{})
		go func() { _ = process.Wait(); close(ended) }()
		select {
		case <-ended:
			t.Fatalf("%s fetched nothing: %s", c.command, process.ProcessState)
		case <-asked:
		}
		reeftest.Must(t, process.Process.Signal(c.signal))
		<-ended
		if left, _ := os.ReadDir(temp); len(left) > 0 || process.ProcessState.String() != c.ending {
			t.Fatalf("%s: %s, want %s; it left %v", c.command, process.ProcessState, c.ending, left)
		}
		<-hungUp
	}
}

func TestAPackageWithOnlyASHA1IsLockedAndRun(t *testing.T) {
	t.Parallel()
	for _, tools := range []string{"", withoutNPM} {
		s := &fetchSite{Registry: packagetest.Start(t), t: t, dir: t.TempDir()}
		s.env, s.OnlySHA1 = slices.Concat(s.Env, []string{"TRIGGERFISH_DATA_DIR=" + t.TempDir()}), true
		s.Add(packagetest.Files{"package.json": `{"name": "old", "version": "1.0.0"}`, "index.js": "exports.decode = (x) => atob(x);"})
		reeftest.Write(t, s.dir, map[string]string{"weather/mod.ts": reeftest.Plugin{Code: `import "npm:old@1";`}.Source()})
		s.want(0, "Wrote", tools+"triggerfish plugin lock weather")
		s.want(0, "passed, score 0", tools+"triggerfish plugin scan weather")
		s.want(0, "Nothing to lock", tools+"triggerfish plugin lock weather")
		s.want(0, "sunny", tools+"triggerfish plugin call ./weather forecast")
	}
}
