package loader

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/server/config"
)

// summary lists what a grant gives, in words.
func summary(g grant) string {
	words := []string{g.label.String()}
	for _, flag := range []struct {
		word string
		set  bool
	}{
		{"agent's", g.origin == fromAgent}, {"vouched", g.vouched}, {"trusted", g.trusted},
		{"key", g.settings.Values["key"] != nil}, {"offline", g.offline},
	} {
		if flag.set {
			words = append(words, flag.word)
		}
	}
	for _, endpoint := range g.endpoints {
		words = append(words, endpoint.String())
	}
	return strings.Join(words, " ")
}

func TestDecide(t *testing.T) {
	const (
		keyed    = "key: k, trust: trusted"
		listed   = keyed + ", host: {endpoints: ['https://entry.test']}"
		labelled = listed + ", classification: CONFIDENTIAL"
	)
	asked := claim{name: "p", classification: "RESTRICTED", trust: plugin.Trusted,
		endpoints: plugin.ParseEndpoints([]string{"https://own.test"})}
	earlier := &grant{name: "p", endpoints: asked.endpoints}
	tainted, byItself := taint{level: plugin.Internal}, taint{level: plugin.Internal, soleSource: earlier}

	for name, c := range map[string]struct {
		given                      circumstances
		entry, want                string
		noHosts, noAgent, template bool
	}{
		"the zero origin is an agent's":    {want: "RESTRICTED agent's own.test"},
		"a name alone gives nothing":       {entry: keyed + ", enabled: true", want: "RESTRICTED agent's own.test"},
		"but the entry labels its results": {entry: keyed + ", classification: INTERNAL", want: "INTERNAL agent's own.test"},
		"listed hosts replace its own":     {entry: listed, want: "RESTRICTED agent's key entry.test"},
		"an empty list will do":            {entry: "key: k, host: {endpoints: []}", want: "RESTRICTED agent's key"},
		"hosts and a label vouch for it":   {entry: labelled, want: "CONFIDENTIAL agent's vouched key entry.test"},
		"an installed plugin owns the entry": {given: circumstances{hasNamesake: true}, entry: labelled,
			want: "CONFIDENTIAL agent's own.test"},
		"the policy can withhold the entry": {entry: labelled, noAgent: true, want: "RESTRICTED agent's own.test"},

		"no new host after taint": {given: circumstances{taint: tainted}, want: "refused"},
		"no hosts, so any label":  {given: circumstances{taint: tainted}, noHosts: true, want: "RESTRICTED agent's"},
		"a reload keeps its hosts, unusable": {given: circumstances{taint: tainted, last: earlier},
			want: "RESTRICTED agent's offline own.test"},
		"a reload cannot gain a host":   {given: circumstances{taint: tainted, last: &grant{name: "p"}}, want: "refused"},
		"its own data does not stop it": {given: circumstances{taint: byItself, last: earlier}, want: "RESTRICTED agent's own.test"},
		"listed hosts are no clearance": {given: circumstances{taint: tainted}, entry: listed,
			want: "RESTRICTED agent's key offline entry.test"},
		"a vouched label is": {given: circumstances{taint: tainted}, entry: labelled,
			want: "CONFIDENTIAL agent's vouched key entry.test"},

		"its default fills its own template":       {template: true, want: "RESTRICTED agent's own.test default.t.test"},
		"an entry that does not serve it does not": {template: true, entry: "site: acme", want: "RESTRICTED agent's own.test default.t.test"},
		"a served entry fills only its own":        {template: true, entry: "site: acme, host: {endpoints: []}", want: "RESTRICTED agent's"},
		"which may be the same": {template: true, entry: "site: acme, host: {endpoints: ['{site}.t.test', 'https://*']}",
			want: "RESTRICTED agent's acme.t.test *"},
		"no default is a new host after taint": {template: true, given: circumstances{taint: byItself, last: earlier}, want: "refused"},
		"an installed plugin's template": {template: true, given: circumstances{origin: fromDataDir}, entry: "site: acme",
			want: "RESTRICTED own.test acme.t.test"},

		"installed": {given: circumstances{origin: fromDataDir}, want: "RESTRICTED own.test"},
		"installed, with an entry": {given: circumstances{origin: fromDataDir}, entry: listed,
			want: "RESTRICTED trusted key own.test entry.test"},
		"installed and enabled": {given: circumstances{origin: fromDataDir}, entry: "enabled: true",
			want: "RESTRICTED vouched own.test"},
		"installed and classified": {given: circumstances{origin: fromDataDir}, entry: "classification: PUBLIC",
			want: "PUBLIC vouched own.test"},
		"run by a person": {given: circumstances{origin: fromPerson, taint: tainted}, entry: keyed,
			want: "RESTRICTED vouched trusted key own.test"},

		"a person's, reloaded": {given: circumstances{origin: reloadedByAgent}, entry: keyed,
			want: "RESTRICTED vouched trusted key own.test"},
		"a person's, reloaded after taint": {given: circumstances{origin: reloadedByAgent, taint: tainted}, entry: keyed,
			want: "refused"},
		"a person's, under the policy": {given: circumstances{origin: reloadedByAgent}, entry: keyed, noAgent: true,
			want: "RESTRICTED agent's own.test"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "triggerfish.yaml")
			err := os.WriteFile(path, fmt.Appendf(nil, "plugins: {p: {%s}}", c.entry), 0o600)
			if err == nil {
				c.given.config, err = config.Load(path)
			}
			if err != nil {
				t.Fatal(err)
			}
			asked := asked
			c.given.agentGetsSettings = !c.noAgent
			if c.noHosts {
				asked.endpoints = nil
			}
			if c.template {
				asked.endpoints = plugin.ParseEndpoints([]string{"own.test", "{site}.t.test"})
				asked.settings = []plugin.Setting{{Parameter: plugin.Parameter{Name: "site"}, Default: "default", Schema: []byte("{}")}}
			}
			g, err := decide(asked, c.given)
			got := summary(g)
			if errors.Is(err, ErrRefused) {
				got = "refused"
			} else if err != nil {
				t.Fatal(err)
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
