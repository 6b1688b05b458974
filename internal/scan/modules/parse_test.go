package modules

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/parse/worker"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "worker" {
		os.Exit(m.Run())
	}
	_ = worker.Serve(os.Stdin, os.Stdout)
}

// summary names the files that have trees, then the faults.
func summary(p *Program) (lines []string) {
	for _, module := range p.All() {
		if module.Tree != nil {
			lines = append(lines, module.Name)
		}
	}
	for _, fault := range p.Faults() {
		lines = append(lines, fault.Error())
	}
	return lines
}

func TestAbandoningAPluginDoesNotDependOnNamesOrCores(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	pool := worker.NewPool([]string{self, "worker"})
	deep := []byte(strings.Repeat("[", 400_000))
	for harmless, pool := range map[string]*worker.Pool{"a.ts": pool, "z.ts": pool.Single()} {
		files := map[string][]byte{harmless: []byte("x;"), "b.ts": deep, "c.ts": deep, "d.ts": deep}
		program := Load(t.Context(), source.FromMemory(files), AnyFile, Packages{}, pool)
		pool.Close()
		if got := summary(program); program.Err() != nil || !slices.Equal(got, []string{
			"b.ts: the code is nested too deeply", "c.ts: the code is nested too deeply",
			"mod.ts: the rest of the plugin was skipped, after two files passed the parser's limits",
		}) {
			t.Errorf("with %s: %v, and %q", harmless, program.Err(), got)
		}
	}
}

func TestTreesCountTowardsAPluginsLimit(t *testing.T) {
	code := []byte(strings.Repeat("x;", 1000))
	tooLarge := "mod.ts: the plugin's source and its parsed form take more than 192 MiB"
	for second, want := range map[string][]string{"a.ts": {tooLarge}, "node_modules/a.js": {"mod.ts", tooLarge}} {
		snapshot := source.FromMemory(map[string][]byte{"mod.ts": code, second: code})
		_ = snapshot.Count(source.Entry, source.MaxPluginBytes-80_000) // which leaves room for one of the trees
		program := Load(t.Context(), snapshot, AnyFile, Packages{}, worker.NewPool(nil))
		file, err := snapshot.File(second)
		if err != nil {
			t.Fatal(err)
		}
		program.Code(file)
		if got := summary(program); !slices.Equal(got, want) {
			t.Errorf("with %s: %q", second, got)
		}
	}
}

func TestACancelledLoadStopsReading(t *testing.T) {
	files := map[string][]byte{}
	for i := range 10 {
		files[fmt.Sprint(i, ".ts")] = nil
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	program := Load(ctx, source.FromMemory(files), AnyFile, Packages{}, worker.NewPool(nil))
	if !errors.Is(program.Err(), context.Canceled) || len(program.All()) > 0 {
		t.Errorf("got %v, after reading %d files", program.Err(), len(program.All()))
	}
}
