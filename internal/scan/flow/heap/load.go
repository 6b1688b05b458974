package heap

// Purpose says why a property is read.
type Purpose uint8

// The purposes, which can be combined.
const (
	// Testing only asks whether the property is there, or compares it.
	Testing Purpose = 1 << iota
	// Passing reads it on the way to testing one of its members.
	Passing
	// Optional gives undefined for an object that is missing, as `?.` does.
	Optional
	// Present leaves out the undefined of a property that is not there.
	Present
)

// load is one reading of a property from each value of a cell.
type load struct {
	At
	base, out Cell
	// this is what a getter is called on.
	this    Cell
	name    Name
	purpose Purpose
}

// Load returns a property of each value of base.
func (at At) Load(base Cell, name Name) Cell { return at.LoadFor(0, base, name) }

// Get is Load for a name that is spelled out.
func (at At) Get(base Cell, name string) Cell { return at.Load(base, at.Heap().Name(name)) }

// LoadFor is Load with a purpose.
func (at At) LoadFor(purpose Purpose, base Cell, name Name) Cell {
	l := at.newLoad(purpose, base, base)
	l.read(name)
	at.Heap().logRead(Read{Base: base, Name: name, Out: l.out})
	return l.out
}

// LoadComputed is LoadFor for each name that keys may be. Getters are called on this.
func (at At) LoadComputed(purpose Purpose, base, keys, this Cell) Cell {
	l := at.newLoad(purpose, base, this)
	at.Heap().EachKey(keys, func(name Name) {
		named := *l
		named.read(name)
	})
	at.Heap().logRead(Read{Base: base, Keys: keys, Out: l.out})
	return l.out
}

// Elements returns what each array, or object like one, has at any index.
func (at At) Elements(arrays Cell) Cell { return at.LoadFor(Present, arrays, AnyIndex) }

func (at At) newLoad(purpose Purpose, base, this Cell) *load {
	l := &load{At: at, base: base, this: this, out: at.Cell(), purpose: purpose}
	at.Heap().Watch(l.out, markers|absence, (*markerReader)(l))
	return l
}

func (l *load) read(name Name) {
	l.name = name
	if name != lengthName {
		l.Heap().Derive(l.base, l.out)
	}
	l.Heap().Watch(l.base, All, l)
}

func (l *load) Arrive(v Value) {
	h := l.Heap()
	switch {
	case v.In(Nullish):
		if l.purpose&Optional != 0 {
			h.Add(l.out, Undefined)
		}
	case v.In(Texts|SpuriousValues) && h.names[l.name].class&classNumber != 0:
		h.Add(l.out, l.characterOf(v))
	case v.In(Unknowns | Blurs):
		if l.name == Constructor {
			h.Add(l.out, h.Intrinsic(h.runtime.MaybeCompiler).Value)
		}
		if v == Unknown && h.runtime.Object.Members[h.Spelling(l.name)] != nil && l.name != Constructor {
			h.Add(l.out, someMethod)
		}
		if l.name != Constructor || v == Blurred {
			h.Add(l.out, v)
		}
	}
	if holder := h.holderOf(v, l.name); holder != nil {
		h.Connect(h.lookup(holder, l.name), l.out, raw|Derives)
	}
	if l.name == Proto {
		h.Flow(l.PrototypeOf(h.Only(v)), l.out)
	}
}

// holderOf returns the object in which v's property is looked up, or nil.
func (h *Heap) holderOf(v Value, name Name) *Object {
	switch {
	case v.In(Objects):
		return h.Object(v)
	case v.In(Nullish) || name.isInternal():
		return nil
	case v.In(Incidental):
		// Whatever else is read from a method is not what the author meant.
		if name == AnyName || name == Constructor || h.runtime.Function.Members[h.Spelling(name)].isModelled() {
			return h.Intrinsic(h.runtime.Function)
		}
		return nil
	case v.In(Unknowns | Blurs):
		if name == Constructor || name.isWildcard() {
			return nil
		}
		return h.patches
	case v.In(Texts | SpuriousValues):
		if name != AnyName && h.names[name].class == classNumber {
			return nil
		}
		return h.Intrinsic(h.runtime.String)
	}
	return h.Intrinsic(h.runtime.Primitive)
}

func (l *load) characterOf(v Value) Value {
	h := l.Heap()
	text, constant := h.ConstantText(v)
	index, isIndex := h.indexOf(l.name)
	switch {
	case v == Spurious:
		return Spurious
	case !constant || !isIndex || !IsASCII(text):
		h.Add(l.out, absent)
		return AnyText
	case index >= len(text):
		return absent
	case len(text) == 1:
		return v
	}
	return h.NewText(text[index:index+1], l.Site)
}

// markerReader does what reading a property does, other than give its value.
type markerReader load

func (l *markerReader) Arrive(v Value) {
	h := l.Heap()
	switch v.Kind() {
	case kindAbsent:
		if l.purpose&Present == 0 {
			h.Add(l.out, Undefined)
		}
	case kindAccessor:
		l.runGetter(v, l.this, l.out)
	default:
		h.members[v.Index()].read(l.At, l.purpose, l.base, l.out)
	}
}

// PrototypeOf returns what the values of c inherit from.
func (at At) PrototypeOf(c Cell) Cell {
	h, out := at.Heap(), at.Cell()
	h.Each(c, All&^Nullish, func(v Value) {
		if v.In(Unknowns | Blurs) {
			h.Add(out, v)
			return
		}
		switch holder := h.holderOf(v, Constructor); {
		case !v.In(Objects):
			h.Add(out, holder.Value)
		case v.In(Data | Mixers):
			h.Add(out, h.Intrinsic(h.runtime.Host).Value)
			h.Add(out, v)
		case holder.base != nil:
			h.Add(out, h.Intrinsic(holder.base).Value)
		default:
			h.Add(out, Null)
		}
		if v.In(Allocated) {
			h.Flow(h.slot(h.Object(v), Prototypes).own, out)
		}
	})
	return out
}
