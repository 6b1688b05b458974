package main

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/triggerfish/triggerfish/internal/datadir/installed"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// servedReef is the static file server of one script.
type servedReef struct {
	down            atomic.Bool
	catalogRequests atomic.Int32
}

func TestReefScripts(t *testing.T) {
	t.Parallel()
	deno := testtools.Deno(t)
	served := func(ts *testscript.TestScript) *servedReef { return ts.Value("reef").(*servedReef) }
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "reef"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values["reef"] = &servedReef{}
			env.Setenv("TRIGGERFISH_DATA_DIR", filepath.Join(env.WorkDir, "data"))
			env.Setenv("TRIGGERFISH_REEF_URL", filepath.Join(env.WorkDir, "my-reef"))
			env.Setenv("TRIGGERFISH_DENO", deno)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// serve DIR [TOKEN] makes a static file server on loopback the registry.
			"serve": func(ts *testscript.TestScript, _ bool, args []string) {
				reef, static := served(ts), http.FileServer(http.Dir(ts.MkAbs(args[0])))
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if reef.down.Load() {
						panic(http.ErrAbortHandler)
					}
					if given := r.Header.Get("Authorization"); len(args) > 1 && given == "" {
						w.WriteHeader(http.StatusUnauthorized)
						return
					} else if len(args) > 1 && given != "Bearer "+args[1] {
						http.Error(w, given, http.StatusForbidden)
						return
					}
					if r.URL.Path == "/"+reeftest.CatalogPath {
						reef.catalogRequests.Add(1)
					}
					static.ServeHTTP(w, r)
				}))
				ts.Defer(server.Close)
				ts.Setenv("TRIGGERFISH_REEF_URL", server.URL)
			},
			// outage makes that server hang up on everyone. It keeps its port, which another test's server could take.
			"outage": func(ts *testscript.TestScript, _ bool, _ []string) { served(ts).down.Store(true) },
			// catalog-requests N checks how often the catalog has been asked for.
			"catalog-requests": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := strconv.Itoa(int(served(ts).catalogRequests.Load())); got != args[0] {
					ts.Fatalf("the catalog was requested %s times", got)
				}
			},
			// require-key FILE REGISTRY writes a policy that gives the registry the public key in the file.
			"require-key": func(ts *testscript.TestScript, _ bool, args []string) {
				if !strings.Contains(args[1], "://") {
					args[1] = ts.MkAbs(args[1])
				}
				key := strings.Split(ts.ReadFile(args[0]), "\n")[1]
				reeftest.Write(t, ts.MkAbs("data"), map[string]string{"policy.yaml": fmt.Sprintf("registries: [{url: %q, key: %s}]", args[1], key)})
			},
			// plugin DIR NAME VERSION [CODE] writes a single-file plugin.
			"plugin": func(ts *testscript.TestScript, _ bool, args []string) {
				args = append(args, "")
				plugin := reeftest.Plugin{Name: args[1], Version: args[2], Code: args[3]}
				reeftest.Write(t, ts.MkAbs(args[0]), map[string]string{"mod.ts": plugin.Source()})
			},
			// run-offered runs, in a shell, the command that the last rejection printed.
			"run-offered": func(ts *testscript.TestScript, _ bool, _ []string) {
				_, offer, found := strings.Cut(ts.ReadFile("stderr"), "accept it:\n")
				offer, _, _ = strings.Cut(offer, "\n")
				if !found {
					ts.Fatalf("no command was offered")
				}
				ts.Check(ts.Exec("bash", "-c", offer))
			},
			"exits": exits,
		},
	})
}

func TestWaitingForALockSaysSo(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	reeftest.Write(t, dataDir, map[string]string{"plugins/weather/mod.ts": ""})
	store, err := installed.Lock(t.Context(), dataDir)
	reeftest.Must(t, err)
	remove := exec.CommandContext(t.Context(), "triggerfish", "plugin", "remove", "weather", "--force")
	remove.Env = append(remove.Environ(), "TRIGGERFISH_DATA_DIR="+dataDir)
	stderr, err := remove.StderrPipe()
	reeftest.Must(t, err)
	reeftest.Must(t, remove.Start())
	if line, err := bufio.NewReader(stderr).ReadString('\n'); !strings.HasPrefix(line, "Waiting for another run") {
		t.Errorf("got %q, %v", line, err)
	}
	reeftest.Must(t, store.Close())
	reeftest.Must(t, remove.Wait())
}
