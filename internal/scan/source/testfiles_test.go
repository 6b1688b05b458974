package source_test

import (
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

func TestIsTest(t *testing.T) {
	for want, names := range map[bool]string{
		true: `test.ts mod_test.ts lib/a.test.tsx a.spec.mjs a.test-d.ts a_bench.ts a.benchmark.cts test/a.ts lib/tests/deep/a.js __tests__/a.ts
			__mocks__/fs.ts vite.config.ts vitest.config.mts vitest.e2e.config.ts vitest.config.unit.ts vitest.workspace.ts vitest.setup.ts`,
		false: `mod.ts latest.ts contest/a.ts tests.ts testing.ts test_helpers.ts spec.ts openapi_spec.ts a.test.json a.test.ts/b.ts vitest.ts
			my.vitest.config.ts eslint.config.js ../tests/a.ts node_modules/a/test/a.js`,
	} {
		for name := range strings.FieldsSeq(names) {
			if source.IsTest(name) != want {
				t.Errorf("IsTest(%q) is not %t", name, want)
			}
		}
	}
}
