package heap

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
)

// This file reads the members of built-ins.

// member stands in a built-in's slot for what reading it means.
type member struct {
	kind    UseKind
	builtin *Builtin
	name    string
	// via is the mixer that may stand for the owner, or a sloppy `this`.
	via *Object
}

func (h *Heap) newMember(m member) Value {
	h.members = append(h.members, &m)
	return solve.NewValue(kindMember, len(h.members)-1)
}

func (h *Heap) fillBuiltin(s *slot) {
	o, b, name := s.owner, s.owner.Builtin, h.Spelling(s.name)
	inherited := b.Traits&IsPrototype == 0 && b.inherits(name) || s.name == Proto
	if !o.is(isSloppyThis) {
		h.markSought(s, b, nil)
	}
	switch row := b.Member(name); {
	case o.is(isSloppyThis):
		h.fillFromPossible(s, b, o)
		h.Add(s.own, absent)
	case s.name.isWildcard():
		h.fillWildcard(s)
	case row != nil:
		h.Add(s.own, h.memberValue(row, nil))
		if b.Traits&IsPrototype == 0 {
			h.Add(s.own, Undefined) // the table has members that this runtime lacks
		}
	case inherited || b.Traits&Closed != 0 || strings.HasPrefix(name, PrivatePrefix):
		h.Add(s.own, absent)
	case s.name == Prototype:
		h.Add(s.own, h.Intrinsic(h.runtime.Host).Value)
	case name == "default" && b.Traits&IsModule != 0:
		h.Add(s.own, o.Value)
	case b.Traits&Dictionary != 0 && !h.IsSymbol(s.name):
		h.Add(s.own, h.newMember(member{kind: Entry, builtin: b, name: name}))
		h.Add(s.own, absent)
	case h.IsSymbol(s.name) && b != h.runtime.Host || s.name == thenName:
		h.Add(s.own, absent)
	case b.Traits&Listed != 0:
		h.Add(s.own, h.newMember(member{kind: Unlisted, builtin: b, name: name}))
		h.Add(s.own, Undefined)
	default:
		h.Add(s.own, h.unlistedMember(o, name))
		h.Add(s.own, absent)
	}
}

// inherits reports whether one of b's prototypes has a member.
func (b *Builtin) inherits(name string) bool {
	for base := b.Base; base != nil; base = base.Base {
		if base.Members[name] != nil {
			return true
		}
	}
	return false
}

func (h *Heap) fillWildcard(s *slot) {
	b := s.owner.Builtin
	h.Add(s.own, absent)
	switch {
	case b.Traits&IsPrototype != 0:
		if s.name != AnyIndex {
			h.Add(s.own, someMethod)
		}
		if s.name == AnyName && b == h.runtime.Function {
			h.Add(s.own, someCompiler)
		}
	case b.Traits&Dictionary != 0:
		h.Add(s.own, h.newMember(member{kind: Entry, builtin: b}))
	case b.Traits&Guard != 0:
		if s.name == AnyName {
			h.Add(s.own, h.newMember(member{kind: Computed, builtin: b}))
		}
	case b.Member("") != nil: // all its members are alike
		h.Add(s.own, h.Intrinsic(b.Member("")).Value)
	case b.Traits&Closed == 0:
		h.Add(s.own, h.unlistedMember(s.owner, "*"))
		for _, row := range b.Members {
			if s.name == AnyName && row.Traits&Watch != 0 {
				h.Add(s.own, h.memberValue(row, nil))
			}
		}
	}
}

// unlistedMember returns a member that has no row. It may be any value, and as a function it is a mixer.
func (h *Heap) unlistedMember(owner *Object, name string) Value {
	b := owner.Builtin
	if b.Traits&unlisted != 0 && !h.leadsToSought(b) {
		return owner.Value
	}
	row := &Builtin{Name: h.memberName(b, name), Traits: unlisted, Owner: b, Base: h.runtime.Function}
	if b.Traits&IsPrototype != 0 {
		row.Traits |= Method
	}
	return h.Intrinsic(row).Value
}

func (h *Heap) memberValue(row *Builtin, via *Object) Value {
	switch {
	case row.isLogged() || via != nil:
		return h.newMember(member{kind: Named, builtin: row, via: via})
	case row.Traits&WellKnown != 0:
		return h.Symbol(row.Name[strings.LastIndexByte(row.Name, '.')+1:])
	case row.Traits&IsValue != 0 && row.Gives == GivesNumber:
		return AnyNumber
	case row.Traits&IsValue != 0:
		return AnyText
	}
	return h.Intrinsic(row).Value
}

