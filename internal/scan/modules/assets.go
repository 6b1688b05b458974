package modules

import (
	_ "embed" // for assets.ts
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// An asset is a .wasm file that a package reads as it runs. A plugin runs as one bundle and may have no files, so its assets go with it.

const assetsName = runtimeName + "/assets"

//go:embed assets.ts
var assetsCode string

var quotedWasm = plaintext.Pattern("[\"'`]([\\w./@-]*\\w\\.wasm)[\"'`]")

// ReadAssets reads those that the packages' files name. Call it once all of those have been read.
func (p *Program) ReadAssets() {
	for _, module := range p.All() {
		if module.Package == nil || !module.parsed || !strings.Contains(module.Text, ".wasm") {
			continue
		}
		for _, match := range quotedWasm().FindAllStringSubmatch(module.Text, -1) {
			p.readAsset(module, match[1])
		}
	}
}

// readAsset looks beside the file that names it, and else anywhere in the package.
func (p *Program) readAsset(by *Module, written string) {
	var candidates []string
	for root := range roots(by.Name) {
		for _, name := range by.Package.archive.Named(path.Base(written)) {
			candidates = append(candidates, path.Join(root, name))
		}
		break
	}
	if beside := path.Join(path.Dir(by.Name), written); slices.Contains(candidates, beside) {
		candidates = []string{beside}
	}
	for _, name := range candidates {
		if p.byName[name] != nil || p.assets[name] != nil {
			continue // it is imported
		}
		file, err := p.read(name)
		if err == nil && p.packageOf(file) == by.Package {
			p.assets[name], by.Package.HasAssets = file, true
			continue
		}
		cause := "it is not as the package's archive has it"
		if err != nil {
			cause = source.AsFault(name, err).Reason
		}
		p.note(source.Entry, "package-asset", fmt.Sprintf("%s will not find %s: %s", by.Package, name, cause),
			"Install the package again, or use one that needs no such file.")
	}
}

// withAssets is an entry that serves the assets before any of the plugin's code runs.
func (b *bundler) withAssets() syntax.Answer {
	code := fmt.Sprintf("import %q;\nexport * from %q;", assetsName, entryName)
	return generated("entry with assets ", b.byName[source.Entry], code)
}

func (b *bundler) assetsModule() syntax.Answer {
	var table strings.Builder
	for _, name := range slices.Sorted(maps.Keys(b.assets)) {
		fmt.Fprintf(&table, "%s: () => %s,\n", literal(name), b.bytesOf(b.assets[name].Raw))
	}
	return syntax.Answer{Name: generatedFrom + assetsName + ".ts", Content: assetsCode + "\nserve({" + table.String() + "});"}
}

// fileSystemOf is node:fs or node:fs/promises for a package with assets. Deno's named exports do not follow the default export.
func fileSystemOf(module *Module, name string) syntax.Answer {
	names := map[string]string{"node:fs": "readFile, readFileSync, existsSync", "node:fs/promises": "readFile"}[name]
	return generated(name+" of ", module,
		fmt.Sprintf("import real from %[1]q; export * from %[1]q; export default real; export const { %[2]s } = real;", name, names))
}
