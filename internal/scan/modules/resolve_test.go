package modules_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/triggerfish/triggerfish/internal/packages/packagetest"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// Whenever Deno runs a file for an import, the resolver chooses that file and the bundle runs it.
func TestLayoutsResolveAndRunAsInDeno(t *testing.T) {
	registry, bundles := packagetest.Start(t), t.TempDir()
	var bundled sync.Map
	t.Run("layout", func(t *testing.T) {
		for i, l := range readLayouts(t) {
			t.Run(l.title, func(t *testing.T) {
				t.Parallel()
				dir, name := l.write(t), fmt.Sprint(i, ".mjs")
				program := load(t, dir, nil)
				compareWithDeno(t, registry, dir, l, program)
				bundleToRun(t, program, bundles, name)
				bundled.Store(name, l)
			})
		}
	})
	var names []string
	var layouts []*layout
	for name, l := range bundled.Range {
		names, layouts = append(names, name.(string)), append(layouts, l.(*layout))
	}
	for i, result := range denoImports[[]string](t, registry, bundles, names...) {
		if result.Error != "" {
			t.Errorf("%s: the bundle throws %s", layouts[i].title, result.Error)
			continue
		}
		for j, q := range layouts[i].answered() {
			if result.Value[j] != q.want {
				t.Errorf("%s: %s %q: the bundle gives %s, not %s", q.place, q.verb, q.specifier, result.Value[j], q.want)
			}
		}
	}
}

func compareWithDeno(t *testing.T, registry *packagetest.Registry, dir string, l *layout, program *modules.Program) {
	var probes []string
	for _, q := range l.questions {
		probes = append(probes, q.probe)
	}
	for i, deno := range denoImports[string](t, registry, dir, probes...) {
		q := l.questions[i]
		if deno.Error != "" {
			deno.Value = none
		}
		if deno.Value != q.want {
			t.Errorf("%s: %s %q: Deno gives %s, not %s. %s", q.place, q.verb, q.specifier, deno.Value, q.want, deno.Error)
		}
		if q.verb == "run" || deno.Value == none {
			continue
		}
		target := program.Resolve(q.probe, q.specifier, q.verb == "require")
		if refused := target.Problem != nil || target.Origin == modules.Outside || target.Origin == modules.Unusable; refused != q.refused {
			t.Errorf("%s: %s %q: refused is %t: %+v %+v", q.place, q.verb, q.specifier, refused, target, target.Problem)
		}
		if target.Also != nil {
			target = *target.Also
		} else if q.refused {
			continue
		}
		if got := chosen(target); got != deno.Value {
			t.Errorf("%s: %s %q: we choose %s, and Deno %s", q.place, q.verb, q.specifier, got, deno.Value)
		}
	}
}

func chosen(target modules.Target) string {
	switch target.Origin {
	case modules.Local:
		return target.File.Name
	case modules.Builtin:
		return "built-in"
	}
	return none
}

func TestBuiltinsAreDenos(t *testing.T) {
	dir := t.TempDir()
	reeftest.Write(t, dir, map[string]string{"list.mjs": `export { builtinModules as default } from "node:module";`})
	names := denoImports[[]string](t, packagetest.Start(t), dir, "list.mjs")[0]
	if len(names.Value) == 0 {
		t.Fatal("Deno lists none.", names.Error)
	}
	resolver := modules.NewResolver(source.FromMemory(nil), nil)
	for _, name := range names.Value {
		if got := resolver.Resolve(source.Entry, name, false).Builtin; got != "node:"+strings.TrimPrefix(name, "node:") {
			t.Errorf("%s is taken for %q", name, got)
		}
	}
}
