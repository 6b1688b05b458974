package fix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// literal is an object or an array, as its author wrote it.
type literal struct {
	modules.Site
	start, end int
}

func (e *Editor) literalAt(at modules.Site, kind syntax.Kind) (literal, bool) {
	if !e.mayEdit(at.Module) || at.Module.Tree == nil || at.Module.Tree.Kind(at.Node) != kind {
		return literal{}, false
	}
	text, start, end := written(at)
	compiled := at.Module.Tree.Text(at.Node)
	return literal{at, start, end}, text != "" && text[0] == compiled[0] && text[len(text)-1] == compiled[len(compiled)-1]
}

func (l literal) isJSON() bool { return source.Extension(l.Module.Name) == ".json" }

// field returns the child that gives an object a name, or 0.
func (l literal) field(name string) syntax.ID {
	tree := l.Module.Tree
	for child := range tree.Children(l.Node) {
		if tree.Kind(child) == syntax.Shorthand && tree.Name(child) == name ||
			tree.Kind(child) == syntax.Pair && tree.Name(tree.Key(child)) == name {
			return child
		}
	}
	return 0
}

// accepts reports whether a literal still parses after a splice.
func (e *Editor) accepts(l literal, s splice) bool {
	text := l.Module.Text[l.start:s.start] + s.text + l.Module.Text[s.end:l.end]
	if !l.isJSON() {
		text = "(" + text + ")"
	}
	return e.try(l.Module, text) != nil
}

// append puts an element last, with a comma wherever the literal turns out to need one. Where a comment is in the way, or if
// first is set, the element goes first.
func (e *Editor) append(l literal, element string, first bool) splice {
	text, tree := l.Module.Text, l.Module.Tree
	if strings.TrimSpace(text[l.start+1:l.end-1]) == "" {
		return splice{l.start + 1, l.end - 1, element}
	}
	gap, last := " ", len(strings.TrimRight(text[:l.end-1], " \t\r\n"))
	if closing, startsLine := indentAt(text, l.end-1); startsLine {
		_, start, _ := written(sibling(l.Site, tree.Last(l.Node)))
		indent, _ := indentAt(text, max(start, l.start))
		if len(indent) <= len(closing) {
			indent = closing + "  "
		}
		gap = "\n" + indent
	}
	for _, added := range []string{gap + element + ",", "," + gap + element} {
		if !first && e.accepts(l, splice{last, last, added}) {
			return splice{last, last, added}
		}
	}
	return splice{l.start + 1, l.start + 1, gap + element + ","}
}

// AddField adds a field to an object literal. value is its code, in the syntax of JSON.
func (e *Editor) AddField(object modules.Site, name, value, description string, safe bool) []plugin.Fix {
	l, ok := e.literalAt(object, syntax.Object)
	if !ok || l.field(name) != 0 {
		return nil
	} else if l.isJSON() {
		name = strconv.Quote(name)
	}
	// The literal may make other objects too, to which a spread does give that field.
	hasSpread := object.Module.Tree.Find(object.Node, syntax.Spread) != 0
	return newFix(object.Module, description, safe, e.append(l, name+": "+value, hasSpread))
}

// AddItem offers to add an item to an array literal.
func (e *Editor) AddItem(array modules.Site, item, description string) []plugin.Fix {
	l, ok := e.literalAt(array, syntax.Array)
	if !ok {
		return nil
	}
	return newFix(array.Module, description, false, e.append(l, item, false))
}

// ReplaceField puts a field whose value is an object, with these lines in it, in the place of another field.
// The fix is safe only if it loses nothing: not a comment, and not a field that other code reads.
func (e *Editor) ReplaceField(object modules.Site, old, name string, lines []string, description string) []plugin.Fix {
	l, ok := e.literalAt(object, syntax.Object)
	if !ok || l.field(old) == 0 || isInFunction(object) { // each call of a function may need other lines
		return nil
	}
	tree, text, field := object.Module.Tree, object.Module.Text, l.field(old)
	_, start, end := written(sibling(object, field))
	if tree.Kind(field) == syntax.Pair {
		_, _, end = written(sibling(object, tree.Value(field)))
	}
	indent, _ := indentAt(text, start)
	step, code := "  ", name+": {"
	if strings.HasPrefix(indent, "\t") {
		step = "\t"
	}
	for _, line := range lines {
		code += "\n" + indent + step + line
	}
	if len(lines) > 0 {
		code += "\n" + indent
	}
	replacement := splice{start, end, code + "}"}
	if !e.accepts(l, replacement) {
		return nil
	}
	hasComment := slices.ContainsFunc([]string{"//", "/*"}, func(mark string) bool {
		return strings.Count(text[start:end], mark) > strings.Count(tree.Text(field), mark)
	})
	return newFix(object.Module, description, !hasComment && !e.isRead(old), replacement)
}

func isInFunction(at modules.Site) bool {
	for n := at.Node; n != 0; n = at.Module.Tree.Parent(n) {
		if at.Module.Tree.IsFunction(n) {
			return true
		}
	}
	return false
}

// isRead reports whether the plugin's own code reads a property of that name from any object.
func (e *Editor) isRead(name string) bool {
	if _, known := e.reads[name]; !known {
		e.reads[name] = slices.ContainsFunc(e.program.All(), func(module *modules.Module) bool {
			return module.Tree != nil && !source.IsInstalled(module.Name) && reads(module.Tree, name)
		})
	}
	return e.reads[name]
}

func reads(tree *syntax.Tree, name string) bool {
	for n := syntax.ID(1); tree.Contains(0, n); n++ {
		kind := tree.Kind(n)
		if (kind == syntax.Member || kind == syntax.Index) && tree.Name(tree.Selector(n)) == name ||
			kind == syntax.ObjectPattern && strings.Contains(tree.Text(n), name) {
			return true
		}
	}
	return false
}

// ReplaceString gives a string that is written as it reads another text, which needs no escape.
func (e *Editor) ReplaceString(at modules.Site, old, text, description string, safe bool) []plugin.Fix {
	if !e.mayEdit(at.Module) || at.Node == 0 || at.Module.Tree.Kind(at.Node) != syntax.String || strings.ContainsAny(text, "\"'`\\$") {
		return nil
	}
	quoted, start, end := written(at)
	if len(quoted) < 2 || quoted[1:len(quoted)-1] != old {
		return nil
	}
	return newFix(at.Module, description, safe, splice{start + 1, end - 1, text})
}
