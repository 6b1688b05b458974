package syntax

import (
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	treesitter "github.com/tree-sitter/go-tree-sitter"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// esbuild and Deno both elide a TypeScript import whose names are not used as values, but Deno keeps more: `import {}`, and an import
// that is named in code which is itself erased, as in `declare const a = name`. Deno then runs a file that esbuild never saw.

// erasedByBoth are the constructs in which Deno takes no name for a use.
var erasedByBoth = []string{
	"import_statement", "type_query", "nested_type_identifier", "type_annotation", "interface_declaration", "type_alias_declaration",
}

// denoMayKeepImport reports whether Deno may run an import that the tree, which was compiled from r.text, has lost.
func (r reading) denoMayKeepImport(tree *Tree) bool {
	if r.options.Loader != api.LoaderTS && r.options.Loader != api.LoaderTSX {
		return false
	}
	statements, kept := tree.imports()
	switch {
	case strings.Contains(r.text, "@jsx"): // Deno keeps the factory that a pragma names, even if there is no JSX
		return true
	case countImports(r.text) <= statements:
		return false
	case len(r.text) > LargeFile, r.options.Loader == api.LoaderTSX && strings.Contains(r.text, "React") && !kept["React"]:
		return true
	}
	parser := treesitter.NewParser()
	defer parser.Close()
	_ = parser.SetLanguage(treesitter.NewLanguage(typeScriptGrammar().language)) // it is linked in, so its version fits
	written := parser.Parse([]byte(r.text), nil)
	defer written.Close()
	root := written.RootNode()
	if root.HasError() || isUsed(root, r.text, `\u`) {
		return true
	}
	for _, statement := range namedChildren(root) {
		if statement.Kind() != "import_statement" || statement.Child(1).Kind() == "type" || statement.NamedChild(0).Kind() == "string" {
			continue
		}
		names := boundNames(&statement, r.text)
		isKept := slices.ContainsFunc(names, func(name string) bool { return kept[name] })
		if len(names) == 0 || !isKept && slices.ContainsFunc(names, func(name string) bool { return isUsed(root, r.text, name) }) {
			return true
		}
	}
	return false
}

// imports counts the import statements, and returns the names that they bind.
func (t *Tree) imports() (statements int, names map[string]bool) {
	names = map[string]bool{}
	for statement := range t.Children(0) {
		if t.Kind(statement) != Import {
			continue
		}
		statements++
		for part := range t.Children(statement) {
			if kind := t.Kind(part); kind == Identifier {
				names[t.Text(part)] = true
			} else if kind == Namespace || kind == Specifier {
				names[t.Text(t.Last(part))] = true
			}
		}
	}
	return statements, names
}

// countImports is at least the number of import statements that are not `import type`.
func countImports(text string) (count int) {
	for _, rest := range strings.Split(text, "import")[1:] {
		isOther := rest == "" || plaintext.IsWord(rest[0]) || rest[0] == '.' || rest[0] == '(' ||
			strings.HasPrefix(rest, " type {") || strings.HasPrefix(rest, " type *")
		if !isOther {
			count++
		}
	}
	return count
}

func namedChildren(node *treesitter.Node) []treesitter.Node {
	cursor := node.Walk()
	defer cursor.Close()
	return node.NamedChildren(cursor)
}

func boundNames(node *treesitter.Node, text string) (names []string) {
	if alias := node.ChildByFieldName("alias"); alias != nil {
		node = alias
	}
	if node.Kind() == "identifier" {
		return []string{text[node.StartByte():node.EndByte()]}
	} else if node.Kind() == "import_attribute" {
		return nil
	}
	for _, child := range namedChildren(node) {
		names = append(names, boundNames(&child, text)...)
	}
	return names
}

// isUsed reports whether a name stands anywhere outside a type. The name `\u` stands for any that is spelled with an escape.
func isUsed(root *treesitter.Node, text, name string) bool {
	for end := 0; strings.Contains(text[end:], name); {
		end += strings.Index(text[end:], name) + len(name)
		node := root.NamedDescendantForByteRange(uint(end-len(name)), uint(end))
		isName := node.Kind() == "identifier" || node.Kind() == "shorthand_property_identifier"
		switch {
		case !isName:
		case name == `\u`:
			return true
		case int(node.EndByte()-node.StartByte()) == len(name) && !isErased(node):
			return true
		}
	}
	return false
}

func isErased(node *treesitter.Node) bool {
	for ; node != nil; node = node.Parent() {
		isExport := node.Kind() == "export_statement" || node.Kind() == "export_specifier"
		if slices.Contains(erasedByBoth, node.Kind()) || isExport && hasTypeKeyword(node) {
			return true
		}
	}
	return false
}

func hasTypeKeyword(export *treesitter.Node) bool {
	return export.Child(0).Kind() == "type" || export.ChildCount() > 1 && export.Child(1).Kind() == "type"
}
