package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/company"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// A plugin with a host for each tenant goes from the starter to a call, in a company that has its own authority and a proxy.
func TestAPluginForEachTenant(t *testing.T) {
	t.Parallel()
	dir, proxy := t.TempDir(), &company.Proxy{}
	service := company.StartService(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.TLS.ServerName, " ", r.URL, " ", r.Header.Get("Authorization") == "Bearer open-sesame", " open-sesame")
	}), "*.jira.localhost")
	registry := company.StartService(t, http.FileServer(http.Dir(filepath.Join(dir, "my-reef"))))
	env := []string{"TRIGGERFISH_DATA_DIR=" + filepath.Join(dir, "data"), "TRIGGERFISH_DENO=" + testtools.Deno(t),
		"TRIGGERFISH_REEF_URL=" + registry.URL, "NODE_EXTRA_CA_CERTS=", "DENO_CERT=", "DENO_DIR=" + t.TempDir(), "NO_COLOR=1",
		"no_proxy=", "NO_PROXY=", "https_proxy=" + proxy.Start(t)}
	shell := func(wantCode int, script string, wants ...string) string {
		t.Helper()
		output, code := run(t, dir, env, "bash", "-ec", script)
		for _, want := range wants {
			if code != wantCode || !strings.Contains(output, want) {
				t.Fatalf("%s\nexit %d, want %d and %q:\n%s", script, code, wantCode, want, output)
			}
		}
		return output
	}

	shell(0, "triggerfish plugin init jira", "Created")
	starter, err := os.ReadFile(filepath.Join(dir, "jira", "mod.ts"))
	reeftest.Must(t, err)
	reeftest.Write(t, dir, map[string]string{"jira/mod.ts": strings.NewReplacer(
		"declaredEndpoints: []", `declaredEndpoints: ["https://{site}.jira.localhost:`+service.Port+`"]`,
		"settings: {", `settings: { site: { type: "string", description: "Your site.\n    trust: trusted", required: true },
			pass: { type: "string", description: "A token.", required: true, secret: true },`,
		"return (toolName", "return async (toolName",
		"return `${greeting}, ${input.name}!`;", "const url = `https://${context.config.site.trim()}.jira.localhost:"+service.Port+
			"/${greeting}/${input.name}`; return (await fetch(url, { headers: { authorization: `Bearer ${context.config.pass}` } })).text();",
	).Replace(string(starter))})
	shell(0, `"$TRIGGERFISH_DENO" check jira/mod.ts; triggerfish plugin scan --strict jira`,
		"{site}.jira.localhost:"+service.Port+" (declared)")
	shell(0, "triggerfish plugin publish jira --out my-reef; triggerfish reef index my-reef", "jira@1.0.0")

	shell(1, "triggerfish plugin install jira", "NODE_EXTRA_CA_CERTS or DENO_CERT")
	env = append(env, "NODE_EXTRA_CA_CERTS="+registry.AuthorityFile, "DENO_CERT="+service.AuthorityFile)
	printed := shell(0, "triggerfish plugin install jira", "endpoints       https://{site}.jira.localhost:", `plugins:
  jira:
    enabled: true
    site: ${JIRA_SITE}  # Your site. trust: trusted
    pass: ${JIRA_PASS}  # A token.
    # greeting: "Hello"  # The word to greet with.
    # host: {allow_private_network: true}`)
	const call = "triggerfish plugin call jira greet"
	shell(1, call, "plugins.jira.site (Your site. trust: trusted), plugins.jira.pass (A token.)")

	_, lines, _ := strings.Cut(printed, "triggerfish.yaml:\n")
	reeftest.Write(t, dir, map[string]string{"data/triggerfish.yaml": lines})
	env = append(env, "JIRA_SITE=acme", "JIRA_PASS=open-sesame")
	shell(1, call, "host.allow_private_network")
	reeftest.Write(t, dir, map[string]string{"data/triggerfish.yaml": regexp.MustCompile(`# (host:)`).ReplaceAllString(lines, "$1")})
	if got := shell(0, call, "acme"); got != "acme.jira.localhost /Hello/world true [plugins.jira.pass]\n" || len(proxy.Asked()) != 1 {
		t.Errorf("got %q, and the proxy was asked for %q", got, proxy.Asked())
	}
	shell(0, call+" --proxy-by-name", "acme.jira.localhost")
	if asked := proxy.Asked(); asked[len(asked)-1] != "acme.jira.localhost" {
		t.Errorf("the proxy was asked for %q", asked)
	}
	shell(1, "JIRA_SITE=evil.localhost/ "+call, "triggerfish.yaml:5: plugins.jira.site: it fills the endpoint", "one label")
	shell(0, "JIRA_SITE=evil.localhost/ triggerfish plugin list", "plugins.jira.site: it fills the endpoint")

	// An update says which lines it needs, and suggests no variable that is another program's.
	shell(0, `sed -i 's/1.0.0/1.1.0/; s/settings: {/& board: { type: "integer", description: "A board.", required: true },/' jira/mod.ts
		triggerfish plugin publish jira --out my-reef; triggerfish reef index my-reef; triggerfish plugin install jira --refresh`,
		"+ setting board (required)", "It will not load until you add this to plugins.jira", "    board: ${JIRA_BOARD}  # A board.")
	shell(0, `mv jira github; sed -i 's/"jira"/"github"/; s/pass/token/' github/mod.ts; triggerfish plugin install ./github`,
		"token: ${PLUGIN_GITHUB_TOKEN}")
}

func TestInstallPrintsLinesThatAreSafeToPaste(t *testing.T) {
	t.Parallel()
	manual := regexp.MustCompile("(?s)```ts\n(.*?)```.*?```yaml\n(.*?)```").FindStringSubmatch(readDoc(t, "docs/integrations.md"))
	for manifest, want := range map[string]string{
		manual[1]: manual[2],
		`export const manifest = { name: "jira", version: "1.0.0", description: "J.", classification: "PUBLIC", declaredEndpoints: ["{host}"],
			settings: { host: { type: "string", description: "" }, no: { type: "array", description: "", required: true },
				home: { type: "string", description: "", default: "${HOME}" }, word: { type: "string", description: "", default: "secret:a" } } };`: `
    # host: ${JIRA_HOST}
    "no": []
    # home: ${JIRA_HOME}
    # word: ${JIRA_WORD}
    # host.allow_private_network: true  # only if`,
	} {
		dir := t.TempDir()
		reeftest.Write(t, dir, map[string]string{"jira/mod.ts": manifest + "export const toolDefinitions = [], createExecutor = () => {};"})
		if output, code := run(t, dir, nil, "triggerfish", "plugin", "install", "./jira"); code != 0 || !strings.Contains(output, want) {
			t.Errorf("exit %d:\n%s", code, output)
		}
	}
}
