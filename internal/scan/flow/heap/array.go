package heap

// The values that say how an array has changed. They are chosen so that what is computed from the array can take them over.
const (
	Changed = Unknown
	// mayHaveChanged is for a change that only the analysis's own imprecision suggests.
	mayHaveChanged = Spurious
)

// maxTuple bounds the arrays that are built element by element from others.
const maxTuple = 512

// NewTuple returns an array whose elements are known one by one.
func (at At) NewTuple(items ...Cell) *Object {
	o := at.NewObject(at.Heap().runtime.Array)
	o.traits |= isArray | isTuple
	if len(items) > 0 {
		o.rare().items = items
		at.Heap().Reserve(4 * len(items))
	}
	return o
}

// NewArray returns an array of any length, each of whose elements is one of elements.
func (at At) NewArray(elements Cell) *Object {
	o := at.NewObject(at.Heap().runtime.Array)
	o.traits |= isArray
	at.Heap().appendTo(o, elements)
	return o
}

// IsArray reports whether o is an array.
func (o *Object) IsArray() bool { return o.is(isArray) }

// appendTo adds elements to an array at no particular index.
func (h *Heap) appendTo(array *Object, elements Cell) {
	if elements != 0 {
		h.Flow(elements, h.written(array, AnyIndex, Site{}).own)
	}
}

// Added returns the cell of what is written to an array's elements.
func (h *Heap) Added(array *Object) Cell { return h.slot(array, unindexed).own }

// Reshape says that an array's elements may have moved, or its length changed.
func (h *Heap) Reshape(array *Object) {
	if array.is(isTuple) {
		h.Add(h.slot(array, shape).own, Changed)
	}
}

// Items returns the elements of a tuple that has not changed.
func (h *Solution) Items(v Value) ([]Cell, bool) {
	if !v.In(Records) || !h.Object(v).is(isTuple) {
		return nil, false
	}
	o := h.Object(v)
	changes := o.find(shape)
	return o.items, changes == nil || !h.Holds(changes.own, Unknowns)
}

func (h *Heap) fillArray(s *slot) {
	o := s.owner
	index, isIndex := h.indexOf(s.name)
	switch {
	case s.name == lengthName:
		h.Add(s.own, AnyNumber)
	case s.name.isWildcard():
		h.Add(s.own, absent)
		for _, item := range o.items {
			h.Flow(item, s.own)
		}
	case o.is(isTuple):
		if isIndex && index < len(o.items) {
			h.Flow(o.items[index], s.own)
		} else {
			h.Add(s.own, absent)
		}
		h.Once(h.slot(o, shape).own, All, func() { h.Connect(h.slot(o, AnyIndex).own, s.own, raw|Derives) })
	default:
		h.Add(s.own, absent)
	}
}

// Sequence is the elements of whatever a cell holds.
type Sequence struct {
	// Exact is set if the first thing that the cell held was one tuple or short constant, whose elements are Items.
	Exact bool
	Items []Cell
	// Rest holds all other elements, such as those that are added later.
	Rest Cell
	// Changes holds Changed if Items are not the whole story, or mayHaveChanged if they merely may not be.
	Changes Cell
}

// filled waits for a cell to hold something that was meant.
type filled struct {
	heap *Heap
	work func()
}

// whenFilled runs work in the round after c first holds a value that is not weak, or else at last.
func (h *Heap) whenFilled(c Cell, work func()) {
	f := &filled{h, work}
	h.Watch(c, All&^(Nullish|Incidental|SpuriousValues), f)
	if f.stalled() {
		h.finishAtLast(f)
	}
}

func (f *filled) Arrive(Value)  { f.finish() }
func (f *filled) stalled() bool { return f.work != nil }

func (f *filled) finish() {
	if f.work != nil {
		f.heap.Soon(f.work)
		f.work = nil
	}
}

// Iterated calls then with what a loop over source gives.
func (at At) Iterated(source Cell, then func(Sequence)) { at.sequence(source, true, then) }

// Indexed calls then with the elements of source, an array or an object like one.
func (at At) Indexed(source Cell, then func(Sequence)) { at.sequence(source, false, then) }

