package loader_test

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/loader"
)

// compare runs ours and its peer in turns, and reports their medians and the ratio of those.
func compare(b *testing.B, peerName string, ours, peer func()) {
	jobs := []func(){ours, peer}
	times := make([][]time.Duration, len(jobs))
	ours() // fills the caches that both sides are entitled to
	peer()
	for b.Loop() {
		for i, job := range jobs {
			start := time.Now()
			job()
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(i int) float64 {
		slices.Sort(times[i])
		return float64(times[i][len(times[i])/2]) / float64(time.Millisecond)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(0), "ms")
	b.ReportMetric(median(1), "ms-"+peerName)
	b.ReportMetric(median(0)/median(1), "x-"+peerName)
}

func bareDeno(b *testing.B, code string) func() *exec.Cmd {
	file, deno := filepath.Join(b.TempDir(), "bare.js"), testtools.Deno(b)
	writeFile(b, file, code)
	b.Setenv("DENO_DIR", b.TempDir())
	b.Setenv("DENO_NO_UPDATE_CHECK", "1")
	return func() *exec.Cmd { return exec.Command(deno, "run", "--allow-read", file) }
}

// BenchmarkLoad is everything from reading the files to a ready executor.
func BenchmarkLoad(b *testing.B) {
	dir := filepath.Join(testtools.Root(), "testdata", "plugins", "weather")
	scan, err := analyzer.New(analyzer.Options{}).Scan(b.Context(), dir)
	must(b, err)
	bundle, err := modules.Of(scan).Bundle(modules.BundleOptions{})
	must(b, err)
	deno := bareDeno(b, string(bundle.Code))
	s := newSession(b, "", loader.Options{})
	compare(b, "deno-run", func() {
		_, err := s.Load(b.Context(), dir)
		must(b, err)
	}, func() { must(b, deno().Run()) })
}

// BenchmarkCall is a warm call with both hooks and their log lines, against one line echoed by Deno.
func BenchmarkCall(b *testing.B) {
	s := newSession(b, "", loader.Options{})
	s.install(source{name: "echo", body: "return input.mode;"})
	echo := bareDeno(b, "const b = new Uint8Array(64); for (let n; n = await Deno.stdin.read(b);) Deno.stdout.writeSync(b.subarray(0, n));")()
	stdin, err := echo.StdinPipe()
	must(b, err)
	stdout, err := echo.StdoutPipe()
	must(b, err)
	must(b, echo.Start())
	defer func() { _, _ = stdin.Close(), echo.Wait() }()
	lines := bufio.NewReader(stdout)
	compare(b, "echo", func() { s.wantResult("echo", "x", "x") }, func() {
		_, _ = fmt.Fprintln(stdin, "x")
		_, err := lines.ReadString('\n')
		must(b, err)
	})
}

// BenchmarkPython is a whole run from the snapshot, against Pyodide starting in a bare Deno.
func BenchmarkPython(b *testing.B) {
	s := newSession(b, "", loader.Options{})
	deno := bareDeno(b, fmt.Sprintf(`globalThis.require = () => {};
		const { loadPyodide } = await import(%[1]q + "/pyodide.mjs");
		(await loadPyodide({ indexURL: %[1]q })).runPython("1");`, testtools.Pyodide(b)))
	compare(b, "cold", func() {
		_, err := s.snippet("py", "1")
		must(b, err)
	}, func() { must(b, deno().Run()) })
}
