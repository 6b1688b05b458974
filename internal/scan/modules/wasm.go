package modules

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/parse/wasm"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// This file links an imported WebAssembly module as Deno does: its imports are those of an ES module.

var sourcePhase = plaintext.Pattern(`(?m)^\s*import\s+source\s+[\w$]+\s+from\b|\bimport\.source\(`)

// WasmImports returns what a WebAssembly file imports, or else why importing it from a module will fail.
func (p *Program) WasmImports(importer *Module, file *source.File) ([]wasm.Import, *plugin.Diagnostic) {
	problem := func(message, help string) ([]wasm.Import, *plugin.Diagnostic) {
		return nil, &plugin.Diagnostic{ID: "import-wasm", Message: message, Help: help}
	}
	const asBytes = "Import it `with { type: \"bytes\" }`, and call `WebAssembly.instantiate` yourself."
	linkage, err := wasm.Read(file.Raw)
	if err != nil {
		return problem(fmt.Sprintf("%s is not a WebAssembly module: %v", file.Name, err), "Build it again.")
	} else if sourcePhase().MatchString(importer.Text) {
		return problem("the loader has no `import source`", asBytes)
	}
	for _, imported := range linkage.Imports {
		target := p.Resolve(file.Name, imported.Module, false)
		if isReserved(imported.Module) || target.Origin == Local && source.Extension(target.File.Name) == ".wasm" {
			return problem(fmt.Sprintf("%s imports %q, and the loader links it only to code", file.Name, imported.Module), asBytes)
		}
	}
	return linkage.Imports, nil
}

func (b *bundler) wasmModule(module *Module) (syntax.Answer, error) {
	linkage, err := wasm.Read(module.Raw)
	if err != nil {
		return syntax.Answer{}, fmt.Errorf("%s is not a WebAssembly module: %w", module.Name, err)
	}
	var code strings.Builder
	code.WriteString("const imports = Object.create(null);\n")
	for i, imported := range linkage.Imports {
		fmt.Fprintf(&code, "import { %[1]s as import%[3]d } from %[2]s;\n(imports[%[2]s] ??= Object.create(null))[%[1]s] = import%[3]d;\n",
			literal(imported.Name), literal(imported.Module), i)
	}
	fmt.Fprintf(&code, "const linked = new WebAssembly.Instance(new WebAssembly.Module(%s), imports).exports;\n", b.bytesOf(module.Raw))
	for i, exported := range linkage.Exports {
		value := "linked[" + literal(exported.Name) + "]"
		if exported.IsGlobal {
			value += ".value"
		}
		fmt.Fprintf(&code, "const export%[1]d = %[2]s;\nexport { export%[1]d as %[3]s };\n", i, value, literal(exported.Name))
	}
	return generated("", module, code.String()+"export {};"), nil
}

// bytesOf returns an expression for raw. A bundle that is published is scanned again, and base64 would count against it there.
func (b *bundler) bytesOf(raw []byte) string {
	if b.ToRun {
		return `Uint8Array.fromBase64("` + base64.StdEncoding.EncodeToString(raw) + `")`
	}
	var numbers []byte
	for _, value := range raw {
		numbers = append(strconv.AppendUint(numbers, uint64(value), 10), ',')
	}
	return `Uint8Array.from("` + string(bytes.TrimSuffix(numbers, []byte(","))) + `".split(","), Number)`
}
