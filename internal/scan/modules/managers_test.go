package modules_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/packages/fetch"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/packages/packagetest"
	"github.com/triggerfish/triggerfish/internal/packages/store"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// publish adds a package that exports its name and version, followed by what its dependencies export.
func publish(registry *packagetest.Registry, name, version, fields string, needs ...string) {
	var imports, requires, names string
	for i, need := range needs {
		imports += fmt.Sprintf("import n%d from %q;\n", i, need)
		requires += fmt.Sprintf("const n%d = require(%q);\n", i, need)
		names += fmt.Sprintf(` + " <" + n%d + ">"`, i)
	}
	says := func(file string) string { return fmt.Sprintf(`"%s@%s/%s"%s;`, name, version, file, names) }
	registry.Add(packagetest.Files{
		"package.json": fmt.Sprintf(`{"name": %q, "version": %q, %s
			"exports": {".": {"import": "./import.mjs", "deno": "./deno.js", "require": "./require.js"},
			"./script": "./require.js"}}`, name, version, fields),
		"import.mjs": imports + "export default " + says("import.mjs"),
		"require.js": requires + "module.exports = " + says("require.js"),
		"deno.js":    "module.exports = " + `"deno.js";`,
	})
}

// startRegistry has two versions of leaf, and a package whose peer is whichever of them its user has.
func startRegistry(t *testing.T) *packagetest.Registry {
	registry := packagetest.Start(t).Use()
	publish(registry, "leaf", "1.0.0", "")
	publish(registry, "leaf", "2.0.0", "")
	publish(registry, "punycode", "1.0.0", "")
	publish(registry, "Mixed_Case", "1.0.0", "")
	publish(registry, "guest", "1.0.0", `"peerDependencies": {"leaf": "*"},`, "leaf")
	publish(registry, "old", "1.0.0", `"dependencies": {"leaf": "^1.0.0", "guest": "1"},`, "leaf", "guest")
	publish(registry, "@scope/new", "1.0.0", `"dependencies": {"leaf": "2", "former": "npm:leaf@1", "Mixed_Case": "1"},`,
		"leaf", "former", "Mixed_Case")
	return registry
}

const dependencies = `{"dependencies": {"leaf": "^2.0.0", "guest": "1", "old": "1", "@scope/new": "1",
	"renamed": "npm:leaf@1", "Mixed_Case": "1"}}`

var importedNames = []string{
	"leaf", "guest", "guest/script", "old", "old/script", "@scope/new", "@scope/new/script", "renamed", "Mixed_Case",
	"npm:leaf@1", "npm:leaf@2", "npm:guest@1",
}

func entryImporting(names []string) string {
	var imports, values string
	for i, name := range names {
		imports += fmt.Sprintf("import n%d from %q;\n", i, name)
		values += fmt.Sprintf(`"%s: " + n%d, `, name, i)
	}
	return imports + "export default [" + values + "];\n"
}

// Each tool lays the packages out in its own way. We run what Deno runs there, and know all of it for package code.
func TestTheLayoutsOfRealPackageManagers(t *testing.T) {
	registry, packages := startRegistry(t), t.TempDir()
	deno, pnpm, pnpmHome := testtools.Deno(t), filepath.Join(testtools.NodeModules(t), "pnpm", "bin", "pnpm.cjs"), t.TempDir()
	for _, variable := range []string{"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"} {
		registry.Env = append(registry.Env, variable+"="+pnpmHome)
	}
	npmInstall := []string{"npm", "install", "--no-fund"}
	pnpmInstall := []string{"node", pnpm, "install", "--registry", registry.URL, "--config.update-notifier=false"}
	denoInstall := []string{deno, "install", "--entrypoint", "mod.ts"}
	managedByDeno := func(mode string) map[string]string {
		// punycode is also a built-in.
		manifest := strings.Replace(dependencies, `"old"`, `"punycode": "1", "old"`, 1)
		return map[string]string{"deno.json": `{"nodeModulesDir": "` + mode + `"}`, "package.json": manifest}
	}
	const importMap = `"imports": {"leaf": "npm:leaf@^2.0.0", "guest": "npm:guest@1", "old": "npm:old@1", "@scope/new": "npm:@scope/new@1",
		"renamed": "npm:leaf@1", "Mixed_Case": "npm:Mixed_Case@1"}`
	for name, c := range map[string]struct {
		files   map[string]string
		install []string
		// needsLock is for a lockfile that we do not read, and remove is deleted once Deno has answered.
		needsLock bool
		remove    string
		more      []string
	}{
		"npm":                     {install: npmInstall},
		"npm's lockfile alone":    {install: npmInstall, remove: "node_modules"},
		"npm, nested, lockfile 2": {install: append(slices.Clone(npmInstall), "--install-strategy=nested", "--lockfile-version=2")},
		"pnpm":                    {install: pnpmInstall, needsLock: true},
		"Deno with package.json":  {install: []string{deno, "install"}},
		"Deno with a map": {
			install: denoInstall, files: map[string]string{"deno.json": `{"nodeModulesDir": "auto", ` + importMap + "}"},
		},
		"deno.lock with a map":        {install: denoInstall, files: map[string]string{"deno.json": "{" + importMap + "}"}},
		"Deno, auto":                  {install: denoInstall, more: []string{"punycode"}, files: managedByDeno("auto")},
		"deno.lock with package.json": {install: denoInstall, more: []string{"punycode"}, files: managedByDeno("none")},
	} {
		t.Run(name, func(t *testing.T) {
			dir, files := t.TempDir(), map[string]string{"package.json": dependencies}
			if c.files != nil {
				files = maps.Clone(c.files)
			}
			files["mod.ts"] = entryImporting(append(c.more, importedNames...))
			reeftest.Write(t, dir, files)
			run(t, registry, dir, c.install[0], c.install[1:]...)
			want := denoImports[[]string](t, registry, dir, "mod.ts")[0]
			if want.Error != "" {
				t.Fatal(want.Error)
			}
			if c.remove != "" {
				reeftest.Must(t, os.RemoveAll(filepath.Join(dir, c.remove)))
			}
			if c.needsLock {
				writeLock(t, dir, packages)
			}
			program := loadPinned(t, dir, packages)
			expectPackageCode(t, program, len(c.more)+6)
			expectBundle(t, registry, program, want.Value)
		})
	}
}

