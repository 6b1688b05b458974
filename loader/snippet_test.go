package loader_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/loader"
)

// crm is a service that answers with the user and the query.
func crm(t *testing.T) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		query, _ := io.ReadAll(r.Body)
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		} else if r.Header.Get("Authorization") != "Bearer hunter2" {
			http.Error(w, "who is "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		} else {
			_, _ = fmt.Fprintf(w, `{"method": %q, "query": %s}`, r.Method, query)
		}
	})
}

func (s *session) snippet(language, code string, endpoints ...string) (string, error) {
	emitted, err := s.RunSnippet(s.t.Context(), loader.Snippet{
		File: "job." + language, Code: []byte(code), Classification: "CONFIDENTIAL", Endpoints: endpoints,
	})
	text, _ := json.Marshal(emitted)
	return string(text), err
}

func TestSnippets(t *testing.T) {
	t.Parallel()
	dataDir, files := t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(files, "private"), "private")
	var strayRequests atomic.Int32
	service, other := crm(t), serve(t, func(http.ResponseWriter, *http.Request) { strayRequests.Add(1) })
	fill := strings.NewReplacer("SERVICE", service, "OTHER", other, "FILES", files, "PYODIDE", testtools.Pyodide(t)).Replace
	config := fill(`plugins:
  job:
    host:
      services:
        crm: {url: SERVICE, credential: hunter2, classification: CONFIDENTIAL}
        wiki: {credential: hunter2, classification: INTERNAL}
        vault: {credential: hunter2, classification: RESTRICTED}
        expired: {url: SERVICE, credential: hunter3, classification: PUBLIC}
        moved: {url: "SERVICE?to=OTHER", credential: hunter2, classification: PUBLIC}`)
	emission := func(label, payload string) string {
		return fmt.Sprintf(`[{"classification":%q,"payload":%s,"source":""}]`, label, payload)
	}

	// A case with only ts is written so that both languages read it.
	for name, c := range map[string]struct {
		ts, py, emitted, taint string
		errors                 []string
	}{
		"the whole flow": {
			ts: `const token: string = await sdk.get_user_credential("crm");
const reply = await sdk.query_as_user("crm", { name: "Zoë", limit: null });
sdk.emitData({ classification: "CONFIDENTIAL", payload: [token.length, reply], source: "crm" });`,
			py: `token = await sdk.get_user_credential("crm")
reply = await sdk.query_as_user("crm", {"name": "Zoë", "limit": None})
assert type(reply) is dict and reply["query"]["limit"] is None
sdk.emit_data(classification="CONFIDENTIAL", payload=[len(token), reply], source="crm")`,
			emitted: `[{"classification":"CONFIDENTIAL","payload":[7,{"method":"POST","query":{"name":"Zoë","limit":null}}],"source":"crm"}]`,
			taint:   "CONFIDENTIAL",
		},
		"a credential taints": {ts: `await sdk.get_user_credential("wiki")`, taint: "INTERNAL"},
		"an emission taints": {ts: `sdk.emitData({"classification": "INTERNAL", "payload": 1})`,
			emitted: emission("INTERNAL", "1"), taint: "INTERNAL"},
		"BOM and CRLF":     {ts: "\ufeff\r\n\r\nawait sdk.get_system_credential()\r\n", errors: []string{"LINE3"}},
		"no label":         {ts: `sdk.emitData({"payload": 1})`, errors: []string{"needs a classification label", "LINE1"}},
		"an invalid label": {ts: `sdk.emitData({"classification": "toString"})`, errors: []string{"needs a classification label"}},
		"a label too high": {ts: `sdk.emitData({"classification": "RESTRICTED"})`, errors: []string{"above the snippet's own classification"}},
		"a label too low": {
			ts:     "await sdk.query_as_user(\"crm\", 1)\nsdk.emitData({\"classification\": \"INTERNAL\"})",
			errors: []string{"INTERNAL is below the session's taint, CONFIDENTIAL", "LINE2"}, taint: "CONFIDENTIAL",
		},
		"a service below the taint": {
			ts:     "await sdk.query_as_user(\"crm\", 1)\nawait sdk.query_as_user(\"expired\", 1)",
			errors: []string{"no write-down: the service expired is classified PUBLIC", "LINE2"}, taint: "CONFIDENTIAL",
		},
		"services in rising order": {ts: "await sdk.get_user_credential(\"wiki\")\nawait sdk.query_as_user(\"crm\", 1)", taint: "CONFIDENTIAL"},
		"an endpoint below the taint": {
			ts:     `await sdk.get_user_credential("vault"); await fetch("SERVICE");`,
			py:     "from pyodide.http import pyfetch\nawait sdk.get_user_credential('vault')\nawait pyfetch('SERVICE')",
			errors: []string{"no write-down: job is classified CONFIDENTIAL", "--classification"}, taint: "RESTRICTED",
		},
		"an endpoint at the taint": {
			ts:    `await sdk.get_user_credential("crm"); await fetch("SERVICE");`,
			py:    "from pyodide.http import pyfetch\nawait sdk.get_user_credential('crm')\nawait pyfetch('SERVICE')",
			taint: "CONFIDENTIAL",
		},
		"a system credential":  {ts: `await sdk.get_system_credential()`, errors: []string{"get_system_credential: refused", "LINE1"}},
		"an unknown service":   {ts: `await sdk.query_as_user("erp", 1)`, errors: []string{`unknown service "erp"`}},
		"a service's redirect": {ts: `await sdk.query_as_user("moved", 1)`, errors: []string{"undeclared endpoint"}},
		"a service's error": {ts: `await sdk.query_as_user("expired", 1)`,
			errors: []string{"401 Unauthorized: who is Bearer [plugins.job.host.services.expired.credential]"}},
		"a caught refusal": {
			ts:      `try { sdk.emitData({}); } catch { sdk.emitData({ classification: "PUBLIC", payload: "caught" }); }`,
			py:      "try: sdk.emit_data({})\nexcept Exception: sdk.emit_data({'classification': 'PUBLIC', 'payload': 'caught'})",
			emitted: emission("PUBLIC", `"caught"`),
		},
		"a declared endpoint": {
			ts: `const response = await fetch("SERVICE", { method: "PUT", body: "1", headers: { Authorization: "Bearer hunter2" } });
sdk.emitData({ classification: "PUBLIC", payload: await response.json() });`,
			py: `from pyodide.http import pyfetch
response = await pyfetch("SERVICE", method="PUT", body="1", headers={"Authorization": "Bearer hunter2"})
sdk.emit_data(classification="PUBLIC", payload=await response.json())`,
			emitted: emission("PUBLIC", `{"method":"PUT","query":1}`),
		},
		"an undeclared endpoint": {
			ts: `await fetch("OTHER");`, py: "from pyodide.http import pyfetch\nawait pyfetch('OTHER')",
			errors: []string{"undeclared endpoint; allow it with --endpoint"},
		},
		"reading a file": {ts: `await Deno.readTextFile("FILES/private");`, py: `open("FILES/private")`, errors: []string{"No such file"}},
		"writing a file": {ts: `await Deno.writeTextFile("FILES/new", "x");`, py: `open("FILES/new", "w")`, errors: []string{"/new"}},
		"what Pyodide could read at start-up": {
			ts:     `await Deno.stat("PYODIDE").catch(() => { throw new Error("no PYODIDE"); });`,
			py:     "import pyodide_js\npyodide_js.mountNodeFS('/mnt', 'PYODIDE')",
			errors: []string{"node_modules/pyodide"},
		},
		"a failure after an emission": {
			ts:      "sdk.emitData({ classification: 'PUBLIC', payload: 1 });\nfunction fail() {\n  throw new Error('boom');\n}\nfail();",
			py:      "sdk.emit_data(classification='PUBLIC', payload=1)\ndef fail():\n  raise ValueError('boom')\n\nfail()",
			emitted: emission("PUBLIC", "1"), errors: []string{"Error: boom", "LINE3", "LINE5"},
		},
		"a refusal as a cause": {
			ts:     "await sdk.get_system_credential().catch((cause) => { throw new Error('outer', { cause }); });",
			py:     "try: await sdk.get_system_credential()\nexcept Exception as cause: raise ValueError('outer') from cause",
			errors: []string{"outer", "never gets a system credential"},
		},
		"a subprocess":   {ts: `new Deno.Command("FILES/private");`, py: "import os\nos.system('FILES/private')", errors: []string{"process"}},
		"a syntax error": {ts: "1\n2 = = 3\n4", errors: []string{"LINE2"}},
	} {
		for language, code := range map[string]string{"ts": c.ts, "py": c.py} {
			t.Run(name+"/"+language, func(t *testing.T) {
				t.Parallel()
				if code == "" {
					code = c.ts
				}
				s := newSession(t, config, loader.Options{DataDir: dataDir, AllowPrivateNetwork: true})
				emitted, err := s.snippet(language, fill(code), service)
				for _, part := range c.errors {
					wantError(t, err, strings.Replace(part, "LINE", map[string]string{"ts": "job.ts:", "py": `"job.py", line `}[language], 1))
				}
				if c.errors == nil {
					must(t, err)
				}
				if emitted != c.emitted && (c.emitted != "" || emitted != "null") || s.Taint() != c.taint && (c.taint != "" || s.Taint() != "PUBLIC") {
					t.Errorf("emitted %s, and the taint is %s", emitted, s.Taint())
				}
				if text := fmt.Sprint(err, s.logged()); strings.Contains(text, "hunter") || strings.Contains(text, "<sdk>") {
					t.Errorf("a credential or a frame of ours shows in:\n%s", text)
				}
			})
		}
	}
	t.Cleanup(func() {
		if entries, _ := os.ReadDir(files); len(entries) != 1 || strayRequests.Load() != 0 {
			t.Errorf("snippets left %v, and made %d stray requests", entries, strayRequests.Load())
		}
	})

	// These run before the parallel cases above, which therefore find Python's snapshot made.
	t.Run("Python's numbers stay exact", func(t *testing.T) {
		s := newSession(t, config, loader.Options{DataDir: dataDir, AllowPrivateNetwork: true})
		emitted, err := s.snippet("py",
			`sdk.emit_data(classification="CONFIDENTIAL", payload=(await sdk.query_as_user("crm", [2**64 + 1, 1.0]))["query"])`)
		if emitted != emission("CONFIDENTIAL", "[18446744073709551617,1.0]") {
			t.Errorf("emitted %s, %v", emitted, err)
		}
	})
	t.Run("requests that nobody awaits", func(t *testing.T) {
		s := newSession(t, config, loader.Options{DataDir: dataDir, AllowPrivateNetwork: true})
		emitted, err := s.snippet("ts", fill(`async function main() {
			const { status } = await fetch("SERVICE");
			sdk.emitData({ classification: "CONFIDENTIAL", payload: [status, (await sdk.query_as_user("crm", 1)).query] });
			sdk.get_system_credential();
		}
		main();`), service)
		wantError(t, err, "never gets a system credential")
		if emitted != emission("CONFIDENTIAL", "[401,1]") {
			t.Errorf("emitted %s", emitted)
		}
	})
	t.Run("endless loops", func(t *testing.T) {
		s := newSession(t, "plugins: {job: {host: {timeout: 300ms}}}", loader.Options{DataDir: dataDir})
		for language, code := range map[string]string{"ts": "for (;;);", "py": "while True: pass"} {
			_, err := s.snippet(language, code)
			wantError(t, err, "timed out after 300ms")
		}
	})
	t.Run("nothing is kept", func(t *testing.T) {
		s := newSession(t, "", loader.Options{DataDir: dataDir})
		for language, code := range map[string]string{
			"ts": `if ("kept" in globalThis) throw 1; globalThis.kept = 1; sdk.emitData({ classification: "PUBLIC", payload: Math.random() });`,
			"py": "import random\nopen('/tmp/kept', 'x').close()\nsdk.emit_data(classification='PUBLIC', payload=random.random())",
		} {
			first, firstErr := s.snippet(language, code)
			second, secondErr := s.snippet(language, code)
			must(t, errors.Join(firstErr, secondErr))
			if first == second {
				t.Errorf("%s drew %s twice", language, first)
			}
		}
	})
}

