package heap

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// This file lists what an object has, as it stands.

// Property is one of an object's own properties.
type Property struct {
	Name Name
	Site Site
	// Values are what it was given, and leave out what a spread under it would give.
	Values Cell
	// certain is set if the object has it from its making.
	certain bool
}

const (
	maxLayerDepth = 32
	// maxListed bounds the work of listing one object's properties.
	maxListed = 8192
)

// Properties returns v's own properties with a text for a key, in order, as they stand. It reports
// false if v is no plain object, has keys that are not known, or spreads one of several objects.
func (h *Solution) Properties(v Value) ([]Property, bool) {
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
	heap       *Solution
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
		if len(sources) > 1 || len(sources) == 1 && !l.add(sources[0], depth+1, certain && len(h.Values(layer)) == 1) ||
			len(h.Values(layer)) == 0 {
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
			property.certain = property.certain || l.properties[at].certain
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
func (h *Solution) compareSlots(a, b *slot) int {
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
func (h *Solution) keySite(s *slot) (first Site) {
	for _, v := range h.Values(s.own) {
		if site := h.SiteOf(v); site.Compare(first) < 0 {
			first = site
		}
	}
	return first
}

// SiteOf returns where v is written or made, or the zero Site.
func (h *Solution) SiteOf(v Value) Site {
	switch {
	case v.In(Objects):
		return h.Object(v).Site
	case v.In(Texts):
		return h.Text(v).Site
	}
	return Site{}
}

// Meant returns the values of c that are not weak.
func (h *Solution) Meant(c Cell) (values []Value) {
	for _, v := range h.Values(c) {
		if v.In(All &^ Weak) {
			values = append(values, v)
		}
	}
	return values
}

// maxShownDepth bounds the copies of copies in which Kept sees what is replaced or omitted.
const maxShownDepth = 3

// ShownParts calls keep with the cells whose contents o shows, which leaves out its private fields. Of a plain object that was spread
// into it, those are the properties that it neither replaces nor omits. The spread's own cell then comes with whole unset.
func (h *Solution) ShownParts(o *Object, keep func(c Cell, whole bool)) { h.shownUnder(o, nil, keep) }

func (h *Solution) shownUnder(o *Object, above []*Object, keep func(Cell, bool)) {
	for _, item := range o.items {
		keep(item, true)
	}
	if o.mixer != nil {
		keep(o.mixer.contents, true)
	}
	for _, s := range o.slots {
		isReplaced := slices.ContainsFunc(above, func(other *Object) bool { return other.find(s.name) != nil && other.find(s.name).definite })
		if s.written && !isReplaced && !strings.HasPrefix(h.Spelling(s.name), PrivatePrefix) {
			keep(s.own, true)
		}
	}
	for _, layer := range o.layers {
		isPlain := len(above) < maxShownDepth && (len(above) == 0 || len(h.Values(layer)) <= 2) &&
			!slices.ContainsFunc(h.Values(layer), func(v Value) bool {
				return v.In(Objects) && (!v.In(Records) || h.Object(v).is(isArray) || len(h.Object(v).slots) > maxTuple)
			})
		keep(layer, !isPlain)
		if !isPlain {
			continue
		}
		for _, v := range h.Values(layer) {
			if v.In(Records) {
				h.shownUnder(h.Object(v), append(above, o), keep)
			}
		}
	}
}
