package modules

import (
	_ "embed" // for commonjs.ts
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// runtimeName is what generated code imports commonjs.ts as. A plugin's own import of it leads nowhere.
const runtimeName = "triggerfish:commonjs"

// importsName is what generated code imports a file's table for import() as.
const importsName = runtimeName + "/imports"

// entryName is what generated code imports mod.ts as.
const entryName = runtimeName + "/entry"

// isReserved is true of a name that generated code must not ask for on a plugin's behalf.
func isReserved(specifier string) bool { return strings.HasPrefix(specifier, runtimeName) }

//go:embed commonjs.ts
var runtimeCode string

func literal(text string) string {
	encoded, _ := json.Marshal(text) // strings always encode
	return string(encoded)
}

// requires returns the names that the scan followed for a file's calls of require, sorted.
func (p *Program) requires(module *Module, origins ...Origin) (names []string) {
	for asked, target := range p.answers[module.Name] {
		if asked.require && slices.Contains(origins, target.Origin) && !isReserved(asked.specifier) {
			names = append(names, asked.specifier)
		}
	}
	slices.Sort(names)
	return names
}

// requireOf returns an expression for a file's require, in which the bundler can see each name.
func (p *Program) requireOf(module *Module) string {
	var known strings.Builder
	for _, name := range p.requires(module, Local, Builtin) {
		resolved := name
		if file := p.answers[module.Name][importOf{name, true}].File; file != nil {
			resolved = "/" + file.Name
		}
		fmt.Fprintf(&known, "[%[1]s]: [%[2]s, () => require(%[1]s)], ", literal(name), literal(resolved))
	}
	return fmt.Sprintf("require(%q).requireFrom(%s, {%s}, %t)", runtimeName, literal(module.Name), &known, module.Package != nil)
}

// asScript has a CommonJS file compiled by itself when it is first required, unless the bundler had better have it.
func (p *Program) asScript(module *Module) (answer syntax.Answer, ok bool) {
	text, imports := module.Text, ""
	if module.script.imports {
		if !module.script.sloppy || module.script.attributes {
			return answer, false
		}
		text, ok = renamed(module, allImports)
		if !ok {
			return answer, false
		}
		imports = fmt.Sprintf(", require(%q).default", importsName)
	}
	const run = "require(%q).run(module, %s, %s, %s%s);"
	return generated("", module, fmt.Sprintf(run, runtimeName, literal(module.Name), literal(text), p.requireOf(module), imports)), true
}

// allImports picks every import(), which in compiled code could reach no part of the bundle.
func allImports(tree *syntax.Tree) (keywords []syntax.ID) {
	for n := syntax.ID(1); tree.Contains(0, n); n++ {
		if tree.Kind(n) == syntax.ImportKeyword {
			keywords = append(keywords, n)
		}
	}
	return keywords
}

// importsOf is a module that has a function for each name that the scan followed for a file's calls of import().
func (p *Program) importsOf(module *Module) syntax.Answer {
	var entries []string
	for asked, target := range p.answers[module.Name] {
		if !asked.require && slices.Contains([]Origin{Local, Builtin, Remote, Inline}, target.Origin) && !isReserved(asked.specifier) {
			entries = append(entries, fmt.Sprintf("[%[1]s]: () => import(%[1]s)", literal(asked.specifier)))
		}
	}
	slices.Sort(entries)
	answer := generated("imports of ", module, "export default {"+strings.Join(entries, ", ")+"};")
	answer.ImportsCommonJS = true
	return answer
}

// moduleBuiltin is node:module for an ES module that requires files: there are none in the sandbox.
func (p *Program) moduleBuiltin(module *Module) syntax.Answer {
	return generated("createRequire of ", module, fmt.Sprintf(`import real from "module"; export * from "module";
export const createRequire = () => %s;
export default Object.create(real, { createRequire: { value: createRequire } });`, p.requireOf(module)))
}

// generatedFrom marks the importer of code that was generated for a file. No file's name starts so.
const generatedFrom = "/"

func generated(role string, module *Module, code string) syntax.Answer {
	return syntax.Answer{Name: runtimeName + "/" + role + module.Name, From: generatedFrom + module.Name, Content: code, Generated: true}
}

// absent stands for a module that may never be needed, and fails as a missing module does.
func absent(request syntax.Request) syntax.Answer {
	message := literal(fmt.Sprintf("Cannot find module '%s'", request.Specifier))
	return syntax.Answer{
		Name: fmt.Sprintf("%q, which %s does not have", request.Specifier, request.From), Generated: true,
		Content: fmt.Sprintf(`module.exports = undefined; throw Object.assign(new Error(%s), { code: "MODULE_NOT_FOUND" });`, message),
	}
}

// needsLoader reports whether a file works only as the loader runs it, and not when it is inlined in an ES module.
func (p *Program) needsLoader(module *Module) bool {
	isComputed := func(name string) bool { return !module.script.literalRequires[name] }
	return module.script.sloppy || slices.ContainsFunc(p.requires(module, Local), isComputed)
}
