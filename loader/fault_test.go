package loader_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/loader"
)

// It runs alone, since the reload must end before the restart times out.
func TestCallsShareAHangingRestartAndAReloadPassesIt(t *testing.T) {
	var starts atomic.Int32
	hanging, release := make(chan struct{}, 100), make(chan struct{})
	url := serve(t, func(http.ResponseWriter, *http.Request) {
		if starts.Add(1) > 1 {
			hanging <- struct{}{}
			<-release
		}
	})
	defer close(release)
	s := newSession(t, "plugins: {flaky: {host: {timeout: 4s}}}", loader.Options{AllowPrivateNetwork: true})
	s.install(source{name: "flaky", endpoint: url, top: fmt.Sprintf("await fetch(%q);", url), body: "Deno.exit(1);"})
	_, err := s.run("flaky", "")
	wantError(t, err, "exit status 1")

	var calls sync.WaitGroup
	var ended atomic.Int32
	for range 10 {
		calls.Go(func() {
			_, err := s.run("flaky", "")
			wantError(t, err, "restarting flaky")
			ended.Add(1)
		})
	}
	<-hanging
	source{name: "flaky", body: `return "mended";`}.write(t, s.pluginsDir)
	_, err = s.Reload(t.Context(), "flaky")
	must(t, err)
	s.wantResult("flaky", "", "mended")
	if ended.Load() > 0 {
		t.Error("the reload waited for the restart")
	}
	calls.Wait()
	if starts.Load() != 2 {
		t.Errorf("it was started %d times", starts.Load())
	}
}

func TestCancellationsBesideALongCallStartNoProcess(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	s := newSession(t, "", loader.Options{AllowPrivateNetwork: true})
	s.install(source{name: "slow", endpoint: g.url, top: "let calls = 0;",
		body: fmt.Sprintf("calls++; if (input.mode) await fetch(%q); return String(calls);", g.url)})
	var long sync.WaitGroup
	long.Go(func() { s.wantResult("slow", "wait", "7") })
	<-g.arrived
	for range 5 {
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-g.arrived; cancel() }()
		_, err := s.Call(ctx, "plugin_slow_run", []byte(`{"mode":"wait"}`))
		wantError(t, err, "context canceled")
	}
	s.wantResult("slow", "", "7")
	g.open()
	long.Wait()
}

func TestACancelledLoopIsEnded(t *testing.T) {
	t.Parallel()
	s := newSession(t, "plugins: {spinner: {host: {timeout: 1h}}}", loader.Options{})
	s.install(source{name: "spinner", body: `if (input.mode) { context.log.info("spinning"); for (;;); } return "ok";`})
	ctx, cancel := context.WithCancel(t.Context())
	var call sync.WaitGroup
	call.Go(func() { _, _ = s.Call(ctx, "plugin_spinner_run", []byte(`{"mode":"spin"}`)) })
	eventually(t, "the loop", func() bool { return strings.Contains(s.logged(), "spinning") })
	cancel()
	call.Wait()
	eventually(t, "a new process", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		result, _ := s.Call(ctx, "plugin_spinner_run", nil)
		return result == "ok"
	})
}

func TestOverlappingCallsEachMayPrint(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	s := newSession(t, "", loader.Options{AllowPrivateNetwork: true})
	s.install(source{name: "chatty", endpoint: g.url,
		body: fmt.Sprintf(`await fetch(%q); console.log("x".repeat(3 << 20)); return "ok";`, g.url)})
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() { s.wantResult("chatty", "", "ok") })
		<-g.arrived
	}
	g.open()
	calls.Wait()
}

func TestAnErrorThatMentionsMemoryRestartsNothing(t *testing.T) {
	t.Parallel()
	s := newSession(t, "", loader.Options{})
	s.install(source{name: "db", top: "let calls = 0;", body: "calls++; if (input.mode) throw new Error(input.mode); return String(calls);"})
	_, err := s.run("db", "the database is out of memory")
	wantError(t, err, "the database is out of memory")
	s.wantResult("db", "", "2")
}

func TestAnOrdinaryWordInTheConfigIsLeftInErrors(t *testing.T) {
	t.Setenv("TEAM", "core")
	s := newSession(t, "plugins: {p: {branch: main, team: '${TEAM}', pin: '4711'}}", loader.Options{})
	s.install(source{name: "p", body: "throw new Error(input.mode);"})
	_, err := s.run("p", "no such domain on main: score of core, x4711")
	wantError(t, err, "no such domain on main: score of [plugins.p.team], x[plugins.p.pin]")
}

func TestOnlySettingsThatTheCodeCountsOnAreMissed(t *testing.T) {
	t.Parallel()
	s := newSession(t, "plugins: {p: {given: 1}}", loader.Options{})
	plugin := s.install(source{name: "p", body: `const { config } = context;
		const { token, size = 10, label: named, tested } = config;
		const limit = Number(config.limit) || 5, proxy = config.proxy;
		if (proxy) console.log(proxy);
		if (!tested) return "none";
		return [token, size, named, limit, config.given, config.url, config.tags?.length, config.debug === true].join();`})
	var missed []string
	for _, warning := range plugin.Warnings {
		missed = append(missed, strings.Fields(warning)[4])
	}
	if got := strings.Join(missed, ""); got != "label,token,url," {
		t.Errorf("got %s", got)
	}
	wantError(t, errors.New(s.logged()), "level=WARN", "plugins.p.token")
}
