package policy

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

var (
	aDigest = "sha256:" + strings.Repeat("ab", 32)
	aKey    = "RWQ" + strings.Repeat("A", 53)
)

// everything has every key.
var everything = `waivers:
  - {plugin: jwt, rule: atob, file: mod.ts, digest: "` + aDigest + `", reason: Decodes a token's header., expires: "2027-06-30"}
  - {package: zod@4.6.7, rule: no-console, reason: 鍵を読まない}
allow_trusted: [system-info]
allow_hosts: ["*.corp.example", api.github.com] # a comment
deny_packages: [left-pad, "event-stream@3.3.6", "@scope/name@1.0.0-rc.1"]
packages: strict
unreached_files: ignore
weights: {environment: 3, base64: 0}
rules:
  - {id: no-console, weight: 1, api: "console.*", message: Use context.log.}
  - id: code-name
    text: '(?i)project kestrel\b'
registries:
  - {url: "https://reef.corp.example", key: ` + aKey + `}
agent:
  install: installed
  paths: [/workspace]
  hosts: [api.github.com]
  settings: false
`

func parse(text string) (*Policy, error) {
	return Parse("/ops/policy.yaml", "policy.yaml", []byte(text))
}

func mustParse(t *testing.T, text string) *Policy {
	t.Helper()
	p, err := parse(text)
	reeftest.Must(t, err)
	return p
}

func meaning(p *Policy) string {
	bare := *p
	bare.custom = nil
	text := fmt.Sprintf("%+v", bare)
	for _, rule := range p.custom {
		text += fmt.Sprint(rule.ID, rule.Weight, rule.Summary, rule.Remedy)
	}
	return text
}

