package lockfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// edge is a dependency in a deno.lock: the name that is imported, and the key of the package.
type edge struct{ name, id string }

func (e edge) String() string {
	if name, _ := splitVersion(e.id); name != e.name {
		return e.name + "@" + NPM + ":" + e.id
	}
	return e.id
}

func (e *DenoEntry) lists() []*[]string {
	return []*[]string{&e.Dependencies, &e.OptionalDependencies, &e.OptionalPeers}
}

// idsByName returns the keys of npm's packages. A dependency is written as its name alone if that has one key.
func (d *Deno) idsByName() map[string][]string {
	ids := map[string][]string{}
	for _, id := range slices.Sorted(maps.Keys(d.NPM)) {
		name, _ := splitVersion(id)
		ids[name] = append(ids[name], id)
	}
	return ids
}

func parseEdge(text string, ids map[string][]string) edge {
	name, version := splitVersion(text)
	if id, isAlias := strings.CutPrefix(version, NPM+":"); isAlias {
		return edge{name, id}
	} else if version == "" && len(ids[name]) > 0 {
		return edge{name, ids[name][0]}
	}
	return edge{name, text}
}

// spell writes each dependency in full, so that packages can be added, or else as briefly as Deno does.
func (d *Deno) spell(inFull bool) {
	ids := d.idsByName()
	for id, entry := range d.NPM {
		for _, list := range entry.lists() {
			for i, text := range *list {
				needed := parseEdge(text, ids)
				if (*list)[i] = needed.String(); !inFull && slices.Equal(ids[needed.name], []string{needed.id}) {
					(*list)[i] = needed.name
				}
			}
		}
		d.NPM[id] = entry
	}
}

func specifierOf(key string) Specifier {
	registry, rest, _ := strings.Cut(key, ":")
	name, versions := splitVersion(rest)
	return NewSpecifier(registry, name, versions)
}

// Drop removes the specifiers that pick takes, and the packages that only they lead to.
func (d *Deno) Drop(pick func(Specifier) bool) {
	var pending []string
	dropped, kept := map[string]bool{}, map[string]bool{}
	for key, version := range d.Specifiers {
		switch specifier := specifierOf(key); {
		case pick(specifier):
			dropped[specifier.Registry+":"+specifier.Name+"@"+version] = true
			delete(d.Specifiers, key)
		case specifier.Registry == NPM:
			pending = append(pending, specifier.Name+"@"+version)
		default:
			kept[JSR+":"+specifier.Name+"@"+version] = true
		}
	}
	maps.DeleteFunc(d.JSR, func(id string, _ DenoEntry) bool { return dropped[JSR+":"+id] && !kept[JSR+":"+id] })
	for ids := d.idsByName(); len(pending) > 0; pending = pending[1:] {
		if entry := d.NPM[pending[0]]; !kept[pending[0]] {
			kept[pending[0]] = true
			for _, text := range slices.Concat(entry.Dependencies, entry.OptionalDependencies, entry.OptionalPeers) {
				pending = append(pending, parseEdge(text, ids).id)
			}
		}
	}
	maps.DeleteFunc(d.NPM, func(id string, _ DenoEntry) bool { return !kept[id] })
}

// OfNPM returns the specifiers of npm's packages, and the exact version of each package.
func (d *Deno) OfNPM() (specifiers, versions []Specifier) {
	for _, key := range slices.Sorted(maps.Keys(d.Specifiers)) {
		if specifier := specifierOf(key); specifier.Registry == NPM && specifier.Valid() {
			specifiers = append(specifiers, specifier)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(d.NPM)) {
		if pin := d.pin(id); pin.valid() {
			versions = append(versions, pin.exact())
		}
	}
	return specifiers, versions
}

// TakeNPM replaces npm's packages with those that another lock has for the same specifiers.
func (d *Deno) TakeNPM(other *Deno) {
	answers := map[Specifier]string{}
	for key, version := range other.Specifiers {
		answers[specifierOf(key)] = version
	}
	for key := range d.Specifiers {
		if specifier := specifierOf(key); specifier.Registry == NPM {
			d.Specifiers[key] = answers[specifier]
		}
	}
	maps.DeleteFunc(d.Specifiers, func(_, version string) bool { return version == "" })
	d.NPM = other.NPM
	d.KeepTarballs(other)
	d.Drop(func(Specifier) bool { return false })
}

// Keep pins what other managers chose, with each package's dependencies as they have them. known has the registry's word on each
// of the Versions. A package has one entry, which is as the first choice that leads to it has it.
func (d *Deno) Keep(choices []Choice, known *Deno) {
	d.spell(true)
	k := keeper{d, known, known.idsByName(), map[string]bool{}}
	top, answers := &Package{}, map[Specifier]string{}
	for _, choice := range slices.Backward(choices) {
		top.need(choice.Package.Name, choice.Package)
	}
	for _, choice := range choices {
		if choice.Package.Name == choice.Specifier.Name && k.add(choice.Package, choice.Tree, []*Package{top}) {
			answers[choice.Specifier] = cmp.Or(answers[choice.Specifier], choice.Package.Version)
		}
	}
	maps.DeleteFunc(d.Specifiers, func(key, _ string) bool { return answers[specifierOf(key)] != "" })
	for specifier, version := range answers {
		d.Specifiers[specifier.key()] = version
	}
	d.Drop(func(Specifier) bool { return false })
	d.spell(false)
	d.KeepTarballs(known)
}

type keeper struct {
	lock, known *Deno
	ids         map[string][]string
	added       map[string]bool
}

// add reports whether the registry has the package. above are those that lead to it, of which the nearest provides a peer.
func (k keeper) add(locked *Package, tree *Tree, above []*Package) bool {
	at := slices.IndexFunc(k.ids[locked.Name], func(id string) bool { return k.known.pin(id).Version == locked.Version })
	if at < 0 || k.added[locked.String()] {
		return at >= 0
	}
	k.added[locked.String()] = true
	entry, unlisted := k.known.NPM[k.ids[locked.Name][at]], maps.Clone(locked.Needs)
	link := func(list *[]string, name string) {
		needed := locked.Needs[name]
		for i := len(above) - 1; needed == nil && tree.lacksPeers && i >= 0; i-- {
			if needed = above[i].Needs[name]; needed == nil && above[i].Name == name {
				needed = above[i]
			}
		}
		if needed != nil && k.add(needed, tree, append(above, locked)) {
			*list = append(*list, edge{name, needed.String()}.String())
		}
	}
	for _, list := range entry.lists() {
		listed := *list
		*list = nil
		for _, text := range listed {
			name, _ := splitVersion(text)
			delete(unlisted, name)
			link(list, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unlisted)) {
		link(&entry.Dependencies, name)
	}
	k.lock.NPM[locked.String()] = entry
	return true
}
