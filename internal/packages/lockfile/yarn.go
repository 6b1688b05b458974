package lockfile

import (
	"fmt"
	"strings"
)

// yarnEntry has the fields of both formats: Yarn 1 writes Resolved and Integrity, and later ones write Resolution.
type yarnEntry struct {
	Version, Resolved, Integrity, Resolution string
	Dependencies                             map[string]string
	Optional                                 map[string]string `yaml:"optionalDependencies"`
}

// yarnLock has its packages by each name@range that leads to one. A workspace's member is nil.
type yarnLock struct {
	packages map[string]*Package
	// resolutions are for Yarn 2 and later, which list a package under the range that replaces the declared one.
	resolutions Overrides
}

func yarnTree(text string, overrides Overrides) (*Tree, error) {
	lock, entries := yarnLock{packages: map[string]*Package{}}, map[string]yarnEntry{}
	var err error
	if strings.Contains("\n"+text, "\n__metadata:") {
		lock.resolutions, err = overrides, DecodeYAML(text, &entries)
		delete(entries, "__metadata")
	} else {
		entries, err = classicEntries(text)
	}
	if err != nil {
		return nil, err
	}
	tree, byKey := &Tree{lacksPeers: true}, map[string]*Package{}
	for key, entry := range entries {
		descriptors := strings.Split(key, ", ")
		if locked := entry.locked(descriptors[0]); locked != nil {
			byKey[key], locked.Dir, tree.packages = locked, key, append(tree.packages, locked)
		}
		for _, descriptor := range descriptors {
			lock.packages[descriptor] = byKey[key]
		}
	}
	for key, locked := range byKey {
		for _, table := range []map[string]string{entries[key].Dependencies, entries[key].Optional} {
			for name, versions := range table {
				locked.need(name, lock.follow(locked, name, versions))
			}
		}
	}
	tree.find = func(_, name, versions string) *Package { return lock.follow(nil, name, versions) }
	return tree, nil
}

func (e yarnEntry) locked(descriptor string) *Package {
	if e.Resolution != "" {
		name, reference := splitVersion(e.Resolution)
		if strings.HasPrefix(reference, "workspace:") {
			return nil
		}
		reference, _, _ = strings.Cut(reference, "::")
		return treePackage(name+"@"+strings.TrimPrefix(reference, "npm:"), "")
	}
	wanted := Dependency(splitVersion(descriptor))
	isArchive := strings.HasPrefix(e.Resolved, "http") && (e.Integrity != "" || strings.Contains(e.Resolved, ".tgz"))
	if !wanted.Valid() || !isArchive {
		return treePackage(wanted.Name, "")
	}
	return treePackage(wanted.Name+"@"+e.Version, e.Integrity)
}

func (l yarnLock) follow(parent *Package, name, versions string) *Package {
	versions = strings.TrimPrefix(l.resolutions.replacing(parent, name, versions), "npm:")
	for _, descriptor := range []string{name + "@" + versions, name + "@npm:" + versions} {
		if locked, listed := l.packages[descriptor]; listed {
			return locked
		}
	}
	switch {
	case strings.HasPrefix(versions, "patch:"):
		return &Package{Pin: Pin{Registry: NPM, Name: name}, Unlike: patched}
	case strings.Contains(versions, ":") && !Dependency(name, "npm:"+versions).Valid():
		return treePackage(name, "")
	}
	return nil
}

// classicEntries reads the format of Yarn 1, which is YAML but for its quotes and colons.
func classicEntries(text string) (map[string]yarnEntry, error) {
	entries, key := map[string]yarnEntry{}, ""
	var table map[string]string
	for i, line := range strings.Split(strings.ReplaceAll(text, `"`, ""), "\n") {
		content := strings.TrimSpace(line)
		name, value, _ := strings.Cut(content, " ")
		entry := entries[key]
		switch {
		case content == "" || content[0] == '#':
			continue
		case line[0] != ' ' && strings.HasSuffix(content, ":"):
			key, entry = strings.TrimSuffix(content, ":"), yarnEntry{Dependencies: map[string]string{}}
		case line[0] != ' ' || key == "":
			return nil, fmt.Errorf("its line %d is not as Yarn writes it", i+1)
		case strings.HasPrefix(line, "    "):
			if table != nil {
				table[name] = value
			}
		case name == "dependencies:" || name == "optionalDependencies:":
			table = entry.Dependencies
		default:
			table = nil
			fields := map[string]*string{"version": &entry.Version, "resolved": &entry.Resolved, "integrity": &entry.Integrity}
			if field := fields[name]; field != nil {
				*field = value
			}
		}
		entries[key] = entry
	}
	return entries, nil
}
