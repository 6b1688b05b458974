package packagetest

import (
	"fmt"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// AddMany publishes small packages, and returns the files of a plugin that imports and pins them.
// If behindOne is set, it imports only the first, which needs the others.
func (r *Registry) AddMany(count int, behindOne bool) Files {
	versions, locked, imports := map[string]string{}, map[string]any{}, ""
	for i := count - 1; i >= 0; i-- {
		name, code := fmt.Sprint("many-", i), "export const number = 1;\n"
		manifest := map[string]any{"name": name, "version": "1.0.0", "type": "module"}
		if i == 0 && behindOne {
			manifest["dependencies"], code = versions, imports+code
			versions, imports = map[string]string{}, ""
		}
		pin := r.Add(Files{"package.json": reeftest.JSON(manifest), "index.js": code})
		manifest["integrity"], manifest["resolved"] = pin.Integrity, fmt.Sprintf("%s/%s/-/%[2]s-1.0.0.tgz", r.URL, name)
		versions[name], locked["node_modules/"+name], imports = pin.Version, manifest, imports+fmt.Sprintf("import %q;\n", name)
	}
	locked[""] = map[string]any{"dependencies": versions}
	return Files{
		"mod.ts": reeftest.Plugin{Code: imports}.Source(), "package.json": reeftest.JSON(locked[""]),
		"package-lock.json": reeftest.JSON(map[string]any{"lockfileVersion": 3, "packages": locked}),
	}
}

// Importing returns a mod.ts that imports a package, and pins it as a published plugin does.
func Importing(pin lockfile.Pin, plugin reeftest.Plugin) string {
	specifier, lock := pin.Registry+":"+pin.String(), lockfile.NewDeno()
	lock.Specifiers[specifier] = pin.Version
	lock.Add(pin, nil)
	plugin.Code = fmt.Sprintf("import %q;\n%s", specifier, plugin.Code)
	return plugin.Source() + "\n" + lock.Comment()
}
