package heap

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
)

// Builtin is one row of the table of built-ins: a global, a module, or a member of one.
type Builtin struct {
	// Name is the usual spelling: "Deno.env.get", "node:net.connect".
	Name string
	// Rule is the ID of the rule that naming it fires, if any.
	Rule   string
	Traits Traits
	// Takes has a Role for the receiver and for each argument, the last of which repeats. If it is empty, the function is a mixer.
	Takes string
	// Gives is its result, besides what Model adds. For one that IsValue, it is the value.
	Gives Result
	Model func(*Call)
	// Source says, of a Dictionary, that a secret is read from it.
	Source string
	// Entries are the texts that some of a Dictionary's members are known to be.
	Entries map[string]string

	Owner *Builtin
	// Base is its prototype.
	Base    *Builtin
	Members map[string]*Builtin
	// Families are members that go by the start of their names.
	Families []*Builtin
}

// Traits are what sets a built-in apart.
type Traits uint32

// The traits.
const (
	// Guard marks a holder of dangerous members. Every use of it must be seen.
	Guard Traits = 1 << iota
	// Watch marks a function whose arguments matter to a rule. It is Carried, its calls are logged, and a mixer passes it the real arguments.
	Watch
	// Carried marks a built-in that is never blurred: a cell always has room for it, and a mixer that has it calls it.
	Carried
	// Trace marks a function whose value says where it was named. Its calls are logged.
	Trace
	// Hook marks a member that the runtime calls, so that replacing it counts as naming it.
	Hook
	// Closed says that it has no other members than those in the table.
	Closed
	// Listed says that any other member is worth a finding.
	Listed
	// Dictionary says that its members are named by the user, and are secrets.
	Dictionary
	// IsPrototype marks a prototype, and Method a function that works on its receiver.
	IsPrototype
	Method
	// IsValue marks a member that is no function.
	IsValue
	// Iterates marks the Symbol.iterator of a class whose elements the heap knows.
	Iterates
	// Stateful says that its functions share one mixer: what one is given, another may give back.
	Stateful
	// WellKnown marks a symbol.
	WellKnown
	// IsModule marks a module, which is its own default export.
	IsModule
	// unlisted marks a member that has no row. It stands for its own members too.
	unlisted
)

// Runtime names the rows that the language itself needs.
type Runtime struct {
	Global *Builtin
	// The prototypes. Primitive is that of numbers, booleans and symbols, and Host that of every class without a row.
	Object, Function, Array, String, Primitive, Promise, Iterator, RegExp, Host *Builtin
	// DataMethods are those that data and the built-in objects that hold only data may have, besides the prototypes'.
	DataMethods *Builtin
	// Compiler is Function itself, MaybeCompiler the constructor of a value that is not known, and Compiled what either makes.
	Compiler, MaybeCompiler, Compiled *Builtin
}

// Member returns the row of a member, or nil.
func (b *Builtin) Member(name string) *Builtin {
	if member := b.Members[name]; member != nil {
		return member
	}
	for _, family := range b.Families {
		if strings.HasPrefix(b.Name+"."+name, family.Name) {
			member := *family
			member.Name = b.Name + "." + name
			return &member
		}
	}
	return nil
}

// Ruled returns b if it has a rule, or else the nearest built-in that has one and that b is a member of, or nil.
func (b *Builtin) Ruled() *Builtin {
	for b != nil && b.Rule == "" {
		b = b.Owner
	}
	return b
}

func (b *Builtin) isModelled() bool { return b != nil && b.Model != nil }

// isLogged reports whether the places that name b matter.
func (b *Builtin) isLogged() bool { return b.Rule != "" || b.Traits&(Guard|Trace) != 0 }

// isNotable reports whether naming b must be seen even where it is only possible.
func (b *Builtin) isNotable() bool { return b.Rule != "" || b.Traits&(Guard|Watch|Trace) != 0 }

// isAPI reports whether the table itself puts b among the APIs. One that only leads to what is sought is in all else like any other built-in.
func (h *Heap) isAPI(b *Builtin) bool {
	return b.Traits&(Guard|Watch|Carried|Dictionary) != 0 || b == h.runtime.MaybeCompiler
}

