package lockfile

import (
	"fmt"
	"strings"
)

type pnpmDependencies[T any] struct {
	Required    map[string]T `yaml:"dependencies"`
	Optional    map[string]T `yaml:"optionalDependencies"`
	Development map[string]T `yaml:"devDependencies"`
}

func (d pnpmDependencies[T]) tables() []map[string]T {
	return []map[string]T{d.Required, d.Optional, d.Development}
}

type pnpmFile struct {
	Version   string `yaml:"lockfileVersion"`
	Importers map[string]pnpmDependencies[struct{ Version string }]
	Packages  map[string]struct{ Resolution struct{ Integrity string } }
	// The keys of Snapshots are those of Packages, and then a patch and the peers in brackets.
	Snapshots map[string]pnpmDependencies[string]
}

func pnpmTree(text string, _ Overrides) (*Tree, error) {
	var file pnpmFile
	if err := DecodeYAML(text, &file); !strings.HasPrefix(file.Version, "9.") && (err == nil || file.Version != "") {
		return nil, fmt.Errorf("its lockfileVersion is %q, not the 9 that pnpm writes since its version 9", file.Version)
	} else if err != nil {
		return nil, err
	}
	tree, byKey := &Tree{}, map[string]*Package{}
	for key := range file.Snapshots {
		id, _, _ := strings.Cut(key, "(")
		locked := treePackage(id, file.Packages[id].Resolution.Integrity)
		if strings.HasPrefix(key, id+"(patch_hash=") {
			locked.Unlike = patched
		}
		byKey[key], locked.Dir, tree.packages = locked, key, append(tree.packages, locked)
	}
	follow := func(name, reference string) *Package {
		if found := byKey[name+"@"+reference]; found != nil {
			return found
		}
		return byKey[reference] // an alias
	}
	for key, snapshot := range file.Snapshots {
		for _, table := range snapshot.tables() {
			for name, reference := range table {
				byKey[key].need(name, follow(name, reference))
			}
		}
	}
	tree.find = func(dir, name, _ string) *Package {
		for _, table := range file.Importers[dir].tables() {
			if dependency, found := table[name]; found {
				return follow(name, dependency.Version)
			}
		}
		return nil
	}
	return tree, nil
}
