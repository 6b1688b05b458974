package benchmark_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// without builds the scanner with some code left out of a file.
func without(b *testing.B, file, code string) string {
	dir, original := b.TempDir(), filepath.Join(testtools.Root(), file)
	text, err := os.ReadFile(original)
	reeftest.Must(b, err)
	if !strings.Contains(string(text), code) {
		b.Fatalf("%s has no %s", file, code)
	}
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{original: filepath.Join(dir, "edited.go")}})
	reeftest.Must(b, err)
	reeftest.Write(b, dir, map[string]string{"edited.go": strings.Replace(string(text), code, "", 1), "overlay.json": string(overlay)})
	return build(b, "-overlay", filepath.Join(dir, "overlay.json"))
}

// BenchmarkTuning shows what each trick gains. One that gains less than 5% is not worth its oddness.
func BenchmarkTuning(b *testing.B) {
	binary, small := build(b), b.TempDir()
	writeWeather(b, small, "weather", "")
	for _, trick := range []struct {
		name, file, code, dir string
		exit                  int
	}{
		{"small-heap", "internal/cli/root.go", "putOffCollection(2)", small, 0},
		{"small-vocabulary", "internal/scan/text/intent/languages.go", "\tlatin()\n\tforModel()\n\tanywhere()\n", small, 0},
	} {
		b.Run(trick.name, func(b *testing.B) {
			compareTimes(b, trick.dir, scanner("with", binary, ".", trick.exit),
				scanner("without", without(b, trick.file, trick.code), ".", trick.exit))
		})
	}
}
