package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.yaml.in/yaml/v3"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
	"github.com/triggerfish/triggerfish/loader"
	"github.com/triggerfish/triggerfish/publish"
	"github.com/triggerfish/triggerfish/reef"
)

// trial is one plugin, in a directory and a data directory of its own, under a policy.
type trial struct {
	*testing.T
	plugin      reeftest.Plugin
	dir, policy string
}

func (t trial) env() []string {
	return []string{"TRIGGERFISH_DATA_DIR=" + filepath.Join(t.dir, "data"), "TRIGGERFISH_DENO=" + testtools.Deno(t)}
}

// verdict takes only a rejection for a failure.
func (t trial) verdict(output string, code int) bool {
	if code != 0 && (code != 1 || !strings.Contains(output, "rejected") && !strings.Contains(output, "allow_hosts")) {
		t.Fatalf("exit %d\n%s", code, output)
	}
	return code == 0
}

func (t trial) passes(args ...string) bool {
	return t.verdict(run(t.T, t.dir, t.env(), slices.Concat([]string{"triggerfish"}, args, []string{"--policy", t.policy})...))
}

func (t trial) scanner() *analyzer.Scanner {
	operator, err := analyzer.LoadPolicy(t.policy)
	reeftest.Must(t, err)
	return analyzer.New(analyzer.Options{Policy: operator})
}

// installUnscanned is an install under yesterday's rules.
func (t trial) installUnscanned() {
	reeftest.Write(t, filepath.Join(t.dir, "data"), map[string]string{
		"plugins/weather/mod.ts": t.plugin.Source(), "triggerfish.yaml": "plugins: {weather: {enabled: true}}",
		"plugins/weather/.plugin-hash.json": reeftest.JSON(map[string]string{
			"source": "reef", "version": "1.0.0", "contentHash": reeftest.Checksum(t.plugin.Source()), "registry": reeftest.NewSite(t, t.plugin).URL,
		}),
	})
}

func (t trial) serve() *mcp.ClientSession {
	command := exec.Command("triggerfish", "plugin", "serve", "--policy", t.policy)
	command.Dir, command.Env = t.dir, append(os.Environ(), t.env()...)
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: command}, nil)
	reeftest.Must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func (t trial) agentInstalls(arguments map[string]any) bool {
	result, err := t.serve().CallTool(t.Context(), &mcp.CallToolParams{Name: "plugin_install", Arguments: arguments})
	reeftest.Must(t, err)
	if result.IsError {
		return t.verdict(reeftest.JSON(result), 1)
	}
	return true
}

func passesUnless[Rejection error](t trial, err error) bool {
	if _, rejected := errors.AsType[Rejection](err); !rejected {
		reeftest.Must(t, err)
	}
	return err == nil
}

func gates(runnerTemp string) map[string]func(trial) bool {
	return map[string]func(trial) bool{
		"scan":    func(t trial) bool { return t.passes("plugin", "scan", "weather") },
		"publish": func(t trial) bool { return t.passes("plugin", "publish", "weather", "--out", "out") },
		"reef index": func(t trial) bool {
			t.plugin.Submit(t, filepath.Join(t.dir, "reef"))
			return t.passes("reef", "index", "reef")
		},
		"install": func(t trial) bool {
			return t.passes("plugin", "install", "weather", "--registry", reeftest.NewSite(t, t.plugin).URL)
		},
		"update": func(t trial) bool {
			site := reeftest.NewSite(t, reeftest.Plugin{Version: "0.1.0"}, t.plugin)
			if !t.passes("plugin", "install", "weather@0.1.0", "--registry", site.URL) {
				t.Fatal("the first version was rejected")
			}
			return t.passes("plugin", "update", "--apply", "--yes", "--registry", site.URL)
		},
		"audit": func(t trial) bool {
			t.installUnscanned()
			return t.passes("plugin", "audit")
		},
		"serve, installed": func(t trial) bool {
			t.installUnscanned()
			return t.agentInstalls(map[string]any{"name": "weather"})
		},
		"serve, by an agent": func(t trial) bool { return t.agentInstalls(map[string]any{"name": "weather", "path": "weather"}) },
		"call":               func(t trial) bool { return t.passes("plugin", "call", "./weather", "forecast") },
		"inline": func(t trial) bool {
			reeftest.Write(t, t.dir, map[string]string{"snippet.ts": t.plugin.Code})
			args := []string{"plugin", "inline", "snippet.ts"}
			for _, endpoint := range t.plugin.Endpoints {
				args = append(args, "--endpoint", endpoint)
			}
			return t.passes(args...)
		},
		"the hook": func(t trial) bool {
			var hooks []struct {
				Entry string
				Args  []string
			}
			reeftest.Must(t, yaml.Unmarshal([]byte(readDoc(t.T, ".pre-commit-hooks.yaml")), &hooks))
			command := slices.Concat(strings.Fields(hooks[0].Entry), hooks[0].Args, []string{"weather/mod.ts"})
			return t.verdict(run(t.T, t.dir, append(t.env(), "TRIGGERFISH_POLICY="+t.policy), command...))
		},
		"the action": func(t trial) bool {
			return t.verdict(readAction(t.T).run(t.T, t.dir, runnerTemp, map[string]string{"policy": t.policy}, ""))
		},
		"analyzer": func(t trial) bool {
			result, err := t.scanner().Scan(t.Context(), filepath.Join(t.dir, "weather"))
			reeftest.Must(t, err)
			return result.Loadable()
		},
		"package publish": func(t trial) bool {
			_, err := publish.Plugin(t.Context(), filepath.Join(t.dir, "weather"), publish.Options{Scanner: t.scanner(), Out: t.TempDir()})
			return passesUnless[*publish.RejectedError](t, err)
		},
		"package reef": func(t trial) bool {
			options := reef.Options{Registry: reeftest.NewSite(t, t.plugin).URL, DataDir: t.TempDir(), Scanner: t.scanner()}
			client, err := reef.Open(t.Context(), options)
			reeftest.Must(t, err)
			_, err = client.Install(t.Context(), "weather", reef.InstallOptions{})
			return passesUnless[*reef.RefusedError](t, err)
		},
		"package loader": func(t trial) bool {
			t.Setenv("TRIGGERFISH_POLICY", "")
			plugins, err := loader.New(loader.Options{DataDir: filepath.Dir(t.policy), Deno: testtools.Deno(t)})
			reeftest.Must(t, err)
			defer plugins.Close()
			_, err = plugins.Load(t.Context(), filepath.Join(t.dir, "weather"))
			return passesUnless[*loader.RejectedError](t, err)
		},
	}
}