// Intrinsic returns the object of a built-in.
func (h *Heap) Intrinsic(b *Builtin) *Object {
	o := h.intrinsics[b]
	if o != nil {
		return o
	}
	kind := kindBuiltin
	if b.Traits&Guard != 0 {
		kind = kindGuarded
	} else if h.isAPI(b) || h.leadsToSought(b) {
		kind = kindWatched
	}
	o = h.newObject(kind, Site{}, h.shared, b.Base)
	o.Builtin, h.intrinsics[b] = b, o
	return o
}

// Existing returns the value of a built-in, or 0 if the plugin never comes by it.
func (h *Heap) Existing(b *Builtin) Value {
	if o := h.intrinsics[b]; o != nil {
		return o.Value
	}
	return 0
}

// alias is a built-in as one place names it. The zero Site is for the loose one.
type alias struct {
	builtin *Builtin
	site    Site
}

func (h *Heap) traced(b *Builtin, site Site) *Object {
	o := h.aliases[alias{b, site}]
	if o == nil {
		o = h.newObject(kindBuiltin, site, h.shared, b.Base)
		o.Builtin, o.rare().original = b, h.Intrinsic(b)
		h.aliases[alias{b, site}] = o
	}
	return o
}

// Traced returns a built-in as a value that says that it comes from here.
func (at At) Traced(b *Builtin) *Object { return at.Heap().traced(b, at.Site) }

// loose returns a value that is a guarded built-in only if a sloppy function is really called without
// a receiver. Such calls are mostly the analysis's own imprecision, so only its dangerous names count.
func (h *Heap) loose(b *Builtin) *Object {
	o := h.aliases[alias{builtin: b}]
	if o == nil {
		o = h.newObject(kindBuiltin, Site{}, h.shared, nil)
		o.Builtin, o.traits = b, isLoose
		h.aliases[alias{builtin: b}] = o
	}
	return o
}

// IsLoose reports whether o is the `this` of a sloppy function that seems to be called without one.
func (o *Object) IsLoose() bool { return o.is(isLoose) }

func (o *Object) canonical() *Object {
	if o.original != nil {
		return o.original
	}
	return o
}

// member stands in a built-in's slot for what reading it means.
type member struct {
	kind    UseKind
	builtin *Builtin
	name    string
	// via is the mixer that may stand for the owner, or the loose object.
	via *Object
}

func (h *Heap) newMember(m member) Value {
	h.members = append(h.members, &m)
	return solve.NewValue(kindMember, len(h.members)-1)
}

func (h *Heap) fillBuiltin(s *slot) {
	o, b, name := s.owner, s.owner.Builtin, h.Spelling(s.name)
	inherited := b.Traits&IsPrototype == 0 && b.inherits(name) || s.name == Proto
	if !o.is(isLoose) {
		h.markSought(s, b, nil)
	}
	switch row := b.Member(name); {
	case o.is(isLoose):
		h.fillFromPossible(s, b, o)
		h.Add(s.own, absent)
	case s.name.isWildcard():
		h.fillWildcard(s)
	case row != nil:
		if h.Add(s.own, h.memberValue(row, nil)); b.Traits&IsPrototype == 0 {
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
	case h.IsSymbol(s.name) && b != h.runtime.Host || s.name == Then:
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
	case b.Traits&Dictionary != 0 && !via.is(isLoose):
		h.Add(s.own, h.newMember(member{kind: Entry, builtin: b, name: h.Spelling(s.name)}))
	case row != nil && (row.isNotable() || row.Model != nil || len(row.Members) > 0 || h.leadsToSought(row)) && row.Traits&(IsValue|WellKnown) == 0:
		h.Add(s.own, h.memberValue(row, via))
	case len(h.sought) > 0 && row == nil && s.name.isSpelled() && h.sought.below(h.memberName(b, h.Spelling(s.name))):
		h.Add(s.own, h.unlistedMember(h.Intrinsic(b), h.Spelling(s.name)))
	}
	if s.name.isSpelled() && b.Traits&Guard != 0 && b.Member(h.Spelling(s.name)) == nil {
		// What the plugin has stored on it.
		if stored := h.slot(h.Intrinsic(b), s.name).own; via.is(isLoose) {
			h.Connect(stored, s.own, Allocated|APIs|Derives)
		} else {
			via.mixer.at.Mix(via, via.mixer.at.Filter(stored, Allocated|APIs))
		}
	}
}

// readMember logs the reading of a built-in's member from base, and gives out its value.
func (at At) readMember(m *member, purpose Purpose, base, out Cell) {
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
		h.Record(use)
		h.Flow(at.entryOf(m.builtin, m.name), out)
		return
	case Named:
		if h.Add(out, at.named(m)); m.builtin.Traits&Dictionary != 0 {
			at.MarkSecret(out, m.builtin.Source)
		}
	default:
		if m.via == nil {
			h.Add(out, Unknown)
		}
	}
	if !tested && (m.kind != Named || m.builtin.isLogged()) {
		h.Record(use)
	}
}

