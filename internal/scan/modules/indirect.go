package modules

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/parse/scope"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// This file has a bundle load what the scan followed and esbuild cannot: a name that is not written in the call that imports it.

// These stand for import() and require(). Each is as long as what it replaces, so positions hold.
const importVariable, requireVariable = "$mport", "$equire"

// indirectImport is a constant name that reaches import() through a variable or a call.
type indirectImport struct{ specifier, typeAttribute string }

// NoteIndirect tells the bundle of such a name.
func (p *Program) NoteIndirect(from *Module, specifier, typeAttribute string) {
	if from.indirect == nil {
		from.indirect = map[indirectImport]bool{}
	}
	from.indirect[indirectImport{specifier, typeAttribute}] = true
}

// computedCalls returns the callees of the calls of import() and require() whose first argument is no string.
func computedCalls(tree *syntax.Tree, scopes *scope.Table) (callees []syntax.ID) {
	for n := syntax.ID(1); tree.Contains(0, n); n++ {
		if tree.Kind(n) != syntax.Call {
			continue
		}
		callee := tree.Callee(n)
		if tree.Kind(callee) == syntax.ImportKeyword || tree.Text(callee) == "require" || tree.Text(callee) == "module.require" {
			_, isDeclared := scopes.Lookup(callee)
			if first := tree.Operand(tree.Arguments(n)); first != 0 && tree.Kind(first) != syntax.String && !isDeclared {
				callees = append(callees, callee)
			}
		}
	}
	return callees
}

// hasPattern reports whether esbuild may take a name for a pattern, as it does `./${name}.js`. It would search the real disk for that.
func hasPattern(tree *syntax.Tree, scopes *scope.Table) bool {
	return slices.ContainsFunc(computedCalls(tree, scopes), func(callee syntax.ID) bool {
		return strings.Contains(tree.Text(tree.Arguments(callee-1)), "./") // a call's callee follows it in the tree
	})
}

// renamed parses the file again, as its tree is gone, and few files need this. picks returns the keywords to rename.
func renamed(module *Module, picks func(*syntax.Tree) []syntax.ID) (string, bool) {
	tree, err := syntax.Parse(module.Name, module.Text)
	if err != nil || strings.Contains(tree.Code, importVariable) || strings.Contains(tree.Code, requireVariable) {
		return "", false
	}
	text, locator := []byte(module.Text), syntax.NewLocator(tree, module.Text)
	for _, n := range picks(tree) {
		start, end := locator.Span(n)
		if written := string(text[start:end]); written != "import" && written != "require" {
			return "", false
		}
		text[start] = '$'
	}
	return string(text), true
}

// textOf returns a file as the bundler is given it. What is added comes last, so positions hold.
func (b *bundler) textOf(module *Module) (string, error) {
	text := module.Text
	if module.script.patterns || len(module.indirect) > 0 {
		if routed, ok := renamed(module, func(tree *syntax.Tree) []syntax.ID { return computedCalls(tree, scope.Resolve(tree)) }); ok {
			text = routed + "\n;" + b.routes(module, routed)
		} else if module.script.patterns {
			return "", fmt.Errorf("%s loads a name that it puts together in the call; keep the name in a variable first", module.Name)
		}
	}
	if b.ToRun && !module.script.commonJS && path.Ext(module.Name) != ".json" && strings.Contains(text, "import.meta") {
		text += fmt.Sprintf("\n;import %s from %q;", b.metaVariable, ownMetaName)
	}
	return text, nil
}

// routes declares the functions that a file's calls were renamed to.
func (b *bundler) routes(module *Module, text string) (code string) {
	if strings.Contains(text, requireVariable) {
		code = "function " + requireVariable + "(name) { return require(name); }\n"
	}
	if !strings.Contains(text, importVariable) {
		return code
	}
	var cases strings.Builder
	for _, asked := range slices.SortedFunc(maps.Keys(module.indirect), func(a, b indirectImport) int {
		return cmp.Or(strings.Compare(a.specifier, b.specifier), strings.Compare(a.typeAttribute, b.typeAttribute))
	}) {
		if origin := b.answers[module.Name][importOf{asked.specifier, false}].Origin; origin == Local || origin == Builtin {
			cases.WriteString(caseOf(module, asked))
		}
	}
	// In a bundle that is scanned again, the names of the cases would seem to reach the other import too.
	otherwise := "import(name, options)"
	if cases.Len() > 0 && !b.ToRun {
		otherwise = `Promise.reject(new TypeError("Module not found: " + name))`
	}
	return code + fmt.Sprintf("function %s(name, options) { switch (String(name)) {\n%s} return %s; }", importVariable, &cases, otherwise)
}

func caseOf(module *Module, asked indirectImport) string {
	label, options := literal(asked.specifier), ""
	if inside, isURL := strings.CutPrefix(asked.specifier, RootURL); isURL {
		// Where the plugin lies is known only when it runs. Both paths are taken from a folder that is deep enough for any "..".
		deep := strings.Repeat("/_", strings.Count(module.Name+inside, "../"))
		relative, _ := filepath.Rel(path.Join("/", deep, path.Dir(module.Name)), path.Join("/", deep, inside))
		label = "new URL(" + literal("./"+filepath.ToSlash(relative)) + ", import.meta.url).href"
	}
	if asked.typeAttribute != "" {
		options = ", { with: { type: " + literal(asked.typeAttribute) + " } }"
	}
	return fmt.Sprintf("case %s: return import(%s%s);\n", label, literal(asked.specifier), options)
}
