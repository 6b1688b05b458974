package lower

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// class is one evaluation of a class's definition.
type class struct {
	closure *closure
	fields  []field
	// parent is what the class extends, or 0.
	parent cell
	// made are the `this` of its constructions. instances gathers them, once a method that nothing calls needs one.
	made      []cell
	instances cell
}

type field struct {
	node syntax.ID
	keys cell
}

func (e *env) evaluateClass(n syntax.ID) cell {
	strict := *e
	strict.sloppy = false
	e = &strict
	h, tree, at := e.h, e.Tree, e.at(n)
	c, prototype := &class{}, at.NewRecord()
	heritage := tree.Operand(tree.Find(n, syntax.Heritage))
	if tree.Find(n, syntax.Heritage) != 0 {
		c.parent, prototype = e.evaluate(heritage), at.NewObject(nil)
		h.Inherit(prototype, e.at(heritage).Load(c.parent, heap.Prototype))
		h.Inherit(prototype, at.Filter(c.parent, heap.Nullish))
	}
	c.closure = &closure{definition: e.define(n, e.constructorOf(n)), outer: e, home: prototype, class: c}
	o := e.newClosure(c.closure)
	self := h.Only(o.Value)
	o.Hide()
	prototype.Hide()
	if c.parent != 0 {
		h.Inherit(o, c.parent)
		c.parent = h.Internal(o, heap.Prototypes) // which can be replaced later
	}
	h.Define(o, heap.Prototype, h.Only(prototype.Value), at.Site)
	h.Define(prototype, heap.Constructor, self, at.Site)

	// Methods are all defined before anything runs that could read them.
	var later []func()
	static := *e
	static.this, static.home, static.class = self, o, nil
	for member := range tree.Children(tree.Body(n)) {
		var work func()
		switch kind, isStatic := tree.Kind(member), tree.Has(member, syntax.Static); {
		case member == c.closure.function:
		case kind == syntax.StaticBlock:
			work = func() { static.walk(tree.Operand(member)) }
		case kind == syntax.Field && isStatic:
			f := field{member, e.propertyKey(tree.Key(member))}
			work = func() { static.initialize(f) }
		case kind == syntax.Field:
			c.fields = append(c.fields, field{member, e.propertyKey(tree.Key(member))})
		case kind != syntax.Method:
			e.escape(member, self)
		case isStatic:
			work = e.defineMember(o, o, func() cell { return self }, member)
		default:
			work = e.defineMember(prototype, prototype, func() cell { return c.sample(at) }, member)
		}
		if work != nil {
			later = append(later, work)
		}
	}
	if name := tree.OwnName(n); name != 0 {
		e.write(name, self)
	}
	for _, work := range later {
		work()
	}
	return self
}

func (e *env) constructorOf(n syntax.ID) syntax.ID {
	tree := e.Tree
	for member := range tree.Children(tree.Body(n)) {
		if tree.Kind(member) == syntax.Method && !tree.Has(member, syntax.Static) &&
			tree.Kind(tree.Key(member)) != syntax.ComputedKey && e.name(tree.Key(member)) == heap.Constructor {
			return member
		}
	}
	return 0
}

// constructionSize is the number of nodes that `new` walks.
func (e *env) constructionSize(n, constructor syntax.ID) (size int) {
	for member := range e.Tree.Children(e.Tree.Body(n)) {
		if member == constructor || e.Tree.Kind(member) == syntax.Field {
			size += e.Tree.Size(member)
		}
	}
	return size
}

func (c *class) sample(at heap.At) cell {
	if c.instances == 0 {
		c.instances = at.Sample()
		for _, this := range c.made {
			at.Heap().Flow(this, c.instances)
		}
	}
	return c.instances
}

// construct does what `new` does besides running the constructor's body.
func (c *class) construct(e env) {
	c.made = append(c.made, e.this)
	e.h.Flow(e.this, c.instances)
	for _, f := range c.fields {
		if e.Tree.Value(f.node) != 0 || !e.isAssignedField(c, f) {
			e.initialize(f)
		}
	}
	if c.closure.function == 0 && c.parent != 0 {
		at := e.at(c.closure.definition.Node)
		call := at.NewCall(0)
		call.Spread = at.Rest(e.owner, 0)
		e.constructParent(call)
	}
}

func (e *env) isAssignedField(c *class, f field) bool {
	key := e.Tree.Key(f.node)
	return e.Tree.Kind(key) != syntax.ComputedKey && slices.Contains(c.closure.definition.Assigned, e.name(key))
}

func (e *env) initialize(f field) {
	e.at(e.Tree.Key(f.node)).DefineComputed(e.this, f.keys, e.evaluateOptional(e.Tree.Value(f.node)))
}

// constructParent makes the call super(…).
func (e *env) constructParent(c *heap.Call) {
	h := e.h
	c.This, c.New, c.NewTarget = e.this, true, e.owner.NewTarget
	c.Invoke(e.class.parent)
	// If the parent gives another object, that is the new one. A built-in's members show through instead.
	others := heap.Records | heap.Functions | heap.Promises | heap.Data | heap.Builtins
	h.Connect(c.Result, e.this, others)
	h.Connect(c.Result, e.owner.Returns, others|heap.Blurs)
	h.Once(e.class.parent, heap.Functions, func() { h.Connect(c.Result, e.this, heap.Mixers) })
	h.Once(c.Result, heap.Mixers, func() { c.Store(e.this, heap.Prototypes, c.Filter(c.Result, heap.Mixers)) })
}

// maxAssigned bounds the time that looking through an object's assigned properties takes.
const maxAssigned = 64

// construction finds the properties that a constructor sets before anything can read them.
// Such a property is never missing, so a default for it is not taken.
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
	tree, assign := c.Tree, c.Tree.Operand(statement)
	// A label or a switch may stand before the assignment too, but then it is not the only child.
	isAssignment := tree.Kind(statement) == syntax.Statement && tree.Count(statement) == 1 && tree.Kind(assign) == syntax.Assign
	if isAssignment && c.isMemberOfThis(tree.Target(assign)) {
		return c.name(tree.Selector(tree.Target(assign))), tree.Value(assign)
	}
	return 0, statement
}

func (c *construction) isMemberOfThis(n syntax.ID) bool {
	return c.Tree.Kind(n) == syntax.Member && c.Tree.Kind(c.Tree.Object(n)) == syntax.This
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
		switch kind := tree.Kind(inner); {
		case c.isMemberOfThis(inner):
			c.read, inner = append(c.read, c.name(tree.Selector(inner))), tree.Object(inner)
		case kind == syntax.This, kind == syntax.Super, kind == syntax.Return, kind == syntax.Call && c.isMemberOfThis(tree.Callee(inner)):
			return false
		}
	}
	return true
}
