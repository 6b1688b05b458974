package modules_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/triggerfish/triggerfish/internal/packages/packagetest"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/flow"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/worker"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// run runs a program that knows no other registry, and returns its output.
func run(t *testing.T, registry *packagetest.Registry, dir, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), registry.Env...), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", filepath.Base(program), args, err, output, &stderr)
	}
	return output
}

// imported is the default export of a module, or why Deno could not load it.
type imported[T any] struct {
	Value T
	Error string
}

const importer = `import { pathToFileURL } from "node:url";
const results = [];
for (const name of Deno.args) {
  results.push(await import(pathToFileURL(name).href).then((m) => ({ value: m.default }), (e) => ({ error: String(e) })));
}
console.log(JSON.stringify(results));`

// denoImports has Deno import files of dir, under that directory's configuration.
func denoImports[T any](t *testing.T, registry *packagetest.Registry, dir string, names ...string) (results []imported[T]) {
	t.Helper()
	reeftest.Write(t, dir, map[string]string{"importer.mjs": importer})
	output := run(t, registry, dir, testtools.Deno(t), append([]string{"run", "--allow-read", "--no-prompt", "importer.mjs"}, names...)...)
	reeftest.Must(t, os.Remove(filepath.Join(dir, "importer.mjs")))
	reeftest.Must(t, json.Unmarshal(output, &results))
	return results
}

// load reads a plugin as a scan does, following its imports.
func load(t *testing.T, dir string, archives modules.Archives) *modules.Program {
	t.Helper()
	snapshot, err := source.FromDisk(t.Context(), dir, "")
	reeftest.Must(t, err)
	t.Cleanup(snapshot.Seal)
	program := modules.Load(t.Context(), snapshot, modules.AnyFile, modules.Packages{Archives: archives}, worker.NewPool(nil))
	t.Cleanup(program.Close)
	_, err = facts.Gather(t.Context(), program, flow.Options{})
	reeftest.Must(t, err)
	reeftest.Must(t, program.Err())
	return program
}

// bundleToRun writes the plugin as one file in dir.
func bundleToRun(t *testing.T, program *modules.Program, dir, name string) {
	t.Helper()
	bundle, err := program.Bundle(modules.BundleOptions{ToRun: true})
	reeftest.Must(t, err)
	reeftest.Write(t, dir, map[string]string{name: string(bundle.Code)})
}
