package heap

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// EachName calls watcher with each name that the objects in c have as their own, perhaps more than
// once, and with the value that has it. A wildcard stands for names that are not known.
func (h *Heap) EachName(c Cell, watcher func(Name, Value)) {
	h.Each(c, All&^(Nullish|Incidental), func(v Value) {
		h.eachNameOf(v, map[Value]bool{}, func(name Name) { watcher(name, v) })
	})
}

func (h *Heap) eachNameOf(v Value, visited map[Value]bool, watcher func(Name)) {
	if visited[v] {
		return
	}
	visited[v] = true
	switch {
	case v.In(Texts):
		watcher(AnyIndex)
		return
	case v.In(Primitives | Incidental):
		return
	case !v.In(Records | Functions | Promises):
		watcher(AnyName)
		return
	}
	o := h.Object(v)
	if o.is(isArray) {
		watcher(AnyIndex)
	}
	h.eachWritten(o, func(s *slot) {
		if s.name.isWildcardStore() {
			watcher(s.name - (unnamed - AnyName))
		} else if s.name.isSpelled() && h.names[s.name].class != 0 {
			watcher(s.name)
		}
	})
	for _, layer := range o.layers {
		h.Soon(func() { h.Each(layer, All, func(source Value) { h.eachNameOf(source, visited, watcher) }) })
	}
}

// Property is one of an object's own properties.
type Property struct {
	Name Name
	Site Site
	// Values are what it was given, and leave out what a spread under it would give.
	Values Cell
	// Certain is set if the object has it from its making.
	Certain bool
}

const (
	maxLayerDepth = 32
	// maxListed bounds the work of listing one object's properties.
	maxListed = 8192
)

// Properties returns v's own properties with a text for a key, in order, as they stand. It reports
// false if v is no plain object, has keys that are not known, or spreads one of several objects.
func (h *Heap) Properties(v Value) ([]Property, bool) {
	list := propertyList{heap: h, index: map[Name]int{}}
	if !list.add(v, 0, true) {
		return nil, false
	}
	// JavaScript lists integer keys first.
	slices.SortStableFunc(list.properties, func(a, b Property) int {
		return cmp.Compare(integerKey(h.Spelling(a.Name)), integerKey(h.Spelling(b.Name)))
	})
	return list.properties, true
}

func integerKey(name string) uint64 {
	if number, err := strconv.ParseUint(name, 10, 32); err == nil && (name == "0" || name[0] != '0') {
		return number
	}
	return 1 << 32
}

type propertyList struct {
	heap       *Heap
	properties []Property
	index      map[Name]int
	listed     int
}

func (l *propertyList) add(v Value, depth int, certain bool) bool {
	h := l.heap
	if !v.In(Records) || h.Object(v).is(isArray) || depth > maxLayerDepth {
		return false
	}
	o, before := h.Object(v), len(l.properties)
	for _, layer := range o.layers {
		sources := slices.DeleteFunc(h.Meant(layer), func(v Value) bool { return v.In(Booleans | Numbers) })
		if len(sources) > 1 || len(sources) == 1 && !l.add(sources[0], depth+1, certain && len(h.Values(layer)) == 1) || len(h.Values(layer)) == 0 {
			return false
		}
	}
	var own []*slot
	for _, s := range o.slots {
		switch at, exists := l.index[s.name]; {
		case s.name.isWildcardStore() && s.name != unsymbolled && len(h.Meant(s.own)) > 0:
			return false
		case s.definite && !s.written && exists && at >= before: // left out by a rest pattern
			l.properties[at].Name = 0
		case s.written && s.name.isSpelled() && h.names[s.name].class&(classWord|classNumber) != 0:
			own = append(own, s)
		}
	}
	slices.SortStableFunc(own, func(a, b *slot) int { return h.compareSlots(a, b) })
	for _, s := range own {
		property := Property{s.name, s.site, s.own, s.definite && certain}
		if at, exists := l.index[s.name]; exists && l.properties[at].Name != 0 {
			property.Certain = property.Certain || l.properties[at].Certain
			l.properties[at] = property
		} else {
			l.index[s.name], l.properties = len(l.properties), append(l.properties, property)
		}
	}
	if depth == 0 {
		l.properties = slices.DeleteFunc(l.properties, func(p Property) bool { return p.Name == 0 })
	}
	l.listed += 1 + len(own)
	return l.listed <= maxListed
}

