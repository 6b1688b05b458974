package heap

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
)

// accessor stands in a property's cell for its getters and setters.
type accessor struct {
	get, set Cell
	// holder has both as its parts. It escapes in the accessor's place.
	holder *Object
}

// DefineAccessor gives each target a property with getters and setters, either of which may be 0.
func (at At) DefineAccessor(targets, keys, getters, setters Cell) {
	h := at.Heap()
	marker := h.Constant(h.newAccessor(at.Site, at.In.Quota.budget, getters, setters))
	h.EachKey(keys, func(name Name) { at.store(targets, name, marker, true) })
}

// DeclareAccessor is DefineAccessor for a property that o has from its making.
func (h *Heap) DeclareAccessor(o *Object, name Name, getters, setters Cell, site Site) {
	h.Add(h.Declare(o, name, site), h.newAccessor(site, o.budget, getters, setters))
}

func (h *Heap) newAccessor(site Site, budget solve.Budget, getters, setters Cell) Value {
	holder := h.newObject(kindObject, site, budget, nil)
	holder.traits, holder.rare().items = isFrozen, []Cell{getters, setters}
	h.accessors = append(h.accessors, &accessor{getters, setters, holder})
	return solve.NewValue(kindAccessor, len(h.accessors)-1)
}

func (at At) runGetter(marker Value, this, out Cell) {
	h := at.Heap()
	if getters := h.accessors[marker.Index()].get; getters != 0 {
		h.Flow(at.CallBack(getters, this), out)
	} else {
		h.Add(out, Undefined)
	}
}

func (at At) runGetters(properties, this, out Cell) {
	at.Heap().Each(properties, accessors, func(marker Value) { at.runGetter(marker, this, out) })
}

// Accessors returns the getters and setters of each target's property, inherited ones included.
func (at At) Accessors(targets, keys Cell) (getters, setters Cell) {
	h := at.Heap()
	getters, setters = at.Cell(Undefined), at.Cell(Undefined)
	h.EachKey(keys, func(name Name) {
		h.Each(targets, Objects, func(target Value) {
			h.Each(h.lookupAccessors(h.Object(target), name), accessors, func(marker Value) {
				h.Flow(h.accessors[marker.Index()].get, getters)
				h.Flow(h.accessors[marker.Index()].set, setters)
			})
		})
	})
	h.Connect(targets, getters, Opaque)
	h.Connect(targets, setters, Opaque)
	return getters, setters
}

// Given returns what the property with the cell c has been seen to give, getters included, and whether it may have been deleted.
func (h *Solution) Given(c Cell) (values []Value, missing bool) {
	for _, v := range h.Values(c) {
		if !v.In(accessors) {
			values, missing = append(values, v), missing || v == absent
			continue
		}
		for _, getter := range h.Values(h.accessors[v.Index()].get) {
			if !getter.In(Functions) || h.Object(getter).Function.Code == nil {
				values = append(values, getter)
				continue
			}
			for _, a := range h.Object(getter).Function.Activations {
				values = append(values, h.Values(a.Returns)...)
			}
		}
	}
	return slices.DeleteFunc(values, func(v Value) bool { return v == absent }), missing
}

// lookupAccessors is lookup for a caller that wants only accessors.
func (h *Heap) lookupAccessors(o *Object, name Name) Cell {
	if name.isWildcard() {
		name = anyAccessor
	}
	return h.lookup(o, name)
}

// Holder returns the object that v is, or for an accessor, the one that has its functions. It is nil for any other value.
func (h *Solution) Holder(v Value) *Object {
	switch {
	case v.In(accessors):
		return h.accessors[v.Index()].holder
	case v.In(Objects):
		return h.Object(v)
	}
	return nil
}
