package benchmark_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func run(b *testing.B, dir, program string, arguments ...string) string {
	command := exec.Command(program, arguments...)
	command.Dir, command.Stderr = dir, os.Stderr
	output, err := command.Output()
	if err != nil {
		b.Fatalf("%s %q: %v", program, arguments, err)
	}
	return strings.TrimSpace(string(output))
}

func build(b *testing.B, flags ...string) string {
	binary := filepath.Join(b.TempDir(), "triggerfish")
	run(b, testtools.Root(), "go", slices.Concat([]string{"build", "-o", binary}, flags, []string{"./cmd/triggerfish"})...)
	return binary
}

// peer installs the pinned peers, and returns the first file in node_modules that matches pattern.
func peer(b *testing.B, pattern string) string {
	modules, err := testtools.Install(filepath.Join(testtools.Root(), ".ci", "peers"))
	reeftest.Must(b, err)
	matches, _ := filepath.Glob(filepath.Join(modules, pattern))
	if len(matches) == 0 {
		b.Fatalf("npm installed no %s", pattern)
	}
	return matches[0]
}

// corpus lays out the TypeScript sources of published packages, one plugin each.
func corpus(b *testing.B) string {
	dir, downloads := b.TempDir(), b.TempDir()
	for i, name := range strings.Fields(`zod@4.6.7 rxjs@7.8.2 openai@6.49.0 @anthropic-ai/sdk@1.25.0 @trpc/server@11.25.2
		@tanstack/query-core@5.108.9 ai@6.0.347 mobx@7.1.8 immer@11.2.26`) {
		plugin := filepath.Join(dir, fmt.Sprint("package-", i))
		reeftest.Write(b, plugin, map[string]string{"mod.ts": "export {};\n"})
		archive := run(b, downloads, "npm", "pack", "--silent", "--prefer-offline", "--ignore-scripts", name)
		run(b, downloads, "tar", "xzf", archive, "-C", plugin, "--strip-components=1", "package/src", "package/package.json")
	}
	return dir
}

// writeWeather writes a copy of the sample plugin under another name, with more code after it.
func writeWeather(b *testing.B, parent, name, more string) {
	source, err := os.ReadFile(filepath.Join(testtools.Root(), "testdata", "plugins", "weather", "mod.ts"))
	reeftest.Must(b, err)
	reeftest.Write(b, filepath.Join(parent, name), map[string]string{"mod.ts": strings.ReplaceAll(string(source), "weather", name) + more})
}

// ordinaryCode returns size bytes of functions and classes that call each other.
func ordinaryCode(size int) string {
	var code strings.Builder
	code.WriteString("function summarize0(rows: Row[]) { return rows; }\n")
	for i := 1; code.Len() < size; i++ {
		fmt.Fprintf(&code, `
/** Keeps the readings of station %[1]d that are worth reporting. */
export class Station%[1]d {
  constructor(private readonly limit: number = %[1]d) {}
  accepts(row: { value: number; unit?: string }): boolean {
    return row.value < this.limit && row.unit !== "unknown";
  }
}

export function summarize%[1]d(rows: Row[], options: Options = {}): Row[] {
  const station = new Station%[1]d(options.limit);
  const kept = rows.filter((row) => station.accepts(row));
  if (kept.length === 0) throw new Error("station %[1]d has no readings for " + options.day);
  return summarize%[2]d(kept.map(({ value, unit }) => ({ value: Math.round(value), unit })));
}
`, i, i/2)
	}
	return code.String()
}

// denseCode returns size bytes of one-line functions.
func denseCode(size int) string {
	var code strings.Builder
	for i := 0; code.Len() < size; i++ {
		fmt.Fprintf(&code, "export function f%[1]d(a: number, b: number) { return a + b * %[1]d; }\n", i)
	}
	return code.String()
}