// With a package.json, Deno takes what another manager installed, whatever its own lockfile says.
func TestAnInstalledVersionAgainstDenosLockfile(t *testing.T) {
	registry, packages := packagetest.Start(t).Use(), t.TempDir()
	publish(registry, "leaf", "1.0.0", "")
	publish(registry, "leaf", "1.1.0", "")
	for config, version := range map[string]string{"package.json": "1.0.0", "deno.json": "1.1.0"} {
		dir := t.TempDir()
		reeftest.Write(t, dir, map[string]string{"mod.ts": entryImporting([]string{"npm:leaf@1"}), config: "{}"})
		writeLock(t, dir, packages)
		reeftest.Write(t, dir, map[string]string{
			"node_modules/leaf/package.json": `{"name": "leaf", "version": "1.0.0"}`, "node_modules/leaf/index.js": `module.exports = "leaf@1.0.0";`,
		})
		program := loadPinned(t, dir, packages)
		want := denoImports[[]string](t, registry, dir, "mod.ts")[0]
		if len(want.Value) != 1 || !strings.Contains(want.Value[0], version) {
			t.Fatalf("with %s, Deno gives %+v", config, want)
		}
		expectBundle(t, registry, program, want.Value)
	}
}

func writeLock(t *testing.T, dir, packages string) {
	t.Helper()
	lock, err := analyzer.New(analyzer.Options{Store: packages, Fetch: true}).Lock(t.Context(), dir)
	reeftest.Must(t, err)
	reeftest.Write(t, dir, map[string]string{lockfile.DenoFile: string(lock)})
}

func loadPinned(t *testing.T, dir, packages string) *modules.Program {
	t.Helper()
	session := fetch.Session{Store: store.Store(packages), Fetch: true}
	return load(t, dir, func(wanted *lockfile.Package) (*store.Archive, error) {
		if archive, err := session.Open(wanted); !session.Lacks() {
			return archive, err
		}
		reeftest.Must(t, session.FetchLacking(t.Context()))
		return session.Open(wanted)
	})
}

// expectPackageCode checks that each file but mod.ts belongs to the package that it names, and that so many are in use.
func expectPackageCode(t *testing.T, program *modules.Program, count int) {
	t.Helper()
	used := map[string]bool{}
	for _, module := range program.All() {
		if module.Package != nil && strings.Contains(module.Text, `"`+module.Package.String()+"/") {
			used[module.Package.String()] = true
		} else if module != program.Entry() {
			t.Errorf("%s is taken to be of the package %v", module.Name, module.Package)
		}
	}
	if len(used) != count || len(program.Notes) > 0 {
		t.Errorf("the packages are %v, and the notes %v", used, program.Notes)
	}
}

func expectBundle(t *testing.T, registry *packagetest.Registry, program *modules.Program, want []string) {
	t.Helper()
	dir := t.TempDir()
	bundleToRun(t, program, dir, "bundle.mjs")
	if got := denoImports[[]string](t, registry, dir, "bundle.mjs")[0]; !slices.Equal(got.Value, want) {
		t.Errorf("the bundle gives %s\n%s\nand Deno\n%s", got.Error, strings.Join(got.Value, "\n"), strings.Join(want, "\n"))
	}
}

func TestAByteOrderMarkOrCRLFChangesNothing(t *testing.T) {
	registry, packages := packagetest.Start(t).Use(), t.TempDir()
	publish(registry, "leaf", "1.0.0", "")
	publish(registry, "other", "1.0.0", "")
	for _, lock := range []string{"package-lock.json", lockfile.DenoFile} {
		dir := t.TempDir()
		reeftest.Write(t, dir, map[string]string{
			"mod.ts":       entryImporting([]string{"mapped", "alias", "#own"}),
			"deno.json":    "// A comment ends with its line.\n{\n\"imports\": {\"mapped\": \"npm:leaf@1\"}\n}\n",
			"package.json": "{\n\"dependencies\": {\"leaf\": \"1\", \"alias\": \"npm:other@1\"},\n\"imports\": {\"#own\": \"leaf/script\"}\n}\n",
		})
		if lock == lockfile.DenoFile {
			writeLock(t, dir, packages)
		} else {
			run(t, registry, dir, "npm", "install", "--package-lock-only")
		}
		files := reeftest.Files(t, dir)
		for name, save := range map[string]func(string) string{
			"plain": func(text string) string { return text },
			"BOM":   func(text string) string { return "\uFEFF" + text },
			"CRLF":  func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(lock+" "+name, func(t *testing.T) {
				for file, text := range files {
					reeftest.Write(t, dir, map[string]string{file: save(text)})
				}
				program := loadPinned(t, dir, packages)
				expectPackageCode(t, program, 2)
				expectBundle(t, registry, program,
					[]string{"mapped: leaf@1.0.0/import.mjs", "alias: other@1.0.0/import.mjs", "#own: leaf@1.0.0/require.js"})
			})
		}
	}
}