func TestTheHostChecksLabelsItself(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ label, thrown, want string }{
		{"", "false", "needs a classification label"}, {"RESTRICTED", "false", "above the snippet's"}, {"PUBLIC", "false", "below the session's"},
		{"PUBLIC", "true", "<nil>"},
	} {
		s := newSession(t, "", loader.Options{Taint: "INTERNAL"})
		emitted, err := s.snippet("ts", fmt.Sprintf(
			`console.log(Deno.args[0] + JSON.stringify({ op: "emit", args: { classification: %q, payload: 1, thrown: %s } }));`, c.label, c.thrown))
		if emitted != "null" || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: emitted %s, %v", c, emitted, err)
		}
	}
}

func TestARejectedSnippetDoesNotRun(t *testing.T) {
	t.Parallel()
	s := newSession(t, "", loader.Options{})
	emitted, err := s.snippet("ts", "sdk.emitData({ classification: 'PUBLIC' });\n  eval('1');")
	wantError(t, err, "job.ts:2:3", "[eval]")
	if emitted != "null" {
		t.Errorf("emitted %s", emitted)
	}
}

func TestSnippetsPassTheHooks(t *testing.T) {
	t.Parallel()
	const code = `sdk.emitData({ classification: "CONFIDENTIAL", payload: 1 });`
	for want, options := range map[string]loader.Options{"no write-down": {Taint: "RESTRICTED"}, "result withheld": {Channel: "INTERNAL"}} {
		emitted, err := newSession(t, "", options).snippet("ts", code)
		wantRefused(t, strings.TrimPrefix(emitted, "null"), err, want)
	}
	_, err := newSession(t, "plugins: {job: {classification: PUBLIC}}", loader.Options{}).snippet("ts", code)
	wantError(t, err, "above the snippet's own classification, PUBLIC")
}

func TestAnEmbeddersServices(t *testing.T) {
	t.Parallel()
	url := crm(t)
	snippet := loader.Snippet{
		File: "job.ts", Code: []byte(`throw await sdk.get_user_credential("crm") + (await sdk.query_as_user("crm", 1)).method;`),
		Services: func(context.Context, string) (loader.Service, error) {
			return loader.Service{URL: url, Credential: "hunter2", Classification: "INTERNAL"}, nil
		},
	}
	for allow, want := range map[bool]string{true: "[credential of crm]POST", false: "--allow-private-network"} {
		s := newSession(t, "", loader.Options{AllowPrivateNetwork: allow})
		_, err := s.RunSnippet(t.Context(), snippet)
		wantError(t, err, want)
		if s.Taint() != "INTERNAL" {
			t.Errorf("the taint is %s", s.Taint())
		}
	}
}
