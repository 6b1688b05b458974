package modules

import (
	_ "embed" // for commonjs.js
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/syntax"
)

// runtimeName is what generated code imports commonjs.js as. A plugin's own import of it leads nowhere.
const runtimeName = "triggerfish:commonjs"

//go:embed commonjs.js
var runtimeCode string

func literal(text string) string {
	encoded, _ := json.Marshal(text) // strings always encode
	return string(encoded)
}

// requires returns the names that the scan followed for a file's calls of require, sorted.
func (p *Program) requires(module *Module, origins ...Origin) (names []string) {
	for asked, target := range p.answers[module.Name] {
		if asked.require && slices.Contains(origins, target.Origin) {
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
		fmt.Fprintf(&known, "[%[1]s]: () => require(%[1]s), ", literal(name))
	}
	return fmt.Sprintf("require(%q).requireFrom(%s, {%s}, %t)", runtimeName, literal(module.Name), &known, module.Package != nil)
}

// asScript has a CommonJS file compiled by itself when it is first required.
func (p *Program) asScript(module *Module) syntax.Answer {
	code := fmt.Sprintf("require(%q).run(module, %s, %s, %s);", runtimeName, literal(module.Name), literal(module.Text), p.requireOf(module))
	return syntax.Answer{Name: runtimeName + "/" + module.Name, From: generatedFrom + module.Name, Content: code, Generated: true}
}

// moduleBuiltin is node:module for an ES module that requires files: there are none in the sandbox.
func (p *Program) moduleBuiltin(module *Module) syntax.Answer {
	code := fmt.Sprintf(`import real from "module"; export * from "module";
export const createRequire = () => %s;
export default Object.create(real, { createRequire: { value: createRequire } });`, p.requireOf(module))
	return syntax.Answer{Name: runtimeName + "/createRequire of " + module.Name, From: generatedFrom + module.Name, Content: code, Generated: true}
}

// generatedFrom marks the importer of code that was generated for a file. No file's name starts so.
const generatedFrom = "/"

// absent stands for a module that may never be needed, and fails as a missing one does.
func absent(request syntax.Request) syntax.Answer {
	message := literal(fmt.Sprintf("Cannot find module '%s'", request.Specifier))
	return syntax.Answer{
		Name: fmt.Sprintf("%q, which %s does not have", request.Specifier, request.From), Generated: true,
		Content: fmt.Sprintf(`module.exports = undefined; throw Object.assign(new Error(%s), { code: "MODULE_NOT_FOUND" });`, message),
	}
}

// needsLoader reports whether a file works only as the loader runs it, and not when it is inlined in an ES module.
func (p *Program) needsLoader(module *Module) bool {
	return module.script.sloppy || slices.ContainsFunc(p.requires(module, Local), func(name string) bool { return !module.script.literalRequires[name] })
}