func TestOnePolicyGivesOneVerdictAtEveryGate(t *testing.T) {
	waived, ops := reeftest.Plugin{Code: `atob("e30=");`, Endpoints: []string{"api.corp.example"}}, t.TempDir()
	reeftest.Write(t, ops, map[string]string{"policy.yaml": fmt.Sprintf(`
allow_hosts: ["*.corp.example"]
weights: {environment: 3}
rules: [{id: no-console, api: "console.*"}]
waivers:
  - {plugin: weather, rule: atob, file: mod.ts, digest: "sha256:%s", reason: Read.}
  - {plugin: inline, rule: atob, file: snippet.ts, digest: "sha256:%s", reason: Read.}
`, reeftest.Checksum(waived.Source()), reeftest.Checksum(waived.Code))})
	for name, passes := range gates(t.TempDir()) {
		t.Run(name, func(t *testing.T) {
			if name != "package loader" { // it sets a variable of this process
				t.Parallel()
			}
			for i, plugin := range []reeftest.Plugin{
				waived, {Code: `atob("W10=");`}, {Endpoints: []string{"api.abroad.example"}},
				{Code: "process.env.HOME;"}, {Code: "const { log } = console; log(1);"},
			} {
				one := trial{t, plugin, t.TempDir(), filepath.Join(ops, "policy.yaml")}
				reeftest.Write(t, one.dir, map[string]string{"weather/mod.ts": plugin.Source()})
				if got := passes(one); got != (i == 0) {
					t.Errorf("%+v passes: %v", plugin, got)
				}
			}
		})
	}
}

func TestAnAgentUnderAPolicy(t *testing.T) {
	t.Parallel()
	runMCPClient(t, "policy.mjs", "TRIGGERFISH_DENO="+testtools.Deno(t))
}

// This runs alone, since it spreads its kills over the time that one run took.
func TestAFailedOrKilledWaiveLeavesThePolicyWhole(t *testing.T) {
	dir := t.TempDir()
	before := strings.Repeat("# A long file takes a while to write.\n", 50_000)
	const waive = "exec triggerfish plugin waive weather --rule atob --reason Read. --policy policy.yaml"
	attempt := func(script string, wait time.Duration) string {
		reeftest.Write(t, dir, map[string]string{"policy.yaml": before, "weather/mod.ts": reeftest.Plugin{Code: "atob('');"}.Source()})
		command := exec.Command("bash", "-c", script)
		command.Dir, command.Env = dir, append(os.Environ(), "TRIGGERFISH_DATA_DIR="+filepath.Join(dir, "data"))
		reeftest.Must(t, command.Start())
		if wait > 0 {
			defer time.AfterFunc(wait, func() { _ = command.Process.Kill() }).Stop()
		}
		_ = command.Wait() // what matters is the file
		return reeftest.Files(t, dir)["policy.yaml"]
	}
	start := time.Now()
	after := attempt(waive, 0)
	duration := time.Since(start)
	if !strings.HasPrefix(after, before+"waivers:\n  - {plugin: weather") {
		t.Fatalf("it ends in %q", after[len(after)-200:])
	}
	// The limit on a file's size stops the write halfway.
	if attempt("ulimit -f 1000; "+waive, 0) != before {
		t.Error("a failed write changed the file")
	}
	for step := range 10 {
		if got := attempt(waive, duration*time.Duration(step+11)/20); got != before && got != after {
			t.Errorf("a kill left %d bytes", len(got))
		}
	}
}
