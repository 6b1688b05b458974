package loader_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/loader"
)

func TestAStaleOrDamagedSnapshotIsRebuilt(t *testing.T) {
	t.Parallel()
	// The comma and the space must survive Deno's flags and a file URL.
	dataDir := filepath.Join(t.TempDir(), "a, b#")
	pyodide := filepath.Join(dataDir, "runtime", "node_modules", "pyodide")
	must(t, os.CopyFS(pyodide, os.DirFS(testtools.Pyodide(t))))
	s := newSession(t, "", loader.Options{DataDir: dataDir, Pyodide: pyodide})
	edit := func(path string, change func([]byte) []byte) {
		content, err := os.ReadFile(path)
		must(t, errors.Join(err, os.WriteFile(path, change(content), 0o600)))
	}
	wantBuilds := func(want int) {
		t.Helper()
		emitted, err := s.snippet("py", "sdk.emit_data(classification='PUBLIC', payload=6 * 7)")
		must(t, err)
		if !strings.Contains(emitted, "42") || strings.Count(s.logged(), "making a snapshot") != want || strings.Contains(s.logged(), "without") {
			t.Fatalf("emitted %s, want %d builds in:\n%s", emitted, want, s.logged())
		}
	}
	wantBuilds(1)
	wantBuilds(1)
	edit(filepath.Join(dataDir, "cache", "pyodide.snapshot"), func(content []byte) []byte { content[len(content)/2]++; return content })
	wantBuilds(2)
	edit(filepath.Join(pyodide, "pyodide.mjs"), func(content []byte) []byte { return append(content, "\n// another build\n"...) })
	wantBuilds(3)
}

func TestPythonRunsWithoutACache(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	writeFile(t, filepath.Join(dataDir, "cache"), "not a directory")
	s := newSession(t, "", loader.Options{DataDir: dataDir})
	_, err := s.snippet("py", "print('printed', end='')\nblocks = [bytearray(50 << 20) for _ in range(20)]")
	wantError(t, err, "MemoryError")
	wantError(t, errors.New(s.logged()), "without a snapshot", "the scanner does not read Python", "text=printed")
}

func TestMissingPyodideSaysHowToInstallIt(t *testing.T) {
	_, err := newSession(t, "", loader.Options{Pyodide: t.TempDir()}).snippet("py", "1")
	wantError(t, err, "npm install --prefix", "pyodide@314.0.8")
}

func TestAnOldPyodideIsNamed(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"pyodide.mjs", "python_stdlib.zip", "package.json"} {
		writeFile(t, filepath.Join(dir, name), `{"version": "0.27.8"}`)
	}
	_, err := newSession(t, "", loader.Options{Pyodide: dir}).snippet("py", "1")
	wantError(t, err, "is Pyodide 0.27.8, and 314 or later is needed", "npm install --prefix", "pyodide@314.0.8")
}