// compareSlots keeps the order of a literal, and puts what is assigned later in the order of the source.
func (h *Heap) compareSlots(a, b *slot) int {
	switch {
	case a.definite && b.definite:
		return 0
	case a.definite:
		return -1
	case b.definite:
		return 1
	}
	return cmp.Or(a.site.Compare(b.site), h.keySite(a).Compare(h.keySite(b)), cmp.Compare(h.Spelling(a.name), h.Spelling(b.name)))
}

// keySite orders the properties that one assignment writes, by where their values were made.
func (h *Heap) keySite(s *slot) (first Site) {
	for _, v := range h.Values(s.own) {
		if site := h.SiteOf(v); site.Compare(first) < 0 {
			first = site
		}
	}
	return first
}

// SiteOf returns where v is written or made, or the zero Site.
func (h *Heap) SiteOf(v Value) Site {
	switch {
	case v.In(Objects):
		return h.Object(v).Site
	case v.In(Texts):
		return h.Text(v).Site
	}
	return Site{}
}

// Meant returns the values of c that are not weak.
func (h *Heap) Meant(c Cell) (values []Value) {
	for _, v := range h.Values(c) {
		if v.In(All &^ Weak) {
			values = append(values, v)
		}
	}
	return values
}

// OwnKeys returns an array with an element for each of the objects' own keys. element makes it
// from the key and the property's values, which are 0 unless withValues is set.
func (at At) OwnKeys(objects Cell, withValues bool, element func(key, values Cell) Cell) Cell {
	h, out := at.Heap(), at.Cell()
	elementFor := func(name Name, from, elements Cell) Cell {
		key, values := h.Only(at.KeyValue(name)), Cell(0)
		if name.isWildcard() {
			key = at.Cell(AnyText)
			h.Derive(at.Load(from, Keys), key)
		}
		if withValues {
			values = at.loadOwn(from, name)
		}
		if name.isWildcard() {
			h.Listings = append(h.Listings, Listing{at.Site, objects, key, values, elements})
		}
		return element(key, values)
	}
	h.whenFilled(objects, func() {
		h.AtRest(RankShapes, func() {
			var chosen Value
			var properties []Property
			if candidates := h.Meant(objects); len(candidates) == 1 {
				if listed, exact := h.Properties(candidates[0]); exact && len(listed) <= maxTuple {
					chosen, properties = candidates[0], listed
				}
			}
			// The other tasks of this rank must see the heap as it is now.
			h.Soon(func() { h.Add(out, at.keyArray(objects, chosen, properties, elementFor).Value) })
		})
	})
	return out
}

func (at At) keyArray(objects Cell, chosen Value, properties []Property, elementFor func(name Name, from, elements Cell) Cell) *Object {
	h, listed := at.Heap(), map[Name]bool{}
	array := at.NewArray(0)
	if chosen != 0 {
		var items []Cell
		for _, property := range properties {
			listed[property.Name] = true
			items = append(items, elementFor(property.Name, h.Only(chosen), 0))
		}
		array = at.NewTuple(items...)
		for _, property := range properties {
			if !property.Certain || h.Object(chosen).is(isHidden) {
				h.Add(h.Internal(array, shape), Stray)
			}
			h.Once(property.Values, absence, func() { h.Add(h.Internal(array, shape), Stray) })
		}
	}
	others := h.written(array, AnyIndex, at.Site).own
	h.Derive(objects, others)
	// Keys that are found later have no place of their own, so one element stands for them all.
	owners, open := at.Cell(), false
	h.EachName(objects, func(name Name, owner Value) {
		if owner == chosen && listed[name] || h.IsSymbol(name) {
			return
		}
		if changes := h.Internal(array, shape); owner == chosen && name.isWildcard() {
			h.Each(at.loadUnnamed(h.Only(owner), name), All, func(v Value) { h.Add(changes, changeFor(v)) })
		} else {
			h.Add(changes, changeFor(owner))
		}
		if h.Add(owners, owner); !open {
			open = true
			h.Flow(elementFor(AnyName, owners, others), others)
		}
	})
	return array
}

