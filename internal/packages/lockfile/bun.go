package lockfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/tailscale/hujson"
)

// maxBunValues bounds the nesting, which the parser of trailing commas does not.
const maxBunValues = 200_000

func bunTree(text string, _ Overrides) (*Tree, error) {
	var file struct {
		LockfileVersion int
		Workspaces      map[string]struct{ Name string }
		// A registry's package is [name@version, address, dependencies, digest]. Its key is the names that lead to it.
		Packages map[string][]json.RawMessage
	}
	if strings.Count(text, "[")+strings.Count(text, "{") > maxBunValues {
		return nil, errors.New("it holds too many arrays and objects")
	}
	plain, err := hujson.Standardize([]byte(text))
	if err == nil {
		err = json.Unmarshal(plain, &file)
	}
	if err != nil {
		return nil, err
	} else if file.LockfileVersion > 3 {
		return nil, fmt.Errorf("its lockfileVersion is %d, not 3 or lower", file.LockfileVersion)
	}
	tree, dirs, entries := &Tree{}, map[string]*Package{}, map[*Package]npmEntry{}
	for key, fields := range file.Packages {
		var id, integrity string
		var entry struct {
			npmEntry
			Bundled bool
		}
		for i, into := range []any{&id, nil, &entry, &integrity} {
			if i < len(fields) && into != nil {
				_ = json.Unmarshal(fields[i], into) // other kinds of package have other fields
			}
		}
		dir := bunDir(key)
		if dirs[dir] = nil; !strings.Contains(id, "@workspace:") && !entry.Bundled {
			locked := treePackage(id, integrity)
			dirs[dir], entries[locked], locked.Dir, tree.packages = locked, entry.npmEntry, dir, append(tree.packages, locked)
		}
	}
	for locked, entry := range entries {
		for _, name := range entry.needs() {
			locked.need(name, nearest(dirs, locked.Dir, name))
		}
	}
	tree.find = func(dir, name, _ string) *Package {
		if dir != "." {
			dir = bunDir(file.Workspaces[dir].Name)
		}
		return nearest(dirs, dir, name)
	}
	return tree, nil
}

// bunDir returns where npm would have the package of a key.
func bunDir(key string) string {
	var elements []string
	for key != "" {
		name, rest := SplitName(key)
		elements, key = append(elements, "node_modules", name), strings.TrimPrefix(rest[1:], "/")
	}
	return path.Join(elements...)
}
