package fetch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
)

// Lock has Deno choose versions for the wanted packages, and keep those of earlier where it can. Deno sees nothing but the names.
// modules are the jsr: modules that are imported, which tell what their packages need.
func (s *Session) Lock(
	ctx context.Context, wanted []lockfile.Specifier, modules []string, earlier *lockfile.Deno, overrides ...lockfile.Override,
) (*lockfile.Deno, error) {
	if err := s.checkAllowed(); err != nil {
		return nil, err
	}
	imports, dependencies := map[string]string{}, map[string]string{}
	for i, specifier := range wanted {
		if !specifier.Valid() {
			return nil, fmt.Errorf("%q is not the name and version of a package", specifier)
		}
		// An import map cannot hold every range of npm's.
		if specifier.Registry == lockfile.NPM && strings.ContainsAny(specifier.Range, " <>") {
			dependencies[fmt.Sprint("p", i)] = specifier.String()
		} else {
			imports[fmt.Sprint("p", i)] = specifier.String()
		}
	}
	dir, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer dir.remove()
	config := map[string]any{"imports": imports, "nodeModulesDir": "none"}
	err = cmp.Or(dir.writeImports(modules), dir.writeJSON("deno.json", config), dir.writeJSON("deno.lock", earlier),
		dir.writeJSON("package.json", map[string]any{"dependencies": dependencies, "overrides": lockfile.Overrides(overrides).ForDeno()}))
	if err == nil {
		_, err = dir.deno(ctx, "install", "--lockfile-only")
	}
	if err == nil && len(modules) > 0 {
		_, err = dir.deno(ctx, "install", "--lockfile-only", "--entrypoint", importsFile)
	}
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(dir.path("deno.lock"))
	if err != nil {
		return nil, machine.Failure(err)
	}
	lock, err := lockfile.ParseFresh(string(text))
	if err == nil {
		lock.KeepTarballs(earlier)
	}
	return lock, err
}
