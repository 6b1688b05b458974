package lower

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// maxAssigned bounds the time that looking through an object's assigned properties takes.
const maxAssigned = 64

// construction finds the properties that a constructor sets before anything can read them. Those are never missing, so a default for one is not taken.
type construction struct {
	*env
	assigned, read []heap.Name
}

// assignedByClass is assignedBy for a class. A parent's constructor runs first, and may read anything.
func (e *env) assignedByClass(n, constructor syntax.ID) []heap.Name {
	if e.Tree.Find(n, syntax.Heritage) != 0 {
		return nil
	}
	var fields []syntax.ID
	for member := range e.Tree.Children(e.Tree.Body(n)) {
		if e.Tree.Kind(member) == syntax.Field && !e.Tree.Has(member, syntax.Static) && e.Tree.Value(member) != 0 {
			fields = append(fields, member)
		}
	}
	return e.assignedBy(fields, constructor)
}

func (e *env) assignedBy(fields []syntax.ID, constructor syntax.ID) []heap.Name {
	tree, c := e.Tree, &construction{env: e}
	for _, field := range fields {
		if !c.passes(tree.Value(field)) {
			return c.assigned
		} else if tree.Kind(tree.Key(field)) != syntax.ComputedKey {
			c.add(e.name(tree.Key(field)))
		}
	}
	if constructor == 0 || !c.passes(tree.Find(constructor, syntax.Parameters)) {
		return c.assigned
	}
	for statement := range tree.Children(tree.Body(constructor)) {
		name, value := c.assignment(statement)
		if !c.passes(value) {
			break
		} else if name != 0 {
			c.add(name)
		}
	}
	return c.assigned
}

// assignment returns the parts of `this.name = value`, or else no name and the whole statement.
func (c *construction) assignment(statement syntax.ID) (heap.Name, syntax.ID) {
	tree := c.Tree
	// A label or a switch may stand before the assignment too, but then it is not the only child.
	if assign := tree.Operand(statement); tree.Kind(statement) == syntax.Statement && tree.Count(statement) == 1 && tree.Kind(assign) == syntax.Assign {
		if target := tree.Target(assign); tree.Kind(target) == syntax.Member && tree.Kind(tree.Object(target)) == syntax.This {
			return c.name(tree.Selector(target)), tree.Value(assign)
		}
	}
	return 0, statement
}

func (c *construction) add(name heap.Name) {
	if !slices.Contains(c.read, name) && len(c.assigned) < maxAssigned {
		c.assigned = append(c.assigned, name)
	}
}

// passes notes the properties that n reads, and reports whether it neither returns nor lets other code have `this`.
func (c *construction) passes(n syntax.ID) bool {
	tree := c.Tree
	if tree.Size(n) > maxUnrolled {
		return false
	}
	for inner := n; tree.Contains(n, inner); inner++ {
		switch tree.Kind(inner) {
		case syntax.Call:
			if callee := tree.Callee(inner); tree.Kind(callee) == syntax.Member && tree.Kind(tree.Object(callee)) == syntax.This {
				return false
			}
		case syntax.Member:
			if object := tree.Object(inner); tree.Kind(object) == syntax.This {
				c.read, inner = append(c.read, c.name(tree.Selector(inner))), object
			}
		case syntax.This, syntax.Super, syntax.Return:
			return false
		}
	}
	return true
}
