package benchmark_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/triggerfish/triggerfish/internal/packages/packagetest"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// BenchmarkFetch times a whole scan that must first fetch 300 packages from a loopback registry, beside `npm ci`. Neither has a cache.
func BenchmarkFetch(b *testing.B) {
	binary := build(b)
	for _, shape := range []string{"direct", "behind-one"} {
		b.Run(shape, func(b *testing.B) {
			dir, data := filepath.Join(b.TempDir(), "weather"), b.TempDir()
			reeftest.Write(b, dir, packagetest.Start(b).Use().AddMany(300, shape == "behind-one"))
			b.Setenv("TRIGGERFISH_DATA_DIR", data)
			ours, npm := scanner("scan", binary, ".", 0), contender{name: "npm-ci", command: []string{"npm", "ci", "--ignore-scripts"}}
			ours.before = func() {
				for _, cache := range []string{data, os.Getenv("NPM_CONFIG_CACHE"), filepath.Join(dir, "node_modules")} {
					reeftest.Must(b, os.RemoveAll(cache))
				}
			}
			npm.before = ours.before
			compareTimes(b, dir, ours, npm)
		})
	}
}