// LoopKeys returns an array of the keys that `for … in` gives.
func (at At) LoopKeys(objects Cell) Cell {
	h, keys := at.Heap(), at.OwnKeys(objects, false, func(key, _ Cell) Cell { return key })
	h.Each(objects, Records|Functions, func(v Value) {
		h.Once(h.slot(h.Object(v), Prototypes).own, All&^Nullish, func() { at.Store(keys, AnyIndex, h.Only(AnyText)) })
	})
	return keys
}

// loadOwn is Load without inheritance.
func (at At) loadOwn(base Cell, name Name) Cell {
	h, l := at.Heap(), at.newLoad(Present, base, base)
	h.Derive(base, l.out)
	h.Each(base, All, func(v Value) {
		switch {
		case v.In(Objects):
			h.Connect(h.slot(h.Object(v).canonical(), name).own, l.out, (All|markers|Derives)&^Incidental)
		case v.In(Unknowns | Blurs):
			h.Add(l.out, v)
		case v.In(Texts):
			h.Add(l.out, AnyText)
		}
	})
	return l.out
}

// CopyProperties assigns the own properties of sources to targets, each under its name.
func (at At) CopyProperties(targets, sources Cell) {
	h, copied := at.Heap(), map[Name]bool{}
	copyOne := func(name Name) {
		if h.Spent(at.In.Pool.budget) {
			name = 0 // all that are left go as one
		}
		if copied[name] {
			return
		}
		switch copied[name] = true; {
		case name == 0:
			at.Store(targets, AnyName, at.loadOwn(sources, AnyName))
		case name.isWildcard():
			at.Store(targets, Keys, at.Load(sources, Keys))
			values := at.loadUnnamed(sources, name)
			at.Store(targets, name, values)
			h.Listings = append(h.Listings, Listing{Site: at.Site, Objects: sources, Values: values})
		default:
			at.Store(targets, name, at.loadOwn(sources, name))
		}
	}
	// Later, since copies can be chained as deeply as a program is long.
	h.EachName(sources, func(name Name, _ Value) { h.Soon(func() { copyOne(name) }) })
}

// loadUnnamed returns the own properties of base whose names are not known.
func (at At) loadUnnamed(base Cell, wildcard Name) Cell {
	h, others := at.Heap(), at.Cell()
	out := at.Union(at.loadOwn(others, wildcard))
	h.Derive(base, out)
	h.Each(base, All, func(v Value) {
		if v.In(Records|Functions) && len(h.Object(v).layers) == 0 && !h.Object(v).is(isArray) {
			h.Flow(h.slot(h.Object(v), wildcard+(unnamed-AnyName)).own, out)
		} else {
			h.Add(others, v)
		}
	})
	return out
}

// maxKeptDepth bounds the copies of copies in which Kept sees what is replaced or omitted.
const maxKeptDepth = 3

// Kept calls keep with the cells whose contents o shows, which leaves out its private fields. Of a plain object that was spread
// into it, those are the properties that it neither replaces nor omits. The spread's own cell then comes with whole unset.
func (h *Heap) Kept(o *Object, keep func(c Cell, whole bool)) { h.keptUnder(o, nil, keep) }

func (h *Heap) keptUnder(o *Object, above []*Object, keep func(Cell, bool)) {
	for _, item := range o.items {
		keep(item, true)
	}
	if o.mixer != nil {
		keep(o.mixer.pool, true)
	}
	for _, s := range o.slots {
		isReplaced := slices.ContainsFunc(above, func(other *Object) bool { return other.find(s.name) != nil && other.find(s.name).definite })
		if s.written && !isReplaced && !strings.HasPrefix(h.Spelling(s.name), PrivatePrefix) {
			keep(s.own, true)
		}
	}
	for _, layer := range o.layers {
		isPlain := len(above) < maxKeptDepth && (len(above) == 0 || len(h.Values(layer)) <= 2) && !slices.ContainsFunc(h.Values(layer), func(v Value) bool {
			return v.In(Objects) && (!v.In(Records) || h.Object(v).is(isArray) || len(h.Object(v).slots) > maxTuple)
		})
		if keep(layer, !isPlain); !isPlain {
			continue
		}
		for _, v := range h.Values(layer) {
			if v.In(Records) {
				h.keptUnder(h.Object(v), append(above, o), keep)
			}
		}
	}
}
