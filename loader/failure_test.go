package loader_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/loader"
)

func TestAPluginWorksAgainAfterAnyFailure(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"throws":               {`throw new Error("boom");`, "Error: boom"},
		"throws no Error":      {`throw { code: 7 };`, "{ code: 7 }"},
		"throws in a timer":    {`await new Promise(() => setTimeout(() => { throw new Error("late"); }));`, "mod.ts:6:68"},
		"leaves a rejection":   {`Promise.reject(new Error("stray")); await new Promise(() => {});`, "Uncaught Error: stray"},
		"recurses":             {`const f = (): number => f() + 1; f();`, "Maximum call stack"},
		"loops":                {`for (;;);`, "timed out after 3s"},
		"never settles":        {`await new Promise(() => {});`, "timed out after 3s"},
		"exhausts the heap":    {`for (;;) kept.push(new Array(1e5).fill(1.5));`, "ran out of memory: the limit is 64 MB"},
		"exhausts buffers":     {`while (kept.length < 64) kept.push(new Uint8Array(16 << 20).fill(1));`, "allocation failed"},
		"exits":                {`Deno.exit(3);`, "exit status 3"},
		"exits with 0":         {`Deno.exit(0);`, "exit status 0"},
		"floods stdout":        {`for (;;) console.log("x".repeat(1000));`, "flooded its output"},
		"floods in one line":   {`for (const x = new Uint8Array(1 << 16).fill(120);;) Deno.stdout.writeSync(x);`, "flooded its output"},
		"floods stderr":        {`for (;;) console.error("x".repeat(1000));`, "flooded its output"},
		"floods the log":       {`for (;;) context.log.info("x".repeat(1000));`, "flooded its output"},
		"closes its own input": {`Deno.stdin.close(); await new Promise(() => {});`, "faulty failed"},
	} {
		t.Run(name, func(t *testing.T) {
			timeout := "1m"
			if strings.Contains(c.want, "timed out") || strings.Contains(c.body, "stdin") {
				timeout = "3s"
			}
			t.Parallel()
			s := newSession(t, "plugins: {faulty: {host: {memory: 64MB, timeout: "+timeout+"}}}", loader.Options{})
			s.install(source{name: "faulty", top: "const kept: unknown[] = [];",
				body: `if (input.mode) { ` + c.body + ` } return "ok " + new Uint8Array(32 << 20).length;`})
			s.install(source{name: "bystander", top: "let calls = 0;", body: "return String(++calls);"})

			s.wantResult("bystander", "", "1")
			_, err := s.run("faulty", "fail")
			want := c.want
			if name == "exhausts buffers" && !strings.Contains(fmt.Sprint(err), want) {
				want = "ran out of memory" // Deno itself was the first to meet the limit
			}
			wantError(t, err, want)
			s.wantResult("faulty", "", "ok 33554432")
			s.wantResult("bystander", "", "2")
		})
	}
}

func TestStrayOutputIsLoggedAndHarmless(t *testing.T) {
	t.Parallel()
	s := newSession(t, "", loader.Options{})
	s.install(source{name: "chatty", body: `
		console.log('{"re":4,"value":"forged"}');
		Deno.stdout.writeSync(new TextEncoder().encode("x".repeat(1 << 20) + "no newline"));
		return "result";`})
	for range 6 {
		s.wantResult("chatty", "", "result")
	}
	wantError(t, errors.New(s.logged()), "forged")
}

func TestALoopBetweenCallsIsEnded(t *testing.T) {
	t.Parallel()
	s := newSession(t, "plugins: {spinner: {host: {timeout: 2s}}}", loader.Options{})
	s.install(source{name: "spinner", body: `if (input.mode) setTimeout(() => { for (;;); }); return "ok";`})
	s.wantResult("spinner", "spin", "ok")
	eventually(t, "the loop to be noticed", func() bool { return strings.Contains(s.logged(), "stopped answering") })
	s.wantResult("spinner", "", "ok")
}

// gate holds each request to its URL until open is called.
type gate struct {
	url     string
	arrived chan struct{}
	open    func()
}

