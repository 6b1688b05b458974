package fetch

import (
	"context"
	"fmt"
	"os"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
)

// Lock has Deno choose versions for specifiers, and keep those of earlier where it can. Deno sees nothing but the names.
// modules are the jsr: modules that are imported, which tell what their packages need.
func (s *Session) Lock(ctx context.Context, specifiers []lockfile.Specifier, modules []string, earlier *lockfile.Deno) (*lockfile.Deno, error) {
	if err := s.checkAllowed(); err != nil {
		return nil, err
	}
	imports := map[string]string{}
	for i, specifier := range specifiers {
		if !specifier.Valid() {
			return nil, fmt.Errorf("%q is not the name and version of a package", specifier)
		}
		imports[fmt.Sprint("p", i)] = specifier.String()
	}
	dir, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer dir.remove()
	entry, err := dir.writeImports(modules)
	if err == nil {
		err = dir.writeJSON("deno.json", map[string]any{"imports": imports, "nodeModulesDir": "none"})
	}
	if err == nil {
		err = dir.writeJSON("deno.lock", earlier)
	}
	if err == nil {
		_, err = dir.deno(ctx, "install", "--lockfile-only")
	}
	if err == nil && len(modules) > 0 {
		_, err = dir.deno(ctx, "install", "--lockfile-only", "--entrypoint", entry)
	}
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(dir.path("deno.lock"))
	if err != nil {
		return nil, machine.Failure(err)
	}
	return lockfile.ParseDeno(string(text))
}
