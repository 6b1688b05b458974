package heap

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
		h.AtRest(rankShapes, func() {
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
			if !property.certain || h.Object(chosen).is(isHidden) {
				h.Add(h.Internal(array, shape), mayHaveChanged)
			}
			h.Once(property.Values, absence, func() { h.Add(h.Internal(array, shape), mayHaveChanged) })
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
		h.Add(owners, owner)
		if !open {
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
		if h.Spent(at.In.Quota.budget) {
			name = 0 // all that are left go as one
		}
		if copied[name] {
			return
		}
		copied[name] = true
		switch {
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
