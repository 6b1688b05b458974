package benchmark_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// without builds the scanner with some code left out of a file.
func without(b *testing.B, file, code, instead string) string {
	dir, original := b.TempDir(), filepath.Join(testtools.Root(), file)
	text, err := os.ReadFile(original)
	reeftest.Must(b, err)
	if !strings.Contains(string(text), code) {
		b.Fatalf("%s has no %s", file, code)
	}
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{original: filepath.Join(dir, "edited.go")}})
	reeftest.Must(b, err)
	reeftest.Write(b, dir, map[string]string{"edited.go": strings.Replace(string(text), code, instead, 1), "overlay.json": string(overlay)})
	return build(b, "-overlay", filepath.Join(dir, "overlay.json"))
}

// BenchmarkTuning shows what each trick gains. One that gains less than 5% is not worth its oddness.
func BenchmarkTuning(b *testing.B) {
	binary, small, large := build(b), b.TempDir(), b.TempDir()
	writeWeather(b, small, "weather", "")
	var functions strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&functions, "export function f%d(text: string) { return text.split(',').map((item) => item.trim())[%[1]d]; }\n", i)
	}
	writeWeather(b, large, "weather", functions.String())
	for _, trick := range []struct{ name, file, code, instead, dir string }{
		{"small-heap", "internal/cli/root.go", "putOffCollection()", "", small},
		{"small-vocabulary", "internal/scan/text/intent/languages.go", "\tlatin()\n\tforModel()\n\tanywhere()\n", "", small},
		{"small-patterns", "internal/plaintext/match.go", "return sync.OnceValue",
			"regexp.MustCompile(expression); return sync.OnceValue", small},
		{"large-pieces", "internal/scan/parse/syntax/pieces.go", "guessCuts(code)", "[]int{0}", large},
	} {
		b.Run(trick.name, func(b *testing.B) {
			plain := without(b, trick.file, trick.code, trick.instead)
			compareTimes(b, trick.dir, scanner("with", binary, ".", 0), scanner("without", plain, ".", 0))
		})
	}
}
