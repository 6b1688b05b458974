package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/triggerfish/triggerfish/internal/datadir/installed"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func reefInstall(site *reeftest.Site, dataDir, version string) *exec.Cmd {
	command := exec.Command("triggerfish", "plugin", "install", "weather@"+version, "--registry", site.URL)
	command.Env = append(os.Environ(), "TRIGGERFISH_DATA_DIR="+dataDir)
	return command
}

func runReefInstall(site *reeftest.Site, dataDir, version string) error {
	if output, err := reefInstall(site, dataDir, version).CombinedOutput(); err != nil {
		return fmt.Errorf("installing %s: %w\n%s", version, err, output)
	}
	return nil
}

// wholeInstall returns the installed version, if a loader would find that one plugin and nothing amiss in it.
func wholeInstall(t *testing.T, dataDir string) string {
	t.Helper()
	dir := installed.Dir(dataDir, "weather")
	record, err := installed.ReadRecord(dir)
	loadable, _ := filepath.Glob(filepath.Join(installed.Root(dataDir), "*", "mod.ts"))
	files := reeftest.Files(t, dir)
	if err != nil || record == nil || len(loadable) != 1 || len(files) != 2 ||
		files["mod.ts"] != (reeftest.Plugin{Version: record.Version}).Source() || !record.Matches([]byte(files["mod.ts"])) {
		t.Fatalf("not one whole version: %v (%v)", reeftest.Files(t, installed.Root(dataDir)), err)
	}
	return record.Version
}

// The installed package's tests kill an install after each of its changes to the disk. This kills the whole command.
// It runs alone, since it spreads its kills over the time that one run took.
func TestReefInstallKilled(t *testing.T) {
	stalled := reeftest.Plugin{Version: "3.0.0"}
	site, dataDir := reeftest.NewSite(t, reeftest.Plugin{}, reeftest.Plugin{Version: "2.0.0"}, stalled), t.TempDir()
	kill := func(version string, wait func()) {
		command := reefInstall(site, dataDir, version)
		reeftest.Must(t, command.Start())
		wait()
		_, _ = command.Process.Kill(), command.Wait() // it may have finished
	}
	start := time.Now()
	reeftest.Must(t, runReefInstall(site, dataDir, "1.0.0"))
	duration := time.Since(start)

	halfway := make(chan struct{})
	site.Handle(stalled.Dir()+"/mod.ts", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, stalled.Source()[:100])
		w.(http.Flusher).Flush()
		close(halfway)
		<-r.Context().Done()
	})
	kill(stalled.Version, func() { <-halfway })
	if got := wholeInstall(t, dataDir); got != "1.0.0" {
		t.Errorf("killed while downloading, it left %s", got)
	}

	const moments = 25
	for moment := range time.Duration(moments) {
		kill("2.0.0", func() { time.Sleep(duration * moment / (moments - 5)) })
		wholeInstall(t, dataDir)
		reeftest.Must(t, runReefInstall(site, dataDir, "1.0.0"))
		if files := reeftest.Files(t, installed.Root(dataDir)); wholeInstall(t, dataDir) != "1.0.0" || len(files) != 2 {
			t.Fatalf("the next install left %v", files)
		}
	}
}

func TestReefEightInstallsAtOnce(t *testing.T) {
	t.Parallel()
	site, dataDir := reeftest.NewSite(t), t.TempDir()
	for i := range 8 {
		site.Add(reeftest.Plugin{Version: fmt.Sprintf("1.%d.0", i)})
	}
	for round := range 2 { // into an empty directory, then over a plugin
		var group errgroup.Group
		for i := range 8 {
			group.Go(func() error { return runReefInstall(site, dataDir, fmt.Sprintf("1.%d.0", i)) })
		}
		finished := make(chan error, 1)
		go func() { finished <- group.Wait() }()
		for round > 0 && len(finished) == 0 {
			modTS, err := os.ReadFile(filepath.Join(installed.Dir(dataDir, "weather"), "mod.ts"))
			if err != nil || len(modTS) != len(reeftest.Plugin{}.Source()) {
				t.Errorf("meanwhile a loader read %q, %v", modTS, err)
			}
			time.Sleep(time.Millisecond)
		}
		reeftest.Must(t, <-finished)
		if files := reeftest.Files(t, installed.Root(dataDir)); !strings.HasPrefix(wholeInstall(t, dataDir), "1.") || len(files) != 2 {
			t.Errorf("left %v", files)
		}
	}
}
