package lower

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// definition is a function or a class in the source.
type definition struct {
	heap.Code
	module *Module
	// function is the node with the parameters and the body. For a class it is the constructor, or 0.
	function   syntax.ID
	parameters []syntax.ID
	closures   []*heap.Function
}

// closure is a definition with the variables that it sees.
type closure struct {
	heap.Function
	*definition
	outer *env
	home  *heap.Object
	class *class
}

func (e *env) define(n, function syntax.ID) *definition {
	if d := e.definitions[n]; d != nil {
		return d
	}
	tree := e.Tree
	d := &definition{module: e.Module, function: function}
	d.Code = heap.Code{Site: e.site(n), Size: tree.Size(n), Class: function != n}
	if function != 0 {
		d.parameters = tree.Parameters(function)
		d.Parameters = len(d.parameters)
		if d.Parameters > 0 && tree.Kind(d.parameters[d.Parameters-1]) == syntax.Rest {
			d.Parameters--
		}
	}
	if d.Class {
		d.Size, d.Assigned = e.constructionSize(n, function), e.assignedByClass(n, function)
	} else {
		d.Async, d.Generator = tree.Has(n, syntax.Async), tree.Has(n, syntax.Star)
		d.Arrow, d.Method = tree.Kind(n) == syntax.Arrow, tree.Kind(n) == syntax.Method
		d.Sloppy = e.sloppy && !tree.IsStrict(tree.Body(n))
		if !d.Arrow && !d.Method {
			d.Assigned = e.assignedBy(nil, n)
		}
	}
	e.definitions[n] = d
	if e.Package == nil { // what the plugin cannot reach of a package does not count
		e.openIfUncalled(d)
	}
	return d
}

func (e *env) newFunction(n syntax.ID, home *heap.Object) *heap.Object {
	return e.newClosure(&closure{definition: e.define(n, n), outer: e, home: home})
}

func (e *env) newClosure(c *closure) *heap.Object {
	c.Function.Code, c.Body = &c.definition.Code, c
	if len(c.definition.Activations) == 0 {
		c.closures = append(c.closures, &c.Function)
	}
	return e.at(c.definition.Node).NewFunction(&c.Function)
}

// Walk lowers the function's body for one activation.
func (c *closure) Walk(a *heap.Activation) {
	e := *c.outer
	e.activation, e.thrown, e.sloppy = a, a.Thrown, c.definition.Sloppy
	if !c.definition.Arrow {
		e.this, e.owner, e.home, e.class = a.This, a, c.home, c.class
	}
	if c.class != nil {
		c.class.construct(e)
	}
	if c.function == 0 {
		return
	}
	e.frame = &frame{parent: e.frame, depth: e.frame.depth + 1, activation: a}
	tree := e.Tree
	for i, pattern := range c.parameters {
		if binding, _ := e.Scopes.Lookup(pattern); tree.Kind(pattern) == syntax.Identifier && *e.slot(binding) == 0 {
			*e.slot(binding) = a.Parameters[i]
			e.label(a.Parameters[i], binding)
		} else if tree.Kind(pattern) == syntax.Rest {
			e.assign(tree.Operand(pattern), e.at(pattern).Rest(a, i))
		} else {
			e.assign(pattern, a.Parameters[i])
		}
	}
	body := tree.Body(c.function)
	if tree.Kind(body) != syntax.Block {
		e.h.Flow(e.evaluate(body), a.Returns)
		return
	}
	e.walk(body)
	if !e.Tree.Leaves(body, false) {
		e.h.Add(a.Returns, heap.Undefined)
	}
}

// arguments returns the value of `arguments`.
func (e *env) arguments() cell {
	f := e.frame
	for f.activation != e.owner && f.parent != nil {
		f = f.parent
	}
	if f.arguments != 0 {
		return f.arguments
	}
	h, owner := e.h, e.owner
	at := owner.At(owner.Function.Site)
	f.arguments = at.Rest(owner, 0)
	if owner.Function.Sloppy {
		h.Each(f.arguments, heap.Records, func(v value) {
			h.Define(h.Object(v), h.Name("callee"), h.Only(owner.Self()), at.Site)
			// Writing to an element writes to the parameter.
			for _, parameter := range owner.Parameters {
				h.Connect(h.Added(h.Object(v)), parameter, heap.APIs)
			}
		})
	}
	return f.arguments
}