// fillFromPossible gives a slot of via the members of a built-in that via may be.
func (h *Heap) fillFromPossible(s *slot, b *Builtin, via *Object) {
	h.markSought(s, b, via)
	switch row := b.Member(h.Spelling(s.name)); {
	case s.name == AnyName && b.Traits&Guard != 0:
		h.Add(s.own, h.newMember(member{kind: Computed, builtin: b, via: via}))
	case b.Traits&Dictionary != 0 && !via.is(isSloppyThis):
		h.Add(s.own, h.newMember(member{kind: Entry, builtin: b, name: h.Spelling(s.name), via: via}))
	case row != nil && (row.isNotable() || row.Model != nil || len(row.Members) > 0 || h.leadsToSought(row)) &&
		row.Traits&(IsValue|WellKnown) == 0:
		h.Add(s.own, h.memberValue(row, via))
	case len(h.sought) > 0 && row == nil && s.name.isSpelled() && h.sought.below(h.memberName(b, h.Spelling(s.name))):
		h.Add(s.own, h.unlistedMember(h.Intrinsic(b), h.Spelling(s.name)))
	}
	if s.name.isSpelled() && b.Traits&Guard != 0 && b.Member(h.Spelling(s.name)) == nil {
		// What the plugin has stored on it.
		if stored := h.slot(h.Intrinsic(b), s.name).own; via.is(isSloppyThis) {
			h.Connect(stored, s.own, Allocated|APIs|Derives)
		} else {
			via.mixer.at.Mix(via, via.mixer.at.Filter(stored, Allocated|APIs))
		}
	}
}

// read logs the reading of a built-in's member from base, and gives out its value.
func (m *member) read(at At, purpose Purpose, base, out Cell) {
	h := at.Heap()
	use := Use{At: at, Kind: m.kind, Builtin: m.builtin, Name: m.name, Operand: base, Payload: out, Through: m.via}
	if m.via != nil {
		use.Assumed = m.via.assumption(at.Site)
	}
	tested := purpose&Testing != 0 || purpose&Passing != 0 && m.builtin.Traits&Dictionary == 0
	switch m.kind {
	case Sought:
	case Entry:
		use.Operand = 0
		h.logUse(use)
		h.Flow(at.entryOf(m.builtin, m.name), out)
		return
	case Named:
		h.Add(out, m.value(at))
		if m.builtin.Traits&Dictionary != 0 {
			at.MarkSecret(out, m.builtin.Source)
		}
	default:
		if m.via == nil {
			h.Add(out, Unknown)
		}
	}
	if !tested && (m.kind != Named || m.builtin.isLogged()) {
		h.logUse(use)
	}
}

func (m *member) value(at At) Value {
	h, b := at.Heap(), m.builtin
	switch {
	case b.Traits&Trace != 0:
		return h.traced(b, at.Site).Value
	case m.via == nil || b.Traits&Guard == 0:
		return h.Intrinsic(b).Value
	case !m.via.is(isSloppyThis):
		return h.view(m.via, b).Value
	case b.Traits&Listed != 0: // no other object has a member of that name
		return h.Intrinsic(b).Value
	}
	return h.sloppyThis(b).Value
}

// NameBuiltin returns a built-in that is named otherwise than as a member, such as a module.
func (at At) NameBuiltin(b *Builtin) Cell {
	out := at.Cell()
	(&member{kind: Named, builtin: b}).read(at, 0, 0, out)
	if at.Heap().sought.Match(b.Name) {
		(&member{kind: Sought, builtin: b, name: b.Name}).read(at, 0, 0, out)
	}
	return out
}

// entryOf returns a value that is read from a dictionary.
func (at At) entryOf(dictionary *Builtin, name string) Cell {
	h := at.Heap()
	o := h.Intrinsic(dictionary)
	if o.setting == 0 {
		o.rare().setting = AnyText
		if dictionary.Gives == GivesData {
			o.setting = h.newObject(kindData, Site{}, h.shared, nil).Value
		}
	}
	entry := o.setting
	if text, known := dictionary.Entries[name]; known {
		entry = h.NewText(text, at.Site)
	}
	out := at.Cell(entry, Undefined)
	at.MarkSecret(out, dictionary.Source)
	return out
}

// useWhole logs a use of all of a dictionary's entries at once.
func (at At) useWhole(b *Builtin) {
	if b.Traits&Dictionary != 0 {
		at.Heap().logUse(Use{At: at, Kind: Entry, Builtin: b})
	}
}