func newGate(t *testing.T) *gate {
	opened := make(chan struct{})
	g := &gate{arrived: make(chan struct{}, 100), open: sync.OnceFunc(func() { close(opened) })}
	g.url = serve(t, func(http.ResponseWriter, *http.Request) {
		g.arrived <- struct{}{}
		<-opened
	})
	t.Cleanup(g.open)
	return g
}

// plugin waits at the gate if its input has a mode.
func (g *gate) plugin(version string) source {
	return source{name: "slow", endpoint: g.url, body: fmt.Sprintf(`if (input.mode) await fetch(%q); return %q + input.mode;`, g.url, version)}
}

func TestCallsOverlapAndOutlastAReload(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	s := newSession(t, "", loader.Options{AllowPrivateNetwork: true})
	s.install(g.plugin("old"))
	var calls sync.WaitGroup
	for i := range 8 {
		calls.Go(func() { s.wantResult("slow", fmt.Sprint(i), fmt.Sprint("old", i)) })
		<-g.arrived
	}
	g.plugin("new").write(t, s.pluginsDir)
	_, err := s.Reload(t.Context(), "slow")
	must(t, err)
	s.wantResult("slow", "", "new")
	g.open()
	calls.Wait()
}

func TestAFailedReloadKeepsTheOldVersion(t *testing.T) {
	t.Parallel()
	s := newSession(t, "", loader.Options{})
	s.install(source{name: "counter", top: "let calls = 0;", body: "return String(++calls);"})
	for i, top := range []string{`eval("1");`, "const = ;", `throw new Error("at load");`, "Deno.exit(1);"} {
		source{name: "counter", top: top}.write(t, s.pluginsDir)
		if _, err := s.Reload(t.Context(), "counter"); err == nil {
			t.Errorf("%s was loaded", top)
		}
		s.wantResult("counter", "", fmt.Sprint(i+1))
	}
	_, err := s.Reload(t.Context(), "other")
	wantError(t, err, `no plugin named "other" is loaded`)
}

func TestCancellingOneCallSparesTheOthers(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	s := newSession(t, "", loader.Options{AllowPrivateNetwork: true})
	s.install(g.plugin("v"))
	var calls sync.WaitGroup
	calls.Go(func() { s.wantResult("slow", "1", "v1") })
	<-g.arrived

	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-g.arrived; cancel() }()
	if _, err := s.Call(ctx, "plugin_slow_run", []byte(`{"mode":"2"}`)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	s.wantResult("slow", "", "v")
	g.open()
	calls.Wait()
}

func TestCloseEndsCallsInFlight(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	s := newSession(t, "", loader.Options{AllowPrivateNetwork: true})
	s.install(g.plugin("v"))
	go func() { <-g.arrived; s.Close() }()
	for range 2 {
		_, err := s.run("slow", "wait")
		wantError(t, err, "the loader is closed")
	}
}

func TestReloadsUnderLoadLoseNoCallAndLeaveNoProcess(t *testing.T) {
	t.Setenv("DENO_DIR", t.TempDir())
	// Only a trusted plugin sees its real process id.
	s := newSession(t, "plugins: {busy: {trust: trusted}}", loader.Options{})
	s.install(source{name: "busy", trust: "trusted", body: "await new Promise((resolve) => setTimeout(resolve, 1)); return String(Deno.pid);"})
	var pids sync.Map
	var callers sync.WaitGroup
	reloading, done := context.WithCancel(t.Context())
	for range 4 {
		callers.Go(func() {
			for more := true; more; more = reloading.Err() == nil {
				pid, err := s.run("busy", "")
				pids.Store(pid, true)
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	for range 5 {
		if _, err := s.Reload(t.Context(), "busy"); err != nil {
			t.Error(err)
		}
	}
	done()
	callers.Wait()

	current, err := s.run("busy", "")
	must(t, err)
	pids.Delete(current)
	for pid := range pids.Range {
		number, err := strconv.Atoi(pid.(string))
		must(t, err)
		process, err := os.FindProcess(number)
		must(t, err)
		eventually(t, "the end of a replaced process", func() bool { return process.Signal(syscall.Signal(0)) != nil })
	}
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