func (at At) sequence(source Cell, iterated bool, then func(Sequence)) {
	h := at.Heap()
	elementsOf := at.Elements
	if iterated {
		elementsOf = at.Iterate
	}
	h.whenFilled(source, func() {
		var chosen Value
		var items []Cell
		exact := false
		if candidates := h.Meant(source); len(candidates) == 1 {
			chosen = candidates[0]
			items, exact = at.itemsOf(chosen)
		}
		if !exact {
			then(Sequence{Rest: elementsOf(source), Changes: h.Only(Changed)})
			return
		}
		s, others := Sequence{Exact: true, Items: items, Changes: at.Cell()}, at.Cell()
		s.Rest = at.Union(elementsOf(others))
		h.Derive(source, s.Rest)
		h.Each(source, All&^(Nullish|Incidental), func(v Value) {
			if v != chosen {
				h.Add(others, v)
				h.Add(s.Changes, changeFor(v))
			}
		})
		if chosen.In(Records) {
			s.followChanges(at, h.Object(chosen), iterated)
		}
		then(s)
	})
}

func changeFor(v Value) Value {
	if v.In(Weak) {
		return mayHaveChanged
	}
	return Changed
}

func (s Sequence) followChanges(at At, array *Object, iterated bool) {
	h := at.Heap()
	h.Flow(h.slot(array, shape).own, s.Changes)
	for _, added := range []Name{unindexed, unnamed} {
		h.Flow(h.slot(array, added).own, s.Rest)
		at.runGetters(h.slot(array, added).own, h.Only(array.Value), s.Rest)
	}
	if iterated {
		custom := at.customElements(array)
		h.Flow(custom, s.Rest)
		h.Each(custom, All, func(v Value) { h.Add(s.Changes, changeFor(v)) })
	}
}

func (at At) itemsOf(v Value) (items []Cell, exact bool) {
	h := at.Heap()
	if v.In(Records) {
		o := h.Object(v)
		return o.items, o.is(isTuple) && len(o.items) <= maxTuple && !h.Spent(at.In.Quota.budget)
	}
	text, constant := h.ConstantText(v)
	if !constant || len(text) > maxTuple {
		return nil, false
	}
	for _, character := range text {
		items = append(items, h.Only(h.NewText(string(character), at.Site)))
	}
	return items, true
}

// FromSequence returns an array with the elements of s.
func (at At) FromSequence(s Sequence) *Object {
	if !s.Exact {
		return at.NewArray(s.Rest)
	}
	h, array := at.Heap(), at.NewTuple(s.Items...)
	h.appendTo(array, s.Rest)
	h.Flow(s.Changes, h.slot(array, shape).own)
	return array
}

// Piece is one element of an array that is being built, or many if it is spread.
type Piece struct {
	Cell   Cell
	Spread bool
}

// BuildArray returns the array of pieces laid end to end.
func (at At) BuildArray(pieces []Piece) Cell {
	h, parts, waiting := at.Heap(), make([]Sequence, len(pieces)), 0
	for _, piece := range pieces {
		if piece.Spread {
			waiting++
		}
	}
	if waiting == 0 {
		items := make([]Cell, len(pieces))
		for i, piece := range pieces {
			items[i] = piece.Cell
		}
		return h.Only(at.NewTuple(items...).Value)
	}
	out := at.Cell()
	for i, piece := range pieces {
		if !piece.Spread {
			parts[i] = Sequence{Exact: true, Items: []Cell{piece.Cell}}
			continue
		}
		at.Iterated(piece.Cell, func(s Sequence) {
			parts[i] = s
			waiting--
			if waiting == 0 {
				h.Add(out, at.FromSequence(at.join(parts)).Value)
			}
		})
	}
	return out
}

func (at At) join(parts []Sequence) Sequence {
	h, whole := at.Heap(), Sequence{Exact: true, Rest: at.Cell(), Changes: at.Cell()}
	for _, part := range parts {
		whole.Exact, whole.Items = whole.Exact && part.Exact, append(whole.Items, part.Items...)
		h.Flow(part.Rest, whole.Rest)
		h.Flow(part.Changes, whole.Changes)
	}
	whole.Exact = whole.Exact && len(whole.Items) <= max(maxTuple, len(parts))
	if !whole.Exact {
		for _, item := range whole.Items {
			h.Flow(item, whole.Rest)
		}
	}
	return whole
}
