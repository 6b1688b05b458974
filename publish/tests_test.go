package publish_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
	"github.com/triggerfish/triggerfish/publish"
)

func TestTestsChangeNothingThatIsPublished(t *testing.T) {
	const secret = `"postgres://shop:q8Zr2mXv7KpL4wNs@db.example/orders"`
	tests := files{
		"mod_test.ts":        `import "jsr:@std/assert"; import "./mod.ts"; eval(` + secret + `);`,
		"mod.test.ts":        "import { test } from 'vitest'; await import(`./${Date()}.ts`);",
		"vitest.config.ts":   `import { defineConfig } from "vitest/config"; export default defineConfig({});`,
		"tests/broken.ts":    `export const = ;`,
		"tests/answers.json": `{"url": ` + secret + `}`,
	}
	for name, content := range map[string]files{
		"one file": {"mod.ts": plugin{}.Source()},
		"a bundle": {"mod.ts": plugin{Code: `export { unit } from "./units.ts";`}.Source(), "units.ts": `export const unit = "°C";`},
	} {
		alone, want := mustPublish(t, content, publish.Options{})
		maps.Copy(content, tests)
		tested, got := mustPublish(t, content, publish.Options{})
		if got != want || !slices.Equal(tested.Bundled, alone.Bundled) || len(tested.Warnings) > 0 || len(reeftest.Files(t, tested.Out)) != 2 {
			t.Errorf("%s: bundled %q with the warnings %q, as:\n%s", name, tested.Bundled, tested.Warnings, got)
		}
	}
}

func TestATestThatThePluginImportsIsItsCode(t *testing.T) {
	entry := plugin{Code: `export { unit } from "./tests/units.ts";`}.Source()
	_, modTS := mustPublish(t, files{"mod.ts": entry, "tests/units.ts": `export const unit = "kelvin";`}, publish.Options{})
	if !strings.Contains(modTS, "kelvin") {
		t.Errorf("published:\n%s", modTS)
	}
	dir := sources(t, files{"mod.ts": entry, "tests/units.ts": `export const unit = eval(Date());`})
	_, err := publish.Plugin(t.Context(), dir, publish.Options{Out: t.TempDir()})
	reeftest.WantError(t, err, "eval")
}