func TestEveryKeyIsRead(t *testing.T) {
	p := mustParse(t, everything)
	got := fmt.Sprintln(p.allowTrusted, p.denyPackages[1], p.strictPackages, p.ignoreUnreached, p.weights, p.apis, p.custom[1].Weight,
		p.registries, p.agent.install, p.agent.paths, p.agent.noSettings,
		p.waivers[0].Reason, p.waivers[0].Expires, p.waivers[1].Line, p.waivers[1].Reason)
	want := "[system-info] :event-stream@3.3.6 true true map[base64:0 environment:3] [console.*] 3 " +
		"[{https://reef.corp.example " + aKey + "}] installed [/workspace] true Decodes a token's header. 2027-06-30 3 鍵を読まない\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestAFileMeansTheSameHoweverItIsSaved(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everything)
	for name, text := range map[string]string{
		"BOM": "\uFEFF" + everything, "CRLF": strings.ReplaceAll(everything, "\n", "\r\n"), "UTF-16": wide,
		"trailing spaces": strings.ReplaceAll(everything, "\n", "  \n"), "no last line break": strings.TrimSpace(everything),
		"a bare date": strings.Replace(everything, `"2027-06-30"`, "2027-06-30", 1), "an empty second document": everything + "---\n",
	} {
		if got, want := meaning(mustParse(t, text)), meaning(mustParse(t, everything)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

// wrong maps a file to its error. The schema refuses those that are marked with a !.
var wrong = [][2]string{
	{"!\nallow_host: [a.example]", "policy.yaml:2: allow_host: unknown key; the keys here are agent, allow_hosts,"},
	{"!agent:\n  instal: none", "policy.yaml:2: agent.instal: unknown key"},
	{"!agent: none", "policy.yaml:1: agent: must hold"},
	{"!agent: {install: never}", "agent.install: must be any, installed or none"},
	{"!agent: {settings: 0}", "agent.settings: must be true or false"},
	{"!allow_trusted: true", "allow_trusted: must be a list"},
	{"!allow_trusted:\n# - a", "policy.yaml:1: allow_trusted: is empty: write [] to allow none"},
	{"!allow_trusted: [Weather]", `allow_trusted[0]: "Weather" is not a plugin name`},
	{"allow_hosts:\n  - a.example\n  - *.corp.example", "policy.yaml:3: not valid YAML"},
	{"!allow_hosts: ['*']", "is not a host"},
	{"!allow_hosts: ['api.*.example']", "is not a host"},
	{"!allow_hosts: ['https://a.example/v1']", "is not a host"},
	{"!allow_hosts:\n- a.example, b.example", "is not a host"},
	{"!deny_packages: ['left-pad@^1']", "one exact version"},
	{"!deny_packages: ['npm:left-pad']", "is not a package"},
	{"!packages: strcit", "packages: must be default or strict"},
	{"!weights: {environment: 4}", "weights.environment: must be 0, 1, 2 or 3"},
	{"!weights: {environment: 2.5}", "must be 0, 1, 2 or 3"},
	{"weights: {environ: 3}", `there is no rule "environ"`},
	{"!weights: {unscannable: 0}", "always has the weight 3"},
	{"!weights: {policy: 1}", "always has the weight 3"},
	{"weights: {a: 1}\nrules: [{id: a, api: fetch}]", "give this rule its weight under `rules`"},
	{"weights: {eval: 1}\nweights: {atob: 1}", "policy.yaml:2: weights: is already set on line 1"},
	{"rules: [{id: eval, api: fetch}]", `there is a rule "eval" already`},
	{"rules: [{id: a, api: fetch}, {id: a, api: URL}]", `rules[1].id: there is a rule "a" already`},
	{"!rules: [{api: fetch}]", "rules[0]: has no id"},
	{"!rules: [{id: a, api: fetch, text: b}]", "must have either api or text"},
	{"rules: [{id: a, api: consle.log}]", "consle is neither a global of Deno"},
	{"rules: [{id: a, api: Deno.Comand}]", "Deno has no member Comand"},
	{"rules: [{id: a, api: Array.prototype.sort}]", "use a text rule"},
	{"!rules: [{id: a, api: 'console.log()'}]", "write a global or a module of Node"},
	{"rules: [{id: a, text: '(?<!x)y'}]", "no lookaround"},
	{"rules: [{id: a, text: 'code\u00a0name'}]", `has U+00A0, which is hard to see: write a plain space, or \x{A0}`},
	{"rules: [{id: a, text: 'a|'}]", "matches an empty text"},
	{`rules: [{id: a, text: "\bword\b"}]`, "use single quotes"},
	{"rules: [{id: a, text: '" + strings.Repeat(".{1000}", 21) + "'}]", "the pattern is too large"},
	{"rules:\n- id: a\n  text: !important words", "policy.yaml:3: rules[0].text: quote a value that starts with !"},
	{"!rules:\n- id: a\n  text: [a-z]", "must be a single value"},
	{"!registries: [https://reef.example]", "must be an entry such as"},
	{"registries: [{url: 'ftp://user:hunter2@reef.example'}]", "must be a URL that starts with https://"},
	{"!registries: [{url: 'https://reef.example', key: RWQ}]", "must be a minisign public key"},
	{"registries: [{url: 'https://reef.example'}, {url: 'https://REEF.example:443/'}]", "listed already"},
	{"!waivers:\n- {plugin: a, rule: atob}", "policy.yaml:2: waivers[0]: has no reason"},
	{"!waivers: [{rule: atob, reason: r}]", "must have either plugin or package"},
	{"!waivers: [{plugin: '*', rule: atob, reason: r}]", "the name of one plugin"},
	{"waivers: [{plugin: a, rule: btoa, reason: r}]", `there is no rule "btoa"`},
	{"!waivers: [{plugin: a, rule: atob, reason: r, digest: }]", "waivers[0].digest: is empty"},
	{"!waivers: [{plugin: a, rule: atob, reason: r, digest: abc}]", "must be sha256:"},
	{"!waivers: [{plugin: a, rule: atob, reason: r, expires: 01/02/2027}]", "year-month-day"},
	{"waivers: [{plugin: a, rule: atob, reason: r, expires: '2027-02-30'}]", "year-month-day"},
	{"!waivers: [{plugin: a, rule: atob, reason: Safe, really}]", "put a value that has a comma in quotes"},
	{"!waivers: [{package: zod, rule: atob, reason: r}]", "one exact version"},
	{"!waivers: [{package: zod@1.0.0, file: a.js, rule: atob, reason: r}]", "takes no file or digest"},
	{"packages: strict\n---\nallow_trusted: []", "policy.yaml:2: a second document starts here"},
	{"agent:\n\tinstall: none", "policy.yaml:2: this line has a tab"},
	{"agent:\n\u00a0\u00a0install: none", "policy.yaml:2: this line has a no-break space"},
	{"\nwaivers: [{plugin: a, rule: atob, reason: caf\xe9}]", "policy.yaml:2: the byte 0xE9 is not UTF-8"},
	{"# " + strings.Repeat("x", MaxBytes), "larger than the limit of 8 MiB"},
}

func TestAWrongFileIsRefusedWithItsLine(t *testing.T) {
	for _, sample := range wrong {
		_, err := parse(strings.TrimPrefix(sample[0], "!"))
		reeftest.WantError(t, err, sample[1])
		if !Failed(err) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.80q: %v", sample[0], err)
		}
	}
}

func TestTheSchemaAgreesWithTheReader(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(testtools.Root(), "docs", "policy.schema.json"))
	reeftest.Must(t, err)
	validate := func(text string) error {
		var value any
		reeftest.Must(t, yaml.Unmarshal([]byte(text), &value))
		encoded, _ := json.Marshal(value)
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(string(encoded)))
		reeftest.Must(t, err)
		return schema.Validate(value)
	}
	for _, text := range []string{everything, "", "waivers:\nrules:\nagent:\nweights:\ndeny_packages:",
		"allow_hosts: ['http://127.0.0.1:8080', '[::1]:80']"} {
		mustParse(t, text)
		reeftest.Must(t, validate(text))
	}
	for _, sample := range wrong {
		if text, refused := strings.CutPrefix(sample[0], "!"); refused && validate(text) == nil {
			t.Errorf("the schema accepts %q", text)
		}
	}
}

