package fix

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/scan/text/secret"
)

// decoder is the forgiving-base64 decoding of the Infra standard, with Deno's error. Uint8Array.fromBase64 would be shorter,
// but throws another error, and is missing from the versions of Node that run vitest. The arguments are the function's name,
// the annotation of a string, and what stands before a global.
const decoder = `/** Decodes base64 to a string that has one character for each byte. */
function %s(encoded%s)%[2]s {
  const padded = ` + "`${encoded}`" + `.replace(/[\t\n\f\r ]/g, "");
  const digits = padded.length %% 4 === 0 ? padded.replace(/==?$/, "") : padded;
  if (digits.length %% 4 === 1 || /[^A-Za-z0-9+/]/.test(digits)) {
    throw new %[3]sDOMException("Failed to decode base64", "InvalidCharacterError");
  }
  return %[3]sBuffer.from(digits, "base64").toString("latin1");
}
`

var (
	globalAtob    = plaintext.Pattern(`^(?:(globalThis|self|window)\s*\??\.\s*)?atob$`)
	constantCall  = plaintext.Pattern(`^[\w.]*atob\(\s*["'\x60]([A-Za-z0-9+/=]*)["'\x60]\s*\)$`)
	atobSpecifier = plaintext.Pattern(`^atob(?:\s+as\s+[\w$]+)?\s*(?:,\s*)?`)
	statementEnd  = plaintext.Pattern(`^;?(?:\r\n|\r|\n)?`)
)

// Atob does without the atob that a site names.
func (e *Editor) Atob(at modules.Site) []plugin.Fix {
	if !e.mayEdit(at.Module) || at.Node == 0 {
		return nil
	}
	tree := at.Module.Tree
	name, declaration := decoderFor(at.Module)
	description := "Decode with `" + name + "`, a function that is added to this file and gives the same results."
	if parent := tree.Parent(at.Node); tree.Kind(parent) == syntax.Specifier {
		if splices := replaceImport(sibling(at, parent), name); splices != nil {
			return newFix(at.Module, description, true, append(splices, declaration...)...)
		}
		return nil
	}
	text, _, _ := written(at)
	match, root := globalAtob().FindStringSubmatch(text), at.Node
	if tree.Kind(root) == syntax.Member {
		root = tree.Object(root)
	}
	use, ok := replaceUse(at, name)
	if _, isOwn := at.Module.Scopes.Lookup(root); match == nil || isOwn || !ok {
		return nil
	}
	isSafe := match[1] != "window" // Deno has no window, so that code throws
	if constant, ok := decodeConstant(at); ok {
		return newFix(at.Module, "Write the constant as plain text.", isSafe, constant)
	}
	return newFix(at.Module, description, isSafe, append([]splice{use}, declaration...)...)
}

// decoderFor returns a free name and the splice that declares it, or the name that an earlier fix has declared.
func decoderFor(module *modules.Module) (name string, declaration []splice) {
	annotation, text := "", module.Text
	if strings.Contains(source.Extension(module.Name), "ts") {
		annotation = ": string"
	}
	code := func(global string) string { return fmt.Sprintf(decoder, name, annotation, global) }
	isDeclared := func(global string) bool {
		return strings.Contains(text, strings.ReplaceAll(code(global), "\n", lineBreak(text)))
	}
	name = "decodeBase64"
	for number := 2; strings.Contains(module.Tree.Code, name) || strings.Contains(text, name); number++ {
		if isDeclared("") || isDeclared("globalThis.") {
			return name, nil
		}
		name = fmt.Sprint("decodeBase64_", number)
	}
	gap, global := "\n", ""
	if !strings.HasSuffix(text, lineBreak(text)) {
		gap = "\n\n"
	}
	if strings.Contains(text, "Buffer") || strings.Contains(text, "DOMException") { // the file may have its own
		global = "globalThis."
	}
	return name, []splice{{len(text), len(text), gap + code(global)}}
}

// replaceUse fails for a site that is assigned, deleted or exported by its name.
func replaceUse(at modules.Site, name string) (splice, bool) {
	tree := at.Module.Tree
	text, start, end := written(at)
	if tree.Kind(at.Node) == syntax.Shorthand {
		name = text + ": " + name
	}
	parent := tree.Parent(at.Node)
	if tree.Kind(parent) == syntax.Pair {
		parent = tree.Parent(parent)
	}
	isRead := true
	switch tree.Kind(parent) {
	case syntax.Assign, syntax.AssignOperation, syntax.ForIn, syntax.Defaulted:
		isRead = tree.Target(parent) != at.Node
	case syntax.Update, syntax.ArrayPattern, syntax.ObjectPattern, syntax.Rest, syntax.Specifier:
		isRead = false
	case syntax.Unary:
		isRead = tree.Op(parent) != syntax.Delete
	}
	return splice{start, end, name}, isRead
}

// replaceImport takes atob out of an import of node:buffer, and renames its uses.
func replaceImport(specifier modules.Site, name string) (splices []splice) {
	tree, text := specifier.Module.Tree, specifier.Module.Text
	statement, alias := tree.Parent(specifier.Node), tree.Alias(specifier.Node)
	_, start, _ := written(sibling(specifier, tree.Key(specifier.Node)))
	// Another statement that brings atob, such as a re-export, has importers that this file does not show.
	if tree.Kind(statement) != syntax.Import || !atobSpecifier().MatchString(text[start:]) {
		return nil
	}
	removal := splice{start: start, end: start + len(atobSpecifier().FindString(text[start:]))}
	if strings.HasSuffix(strings.TrimSpace(text[:removal.start]), "{") && text[removal.end] == '}' && tree.Count(statement) == 2 {
		_, removal.start, _ = written(sibling(specifier, statement))
		_, _, removal.end = written(sibling(specifier, tree.Last(statement)))
		removal.end += len(statementEnd().FindString(text[removal.end:]))
	}
	for n := syntax.ID(1); tree.Contains(0, n); n++ {
		if binding, _ := specifier.Module.Scopes.Lookup(n); binding.Declaration != alias || n == alias {
			continue
		}
		use, ok := replaceUse(sibling(specifier, n), name)
		if !ok || text[use.start:use.end] != tree.Text(n) {
			return nil
		}
		splices = append(splices, use)
	}
	return append(splices, removal)
}

// decodeConstant spells out a call with a constant that is plain text. The next scan can then read that text, where a decoder
// would only hide it at a lower weight.
func decodeConstant(callee modules.Site) (splice, bool) {
	text, start, end := written(sibling(callee, callee.Module.Tree.Parent(callee.Node)))
	match := constantCall().FindStringSubmatch(text)
	if match == nil {
		return splice{}, false
	}
	encoding := base64.StdEncoding
	if !strings.Contains(match[1], "=") {
		encoding = base64.RawStdEncoding
	}
	decoded, err := encoding.DecodeString(match[1])
	isBinary := strings.ContainsFunc(string(decoded), func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\t' })
	return splice{start, end, strconv.Quote(string(decoded))}, err == nil && !isBinary && secret.Find(string(decoded)) == nil
}
