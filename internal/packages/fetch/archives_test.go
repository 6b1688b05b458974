package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/packages/packagetest"
	"github.com/triggerfish/triggerfish/internal/packages/store"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func TestASHA1PinsAPackage(t *testing.T) {
	forEachTool(t, func(t *testing.T, registry *packagetest.Registry, lib packagetest.Files) {
		if lib["jsr.json"] != "" {
			return // it has only SHA-256
		}
		registry.OnlySHA1 = true
		asNPM := registry.Add(lib)
		asDeno, wrong := asNPM, asNPM
		_, sum := asNPM.Digest()
		asDeno.Integrity, wrong.Integrity = hex.EncodeToString(sum), strings.Repeat("0", 40)
		wantRefusal(t, wrong, "does not match the lockfile's digest")
		for _, pin := range []lockfile.Pin{asDeno, asNPM} {
			if got, err := read(t, &Session{Store: store.Store(t.TempDir()), Fetch: true}, pin); got != "genuine" {
				t.Errorf("%s: got %q, %v", pin.Integrity, got, err)
			}
			registry.OnlySHA1 = false // a registry may have a stronger digest than an old lockfile has
			registry.Add(lib)
		}
	})
}

func TestAnArchiveHasTheFilesThatNPMInstalls(t *testing.T) {
	registry, project := packagetest.Start(t).Use(), t.TempDir()
	var pins []lockfile.Pin
	install := []string{"install", "--ignore-scripts"}
	for i, root := range []string{"./", "./package/", "other/", "package//", "package/./", "plain/"} {
		manifest := fmt.Sprintf(`{"name": "lib%d", "version": "1.0.0"}`, i)
		archive := packagetest.Archive(t,
			packagetest.Entry{Header: tar.Header{Name: root, Typeflag: tar.TypeDir}},
			packagetest.Entry{Header: tar.Header{Name: root + "package.json"}, Content: manifest},
			packagetest.Entry{Header: tar.Header{Name: root + "lib/index.js"}},
			packagetest.Entry{Header: tar.Header{Name: root + "contiguous.js", Typeflag: tar.TypeCont}},
			packagetest.Entry{Header: tar.Header{Name: "outside.js"}})
		if root == "plain/" {
			unzipped, err := gzip.NewReader(bytes.NewReader(archive))
			reeftest.Must(t, err)
			archive, err = io.ReadAll(unzipped)
			reeftest.Must(t, err)
		}
		pins = append(pins, registry.AddArchive(manifest, archive))
		install = append(install, pins[i].String())
	}
	reeftest.Write(t, project, map[string]string{"package.json": "{}"})
	npm := exec.Command("npm", install...)
	npm.Dir = project
	if output, err := npm.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	session := &Session{Store: store.Store(t.TempDir()), Fetch: true}
	fetchTogether(t, session, pins)
	for _, pin := range pins {
		archive, err := session.Open(&lockfile.Package{Pin: pin})
		reeftest.Must(t, err)
		want := slices.Sorted(maps.Keys(reeftest.Files(t, filepath.Join(project, "node_modules", pin.Name))))
		if got := slices.Sorted(archive.Names()); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", pin, got, want)
		}
		archive.Close()
	}
}

// Deno is given a lock that leaves all of this out, and may not change it.
func TestWhatAPackageDeclaresDoesNotStopItsDownload(t *testing.T) {
	registry := packagetest.Start(t).Use()
	t.Setenv("PATH", t.TempDir())
	registry.Add(packagetest.Files{"package.json": `{"name": "needed", "version": "1.0.0"}`})
	pins := []lockfile.Pin{registry.Add(npmLib), registry.Add(packagetest.Files{"index.js": "genuine", "package.json": `{
		"name": "@us/under_score", "version": "1.0.0-rc.1", "dependencies": {"needed": "1"}, "peerDependencies": {"lib": "1"},
		"bin": "index.js", "scripts": {"install": "exit 1"}, "deprecated": "It is old."}`})}
	runs := 0
	session := &Session{Store: store.Store(t.TempDir()), Fetch: true, Progress: func(string) { runs++ }}
	fetchTogether(t, session, pins)
	for _, pin := range pins {
		if got, err := read(t, session, pin); got != "genuine" || runs != 1 {
			t.Errorf("%s: got %q, %v, in %d runs", pin, got, err, runs)
		}
	}
}
