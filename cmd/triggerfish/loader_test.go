package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/triggerfish/triggerfish/internal/testtools"
)

// loaderService answers with the request's credential and body.
func loaderService(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(w, `{"user": %q, "body": %q}`, r.Header.Get("Authorization"), body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestLoaderScripts(t *testing.T) {
	t.Parallel()
	service, modules, pyodide := loaderService(t), testtools.NodeModules(t), testtools.Pyodide(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "loader"),
		Setup: func(env *testscript.Env) error {
			// Deno is found as after `npm install`: a Node script on PATH.
			env.Setenv("PATH", filepath.Join(modules, ".bin")+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("TRIGGERFISH_DATA_DIR", filepath.Join(env.WorkDir, "data"))
			env.Setenv("TRIGGERFISH_PYODIDE", pyodide)
			env.Setenv("SERVICE", service)
			return nil
		},
	})
}

// runMCPClient runs a script of testdata/loader, in an empty directory.
func runMCPClient(t *testing.T, name string, env ...string) {
	t.Helper()
	dir, script := t.TempDir(), filepath.Join(testtools.Root(), "cmd", "triggerfish", "testdata", "loader", name)
	env = append(env, "TRIGGERFISH_DATA_DIR="+filepath.Join(dir, "data"))
	if output, code := run(t, dir, env, "node", script, testtools.NodeModules(t)); code != 0 {
		t.Fatalf("exit %d\n%s", code, output)
	}
}

func TestAnIndependentMCPClient(t *testing.T) {
	t.Parallel()
	for _, script := range strings.Fields("client taint restart entries keep standins sdks results messages schemas startup once settings") {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			runMCPClient(t, script+".mjs", "TRIGGERFISH_DENO="+testtools.Deno(t))
		})
	}
}