func TestHosts(t *testing.T) {
	p := mustParse(t, `allow_hosts: ["*.corp.example", API.example, "https://tls.example", "port.example:8080", bücher.example]`)
	for entry, want := range map[string]bool{
		"a.corp.example": true, "a.b.corp.example": true, "corp.example": false, "evilcorp.example": false, "a.corp.example.evil.example": false,
		"api.example": true, "http://api.example:81": true, "sub.api.example": false, "https://api.example@evil.example": false,
		"tls.example": true, "http://tls.example": false, "tls.example:8443": false, "http://tls.example:443": false,
		"http://port.example:8080": true, "port.example:8080": true, "port.example": false, "xn--bcher-kva.example": true,
	} {
		if got := p.CheckHost(plugin.ParseEndpoints([]string{entry})[0]) == nil; got != want {
			t.Errorf("%s is allowed: %v", entry, got)
		}
	}
}

func TestRegistries(t *testing.T) {
	p := mustParse(t, `registries: [{url: "https://user:secret@Reef.example/a/"}, {url: ../reef}]`)
	for location, want := range map[string]bool{
		"https://reef.example/a": true, "https://reef.example:443/a": true, "https://reef.example": false, "https://reef.example/a/b": false,
		"http://reef.example/a": false, "/reef": true, "/ops/reef": false,
	} {
		if _, err := p.Registry(location); (err == nil) != want || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", location, err)
		}
	}
}

func TestWhereThePolicyIsFound(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	reeftest.Write(t, dir, map[string]string{"data/policy.yaml": "", "env.yaml": "", "flag.yaml": "", "broken/other": ""})
	reeftest.Must(t, os.Symlink("gone", at("broken/policy.yaml")))
	for _, sample := range []struct{ given, env, data, want string }{
		{at("flag.yaml"), at("env.yaml"), "data", at("flag.yaml")},
		{"", at("env.yaml"), "data", at("env.yaml")},
		{"", "", "data", at("data/policy.yaml")},
		{"", os.DevNull, "data", ""},
		{"", "", "absent", ""},
		{"", "", "env.yaml", ""},
		{"", "", "broken", "an error"},
		{"", at("absent.yaml"), "data", "an error"},
		{dir, "", "data", "an error"},
	} {
		t.Setenv("TRIGGERFISH_POLICY", sample.env)
		got := "an error"
		if p, err := Load(sample.given, at(sample.data)); !Failed(err) {
			got = p.Name()
		}
		if got != sample.want {
			t.Errorf("%+v: got %s", sample, got)
		}
	}
}

func TestAgentPaths(t *testing.T) {
	dir := t.TempDir()
	reeftest.Write(t, dir, map[string]string{"work/a/mod.ts": "", "work-old/b/mod.ts": "", "policy.yaml": "agent: {paths: [work]}"})
	reeftest.Must(t, os.Symlink("../work-old", filepath.Join(dir, "work", "out")))
	p, err := Load(filepath.Join(dir, "policy.yaml"), "")
	reeftest.Must(t, err)
	for path, want := range map[string]bool{
		"work": true, "work/a": true, "work/absent/x": true, "work-old/b": false, "work/../work-old/b": false,
		"work/out/b": false, "work/out/absent": false, "absent": false,
	} {
		if err := p.Agent().CheckPath(dir + "/" + path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}
