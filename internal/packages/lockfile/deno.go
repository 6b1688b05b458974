package lockfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// DenoFile is the name of Deno's lockfile.
const DenoFile = "deno.lock"

// Deno is the part of a deno.lock that pins packages. It encodes no address.
type Deno struct {
	Version    string               `json:"version"`
	Specifiers map[string]string    `json:"specifiers,omitempty"`
	JSR        map[string]DenoEntry `json:"jsr,omitempty"`
	NPM        map[string]DenoEntry `json:"npm,omitempty"`

	// tarballs are the addresses that the user's registry gave, by name@version.
	tarballs map[string]string
}

// DenoEntry is one package. Its key is name@version, which for npm may go on with "_" and its peers.
type DenoEntry struct {
	Integrity            string   `json:"integrity"`
	Dependencies         []string `json:"dependencies,omitempty"`
	OptionalDependencies []string `json:"optionalDependencies,omitempty"`
	OptionalPeers        []string `json:"optionalPeers,omitempty"`
	OS                   []string `json:"os,omitempty"`
	CPU                  []string `json:"cpu,omitempty"`
	Deprecated           bool     `json:"deprecated,omitempty"`
	Scripts              bool     `json:"scripts,omitempty"`
	Bin                  bool     `json:"bin,omitempty"`
}

// NewDeno returns a lock that pins nothing.
func NewDeno() *Deno {
	return &Deno{Version: "5", Specifiers: map[string]string{}, JSR: map[string]DenoEntry{}, NPM: map[string]DenoEntry{}}
}

// ParseDeno reads a deno.lock.
func ParseDeno(text string) (*Deno, error) {
	var header struct{ Version any }
	if err := json.Unmarshal([]byte(text), &header); err != nil {
		return nil, err
	}
	if header.Version != "4" && header.Version != "5" {
		return nil, fmt.Errorf("its version is %v, not 4 or 5", cmp.Or[any](header.Version, 1))
	}
	file := NewDeno()
	return file, json.Unmarshal([]byte(text), file)
}

// SplitKey reads the key of an npm package in a deno.lock, and leaves out its peers.
func SplitKey(id string) (name, version string) {
	name, version = splitVersion(id)
	version, _, _ = strings.Cut(version, "_")
	return name, version
}

func (d *Deno) pin(id string) Pin {
	name, version := SplitKey(id)
	return Pin{NPM, name, version, d.NPM[id].Integrity}
}

// denoDir is where Deno installs npm's packages.
const denoDir = "node_modules/.deno"

// DenoDir is where Deno installs a version of an npm package. That of a further copy, with other peers, ends in "_" and a number.
func DenoDir(name, version string) string {
	return path.Join(denoDir, strings.ReplaceAll(name, "/", "+")+"@"+version, "node_modules", name)
}

// JSRFolder is the folder of node_modules in which JSR's packages are taken to be.
const JSRFolder = ".jsr"

// Lock lays the packages out as Deno would: each in a directory of its own, beside links to its dependencies.
func (d *Deno) Lock() *Lock {
	lock, byID, byName := newLock(), map[string]*Package{}, map[string]*Package{}
	for key, entry := range d.JSR {
		name, version := splitVersion(key)
		if pin := (Pin{JSR, name, version, entry.Integrity}); pin.valid() {
			byID[JSR+":"+key] = &Package{Pin: pin, Dir: path.Join("node_modules", JSRFolder, key)}
		}
	}
	ids, copies := slices.Sorted(maps.Keys(d.NPM)), map[string]int{}
	for _, id := range ids {
		if pin, entry := d.pin(id), d.NPM[id]; pin.valid() {
			name, version := pin.Name, pin.Version
			copies[pin.String()]++
			if copies[pin.String()] > 1 {
				version += fmt.Sprint("_", copies[pin.String()]-1)
			}
			locked := &Package{Pin: pin, Dir: DenoDir(name, version), forOnePlatform: len(entry.OS)+len(entry.CPU) > 0}
			byID[NPM+":"+id], byName[name] = locked, locked
			// A package may import one that it does not declare.
			lock.Dirs[path.Join(denoDir, "node_modules", name)] = locked
		}
	}
	for _, id := range ids {
		locked, entry := byID[NPM+":"+id], d.NPM[id]
		if locked == nil {
			continue
		}
		for _, dependency := range slices.Concat(entry.Dependencies, entry.OptionalDependencies, entry.OptionalPeers) {
			name, version := splitVersion(dependency)
			needed := cmp.Or(byID[version], byID[NPM+":"+dependency], byName[dependency]) // the first is for alias@npm:name@version
			if needed != nil && ValidName(name) {
				locked.need(name, needed)
				lock.Dirs[strings.TrimSuffix(locked.Dir, locked.Name)+name] = needed
			}
		}
	}
	for _, locked := range byID {
		lock.Dirs[locked.Dir] = locked
	}
	for key, version := range d.Specifiers {
		registry, rest, _ := strings.Cut(key, ":")
		name, versions := splitVersion(rest)
		if locked := byID[registry+":"+name+"@"+version]; locked != nil {
			lock.Specifiers[NewSpecifier(registry, name, versions)] = locked
		}
	}
	return lock
}

// Add pins a package, with the packages that its imports of bare names lead to.
func (d *Deno) Add(pin Pin, needs map[string]Pin) {
	if pin.Registry == JSR {
		d.JSR[pin.String()] = DenoEntry{Integrity: pin.Integrity}
		return
	}
	entry := DenoEntry{Integrity: pin.SRI()}
	for _, name := range slices.Sorted(maps.Keys(needs)) {
		entry.Dependencies = append(entry.Dependencies, edge{name, needs[name].String()}.String())
	}
	d.NPM[pin.String()] = entry
}

// commentPrefix starts the line of a published mod.ts that holds its lock.
const commentPrefix = "// triggerfish-lock: "

// Comment returns the lock as one line for the end of a mod.ts.
func (d *Deno) Comment() string {
	encoded, _ := json.Marshal(d) // strings always encode
	return commentPrefix + string(encoded) + "\n"
}

// InComment returns the lock on the last line of a mod.ts.
func InComment(code string) (text string, found bool) {
	code = strings.TrimRight(code, " \t\r\n")
	return strings.CutPrefix(code[strings.LastIndexByte(code, '\n')+1:], commentPrefix)
}
