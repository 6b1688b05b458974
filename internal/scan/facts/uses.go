package facts

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// The kinds of Use that other packages ask about. heap.UseKind explains them.
const (
	Named    = heap.Named
	Computed = heap.Computed
	Unlisted = heap.Unlisted
	Called   = heap.Called
	Escaped  = heap.Escaped
	Sought   = heap.Sought
)

// Two of the ways for a built-in to escape, as the Name of a Use.
const (
	Lost        = heap.Lost
	OnPrototype = heap.OnPrototype
)

// Use is one thing that the plugin does with a built-in. heap.Use explains Kind, Name and Operand.
type Use struct {
	Place
	Kind      heap.UseKind
	API, Name string
	Operand   Values
	// Call is the zero Call unless the use is part of one.
	Call Call

	logged *heap.Use
}

func (p *Plugin) useOf(use *heap.Use) Use {
	return Use{placeOf(*use), use.Kind, use.Builtin.Name, use.Name, Values{p.flow.Solution, use.Operand}, p.callOf(use.Call), use}
}

// Rule returns the rule that naming the built-in fires, or "".
func (u Use) Rule() string { return u.logged.Builtin.Rule }

// Ruled returns the built-in, or else the nearest that it is a member of, that has a rule. Both names are empty if there is none.
func (u Use) Ruled() (api, rule string) {
	if b := u.logged.Builtin.Ruled(); b != nil {
		return b.Name, b.Rule
	}
	return "", ""
}

// IsGuarded reports whether the built-in holds dangerous members, as Deno does.
func (u Use) IsGuarded() bool { return u.logged.Builtin.Traits&heap.Guard != 0 }

// GuardedOwner returns the guarded built-in that this one is a member of, or "".
func (u Use) GuardedOwner() string {
	if owner := u.logged.Builtin.Owner; owner != nil && owner.Traits&heap.Guard != 0 {
		return owner.Name
	}
	return ""
}

// IsIndirect reports whether the built-in is only what a mixer, or the `this` of a sloppy function, may be.
func (u Use) IsIndirect() bool { return u.logged.Through != nil }

// IsOfAnOrdinaryThis reports whether the built-in is only the `this` of a sloppy function, which is an ordinary object too.
func (u Use) IsOfAnOrdinaryThis() bool {
	return u.IsIndirect() && u.logged.Through.IsSloppyThis() && u.Operand.may(heap.Allocated|heap.Opaque)
}

// From returns where a traced built-in was named or made, or the zero Site.
func (u Use) From() Site {
	if u.logged.Through == nil {
		return Site{}
	}
	return u.logged.Through.Site
}

// Pick returns those of the uses that keep takes, in order.
func Pick(uses []Use, keep func(Use) bool) (picked []Use) {
	for _, use := range uses {
		if keep(use) {
			picked = append(picked, use)
		}
	}
	Sort(picked, func(use Use) string { return use.API + use.Name })
	return picked
}

// Passed returns the operands that built-ins are given in a role.
func (p *Plugin) Passed(role string) []Use {
	return Pick(p.AllUses, func(use Use) bool { return use.Kind == heap.Passed && use.Name == role })
}

// Mentions returns the names and members that can only be built-ins, as Named uses. Only a plugin that pins packages has them logged.
func (p *Plugin) Mentions() (uses []Use) {
	for _, mention := range p.flow.Program.Mentions {
		if !(Values{p.flow.Solution, mention.Cell}).only(heap.Builtins) {
			continue
		}
		for _, v := range p.flow.Values(mention.Cell) {
			if v.In(heap.Builtins) {
				uses = append(uses, p.useOf(&heap.Use{At: mention.At, Builtin: p.flow.Object(v).Builtin}))
			}
		}
	}
	return uses
}