func (at At) named(m *member) Value {
	h, b := at.Heap(), m.builtin
	switch {
	case b.Traits&Trace != 0:
		return h.traced(b, at.Site).Value
	case m.via == nil || b.Traits&Guard == 0:
		return h.Intrinsic(b).Value
	case !m.via.is(isLoose):
		return h.view(m.via, b).Value
	case b.Traits&Listed != 0: // no other object has a member of that name
		return h.Intrinsic(b).Value
	}
	return h.loose(b).Value
}

// NameBuiltin returns a built-in that is named otherwise than as a member, such as a module.
func (at At) NameBuiltin(b *Builtin) Cell {
	out := at.Cell()
	at.readMember(&member{kind: Named, builtin: b}, 0, 0, out)
	if at.Heap().sought.Match(b.Name) {
		at.readMember(&member{kind: Sought, builtin: b, name: b.Name}, 0, 0, out)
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
		at.Heap().Record(Use{At: at, Kind: Entry, Builtin: b})
	}
}

// hookedNames are those that built-ins look up on prototypes in ways that have no model.
var hookedNames = map[string]bool{"next": true, "return": true, "exec": true, "constructor": true, SymbolPrefix + "species": true}

// writeBuiltin does what a store to a built-in means, and returns the object to write to, or nil.
func (s *store) writeBuiltin(o *Object) *Object {
	h, b := s.Heap(), o.Builtin
	if row := b.Members[h.Spelling(s.name)]; row != nil && row.Traits&Hook != 0 {
		s.NameBuiltin(row)
	}
	s.logStore(o, s.name, s.base, s.values)
	switch {
	case s.name.isInternal() && s.name != Prototypes:
		return nil
	case o.is(isLoose) && s.name.isWildcard():
		return nil
	case o.is(isLoose):
		return h.Intrinsic(b)
	case b.Traits&Dictionary != 0:
		h.Record(Use{At: s.At, Kind: Entry, Builtin: b, Name: h.Spelling(s.name)})
		return o
	case s.name == AnyName && b.Traits&Guard != 0:
		h.Record(Use{At: s.At, Kind: Computed, Builtin: b})
		fallthrough
	case s.name == AnyName || s.name == Proto || s.name == Prototypes:
		// Kept, it would be a member of every name, for every file.
		s.Escape(s.values, toPrototype)
		return nil
	case b.Traits&IsPrototype != 0 && h.Holds(s.base, Allocated|Blurs):
		// It is one of many objects that get here, so a patch for every file is unlikely to be meant.
		s.Escape(s.values, toPrototype)
		return nil
	case b.Traits&IsPrototype != 0:
		if hookedNames[h.Spelling(s.name)] {
			s.Escape(s.values, toPrototype)
		}
		if b != h.runtime.Object && s.name != Constructor {
			s.writeSlot(h.patches, s.name)
		}
	case b == h.runtime.Global && strings.HasPrefix(h.Spelling(s.name), "on") && b.Members[h.Spelling(s.name)] != nil:
		c := s.NewCall(h.Only(o.Value), h.Only(h.NewText(h.Spelling(s.name)[len("on"):], s.Site)), s.values)
		c.Invoke(h.Only(h.Intrinsic(b.Members["addEventListener"]).Value))
	case b.Traits&unlisted != 0 || b.Traits&Stateful != 0:
		s.Escape(s.values, toHost)
	}
	return o
}
