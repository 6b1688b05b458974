package modules_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/packages/packagetest"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/parse/treecache"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func TestOnlyTheTreesOfPackagesAreKept(t *testing.T) {
	const entry, library = `import "npm:lib@1.0.0";`, `eval(globalThis.x);`
	const manifest = `{"name": "lib", "version": "1.0.0", "type": "module"}`
	packagetest.Start(t).Use().Add(packagetest.Files{"package.json": manifest, "index.js": library})
	dir, packages := t.TempDir(), t.TempDir()
	reeftest.Write(t, dir, map[string]string{"mod.ts": entry})
	writeLock(t, dir, packages)
	expect := func(when, rule string) {
		t.Helper()
		result, err := analyzer.New(analyzer.Options{Store: packages, Fetch: true}).Scan(t.Context(), dir)
		reeftest.Must(t, err)
		if len(result.Findings) != 1 || result.Findings[0].Rule != rule || result.Findings[0].Package != "lib@1.0.0" {
			t.Errorf("%s: got %+v, want %s", when, result.Findings, rule)
		}
	}
	expect("cold", "eval")
	expect("warm", "eval")
	kept := treecache.Cache(packages).For(source.NewFile("index.js", []byte(library)))
	if all, _ := filepath.Glob(filepath.Join(packages, treecache.Folder, "*", "*")); len(all) != 1 || all[0] != string(kept) {
		t.Errorf("the entries are %q", all)
	}

	// A sound entry for other code shows which entries are read.
	other, _ := syntax.Parse("index.js", `atob(globalThis.x);`)
	kept.Write(other)
	treecache.Cache(packages).For(source.NewFile("mod.ts", []byte(entry))).Write(other)
	expect("with other trees", "atob")

	reeftest.Must(t, os.Truncate(string(kept), 40))
	expect("damaged", "eval")
	if kept.Read() == nil {
		t.Error("the entry was not mended")
	}
}
