// Package oracle_test checks the analysis against the real Deno.
//
// A program is a line of statements that starts with a marked object X and leaves a value in got. Deno runs it with no
// permissions. If got is X, the flow is real, and a scan must report it when X is something dangerous. Those dangerous
// variants are only scanned, never run.
//
// The default run has a program for each built-in with a model, and a sample of the rest. This run covers every built-in:
//
//	go test ./internal/scan/flow/oracle -v -timeout 1h -programs 20000 -seed 2
package oracle_test

import (
	"flag"
	"testing"
)

var (
	programs     = flag.Int("programs", 300, "how many programs to draw from the grammar; a quarter as many built-ins are explored")
	seed         = flag.Uint64("seed", 1, "the seed that chooses the programs and the built-ins")
	listInnocent = flag.Bool("innocent", false, "list the programs whose innocent twins are rejected")
)

func TestLanguage(t *testing.T) {
	t.Parallel()
	drawn := readGrammar(t).draw(*seed, *programs)
	flows := confirm(t, drawn)
	t.Logf("seed %d: %d programs ran, %d flows confirmed", *seed, len(drawn), len(flows))
	// A few productions do not combine: a constructor cannot return a string, for one.
	if len(flows) == 0 || len(flows) < *programs*3/4 {
		t.Fatal("too few flows: the grammar or its runner is broken")
	}
	requireSeen(t, flows)
}

func TestBuiltins(t *testing.T) {
	t.Parallel()
	found := explore(t, *seed, *programs/4)
	flows := confirm(t, found.Programs)
	t.Logf("seed %d: %d of %d built-ins explored in %d calls; %d programs ran, %d flows confirmed",
		*seed, found.Explored, found.Builtins, found.Calls, len(found.Programs), len(flows))
	if found.Builtins < 1000 || len(flows) <= found.Explored/10 || len(flows) < len(found.Programs)*3/4 {
		t.Fatal("too few built-ins or flows: the explorer or the runner is broken")
	}
	requireSeen(t, flows)
}

func TestOnlyRealFlowsAreConfirmed(t *testing.T) {
	t.Parallel()
	const carries = "const got = [X][0];"
	flows := confirm(t, []string{
		"const got = { ...X };",
		"const got = X; throw got;",
		"const got = await new Promise(() => {});",
		carries,
	})
	if len(flows) != 1 || flows[0] != carries {
		t.Errorf("confirmed %q, want only %q", flows, carries)
	}
}
