package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Role is what a text is to the model.
type Role uint8

// The roles.
const (
	// Detail is the system prompt, a name, or any part of a schema but a description.
	Detail Role = iota
	// Description is that of the plugin or of a tool.
	Description
	ParameterDescription
	// Result is a constant text that a tool returns or throws.
	Result
	// unserved is a value that an author keeps beside a tool's definition. Only a description in it is read.
	unserved
)

// ModelText is a text that reaches the model.
type ModelText struct {
	Text
	Role Role
}

// servedFields are those of a tool of which the model may be given everything.
var servedFields = []string{"name", "title", "parameters", "annotations", "examples"}

// FindModelTexts returns the strings that reach the model, and a fault if there are too many.
// JSON that the code in a scope returns is taken for a result, even if its way there is not followed.
func (p *Plugin) FindModelTexts(scope Scope) (texts []ModelText, faults []*source.Fault) {
	host := p.flow.Host
	if host == nil {
		return nil, nil
	}
	w := textWalk{
		h: p.flow.Solution, unlisted: findUnlistedTexts(p.flow.Solution),
		seen: map[visit]bool{}, searched: map[visit]bool{}, added: map[addition]bool{}, counted: map[string]bool{},
	}
	w.walk(host.Exports[manifest.PromptExport], Detail)
	w.walk(host.Exports[manifest.ManifestExport], unserved)
	w.walk(host.Exports[manifest.ToolsExport], unserved)
	definitions := w.size
	for _, results := range host.Results {
		w.walk(results, Result)
	}
	for _, use := range p.Passed(builtins.JSON) {
		if scope(use.Site) && isReturned(use) {
			w.walk(use.Operand.cell, Result)
		}
	}
	if definitions > maxDefinitions {
		faults = append(faults, source.FaultIn(source.Entry,
			fmt.Sprintf("the system prompt and the definitions of tools have more than %d MiB of text", maxDefinitions>>20),
			"Shorten them: no model can read as much."))
	} else if w.size > maxModelText {
		faults = append(faults, source.FaultIn(source.Entry,
			fmt.Sprintf("the tools can return more than %d MiB of constant text", maxModelText>>20), "Fetch the data at run time."))
	}
	slices.SortFunc(w.texts, func(a, b ModelText) int {
		return cmp.Or(a.Compare(b.Site), strings.Compare(a.Value, b.Value), cmp.Compare(a.Role, b.Role))
	})
	return slices.Compact(w.texts), faults
}

// isReturned reports whether a call is all that its function returns. A node's first child follows it in the tree.
func isReturned(use Use) bool {
	tree, call, function := use.Call.Module.Tree, use.Call.Node, use.Function()
	return call > 0 && tree.Kind(call-1) == syntax.Return || function.Module == use.Call.Module && tree.Body(function.Node) == call
}

type visit struct {
	cell heap.Cell
	role Role
}

type addition struct {
	text heap.Value
	role Role
}

type textWalk struct {
	h        *heap.Solution
	unlisted *unlistedTexts
	// seen has the cells whose values were walked, and searched those whose unlisted texts were.
	seen, searched map[visit]bool
	added          map[addition]bool
	texts          []ModelText
	// size is that of the distinct texts, which are counted.
	size    int
	counted map[string]bool
}

// A plugin is unscannable with more distinct text than maxDefinitions in its prompt and definitions, or than maxModelText with its results.
const maxDefinitions, maxModelText = 4 << 20, 16 << 20

func (w *textWalk) add(site Site, text string, role Role) {
	if !w.counted[text] {
		w.counted[text], w.size = true, w.size+len(text)
	}
	if w.size <= maxModelText {
		w.texts = append(w.texts, ModelText{Text{site, text}, role})
	}
}

// addValue adds a text. Of one that is too long to put together, it adds the parts and the places where they meet.
func (w *textWalk) addValue(v heap.Value, role Role) {
	if text := w.h.Text(v); w.isDue(v, role) {
		whole := w.h.WholeText(v)
		if text.Parts() == nil || whole != text.Value {
			w.add(text.Site, whole, role)
		} else {
			w.addParts(text, role)
		}
	}
}

func (w *textWalk) addParts(long *heap.Text, role Role) {
	for pending := []*heap.Text{long}; len(pending) > 0 && w.size <= maxModelText; pending = pending[1:] {
		w.add(pending[0].Site, withSeams(w.h, pending[0]), role)
		for _, part := range pending[0].Parts() {
			if w.isDue(part, role) {
				pending = append(pending, w.h.Text(part))
			}
		}
	}
}

// isDue reports whether a text is still to be added in a role, and notes that it will be.
func (w *textWalk) isDue(v heap.Value, role Role) bool {
	if role == unserved || w.h.Text(v).Site.Module == nil || w.added[addition{v, role}] || w.size > maxModelText {
		return false
	}
	w.added[addition{v, role}] = true
	return true
}

func (w *textWalk) walk(values heap.Cell, role Role) {
	if w.seen[visit{values, role}] || w.size > maxModelText {
		return
	}
	w.seen[visit{values, role}] = true
	given, _ := w.h.Given(values)
	for _, v := range given {
		if v.In(heap.Texts) {
			w.addValue(v, role)
		} else if v.In(heap.Records) {
			w.walkRecord(v, role)
		}
	}
	w.walkUnlisted(values, role)
}

func (w *textWalk) walkUnlisted(values heap.Cell, role Role) {
	for pending := []heap.Cell{values}; len(pending) > 0; pending = pending[1:] {
		c := pending[0]
		if w.searched[visit{c, role}] {
			continue
		}
		w.searched[visit{c, role}] = true
		for _, v := range w.unlisted.turnedAway[c] {
			w.addValue(v, role)
		}
		for _, operand := range w.unlisted.stringified[c] {
			w.walk(operand, role)
		}
		for from := range w.unlisted.sources.Of(int(c)) {
			pending = append(pending, heap.Cell(from))
		}
	}
}

func (w *textWalk) walkRecord(v heap.Value, role Role) {
	object, roles := w.h.Object(v), map[heap.Cell]Role{}
	for name, values := range w.h.Written(object) {
		switch {
		case role == Result:
		case name == "description" && role == unserved:
			roles[values] = Description
		case name == "description" && role == Detail && !w.h.Holds(values, heap.Records):
			roles[values] = ParameterDescription
		case role == unserved && slices.Contains(servedFields, name):
			roles[values] = Detail
		}
		if role == Detail && object.Site.Module != nil {
			w.add(w.h.WrittenAt(object, name), name, Detail)
		}
	}
	for part := range object.Parts() {
		if own, ok := roles[part]; ok {
			w.walk(part, own)
		} else {
			w.walk(part, role)
		}
	}
}
