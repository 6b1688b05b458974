package reef_test

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
	"github.com/triggerfish/triggerfish/reef"
)

// asTheAgentInstalls returns the files that the agent's own client writes.
func asTheAgentInstalls(p plugin) map[string]string {
	entry := p.Entry()
	name := entry["name"].(string)
	return map[string]string{
		name + "/mod.ts": p.Source(),
		name + "/.plugin-hash.json": reeftest.JSON(map[string]any{
			"pluginName": name, "contentHash": entry["checksum"], "recordedAt": "2026-01-31T12:00:00.000Z",
			"source": "reef", "version": entry["version"],
		}),
	}
}

func TestList(t *testing.T) {
	u := newUser(t)
	u.write(asTheAgentInstalls(plugin{Name: "asks", Trust: "trusted"}))
	u.write(asTheAgentInstalls(plugin{Name: "edited"}))
	u.write(asTheAgentInstalls(plugin{Name: "granted", Trust: "trusted"}))
	u.write(map[string]string{
		"edited/mod.ts": plugin{Name: "edited", Code: "// mine"}.Source(), "evil/mod.ts": plugin{Name: "evil", Code: `eval("1")`}.Source(),
		"hollow/README.md": "", "mine/mod.ts": plugin{Name: "mine", Version: "0.1.0"}.Source(), "stray.txt": "", ".git/HEAD": "",
	})
	reeftest.Write(t, u.options.DataDir, map[string]string{"triggerfish.yaml": `plugins:
  granted: {enabled: true, trust: trusted, classification: RESTRICTED, key: "${NOT_SET_ANYWHERE}"}
  mine: {trust: trusted}`})
	want := []reef.Plugin{
		{Name: "asks", Version: "1.0.0", Classification: "PUBLIC", Trust: "sandboxed", Source: "reef", Integrity: "ok"},
		{Name: "edited", Version: "1.0.0", Classification: "PUBLIC", Trust: "sandboxed", Source: "reef",
			Integrity: "modified", Broken: "recorded hash"},
		{Name: "evil", Version: "1.0.0", Classification: "PUBLIC", Trust: "sandboxed", Source: "local",
			Integrity: "unrecorded", Broken: "(eval)"},
		{Name: "granted", Version: "1.0.0", Classification: "RESTRICTED", Trust: "trusted", Enabled: true, Source: "reef",
			Integrity: "ok", Broken: "NOT_SET_ANYWHERE is not set"},
		{Name: "hollow", Source: "local", Integrity: "unrecorded", Broken: "mod.ts"},
		{Name: "mine", Version: "0.1.0", Classification: "PUBLIC", Trust: "sandboxed", Source: "local", Integrity: "unrecorded"},
	}
	plugins, err := reef.List(t.Context(), u.options)
	if err != nil || len(plugins) != len(want) {
		t.Fatalf("got %+v, %v", plugins, err)
	}
	for i, got := range plugins {
		if want[i].Source == "reef" {
			want[i].Checksum = reeftest.Checksum(plugin{Name: got.Name, Trust: map[bool]string{true: "trusted"}[got.Name != "edited"]}.Source())
		}
		if want[i].Broken != "" && strings.Contains(got.Broken, want[i].Broken) {
			got.Broken = want[i].Broken
		}
		got.Dir = ""
		if got != want[i] {
			t.Errorf("got  %+v\nwant %+v", got, want[i])
		}
	}
}

func TestUpdates(t *testing.T) {
	u := newUser(t)
	yanked := plugin{Name: "pulled"}.Entry()
	yanked["reason"] = "it uses eval"
	var entries []any
	for _, p := range []plugin{{Name: "current"}, {Name: "current", Version: "2.0.0-rc.1"}, {Name: "mine"}, {Version: "1.10.0"}} {
		entries = append(entries, p.Entry())
	}
	u.site.Handle(reeftest.CatalogPath, reeftest.Body(reeftest.JSON(map[string]any{"entries": entries, "yanked": []any{yanked}})))
	for _, p := range []plugin{{Name: "current"}, {Name: "gone"}, {Name: "pulled"}, {Version: "1.9.0"}} {
		u.write(asTheAgentInstalls(p))
	}
	u.write(map[string]string{"mine/mod.ts": plugin{Name: "mine", Version: "0.1.0"}.Source()})
	before := u.files()
	client, err := reef.Open(t.Context(), u.options)
	reeftest.Must(t, err)

	want := []reef.Update{
		{Name: "current", Installed: "1.0.0", Latest: "1.0.0"},
		{Name: "gone", Installed: "1.0.0", Warning: "gone is not in the registry " + u.site.URL},
		{Name: "mine", Installed: "0.1.0", Latest: "1.0.0", Available: true, LocalWork: "did not come from a registry"},
		{Name: "pulled", Installed: "1.0.0", Warning: "the installed pulled@1.0.0 was yanked from the registry: it uses eval"},
		{Name: "weather", Installed: "1.9.0", Latest: "1.10.0", Available: true},
	}
	if got, err := client.Updates(t.Context()); !reflect.DeepEqual(got, want) || !maps.Equal(u.files(), before) {
		t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
	}
	if got, err := client.Updates(t.Context(), "weather"); !reflect.DeepEqual(got, want[4:]) {
		t.Errorf("by name: %+v, %v", got, err)
	}
	_, err = client.Updates(t.Context(), "weather", "tides")
	reeftest.WantError(t, err, "tides is not installed")
}

func TestRemove(t *testing.T) {
	u := newUser(t)
	u.write(asTheAgentInstalls(plugin{}))
	u.write(map[string]string{"Old Copy/mod.ts": "", "keep/mod.ts": "", "keep/inner/mod.ts": ""})
	for _, name := range []string{"", ".", "..", "../plugins", "keep/inner", "keep/"} {
		reeftest.WantError(t, reef.Remove(t.Context(), name, u.options), "is not a plugin name")
	}
	reeftest.Must(t, reef.Remove(t.Context(), "weather", u.options))
	reeftest.Must(t, reef.ForceRemove(t.Context(), "Old Copy", u.options))
	reeftest.WantError(t, reef.Remove(t.Context(), "weather", u.options), "weather is not installed")
	if got := slices.Sorted(maps.Keys(u.files())); !slices.Equal(got, []string{"keep/inner/mod.ts", "keep/mod.ts"}) {
		t.Errorf("left %q", got)
	}
}

func TestRemoveKeepsLocalWork(t *testing.T) {
	for lost, files := range map[string]map[string]string{
		"mod.ts":         {"weather/mod.ts": plugin{Code: "// mine"}.Source()},
		".git/ notes.md": {"weather/notes.md": "mine", "weather/.git/HEAD": "", "weather/.DS_Store": ""},
		"lib/ mod.ts":    {"weather/.plugin-hash.json": "{", "weather/lib/a.ts": ""},
	} {
		u := newUser(t)
		u.write(asTheAgentInstalls(plugin{}))
		u.write(files)
		before := u.files()
		err := reef.Remove(t.Context(), "weather", u.options)
		work, ok := errors.AsType[*reef.LocalWorkError](err)
		if !ok || strings.Join(work.Lost, " ") != lost || !maps.Equal(u.files(), before) {
			t.Errorf("to lose %s, got %v", lost, err)
		}
		reeftest.Must(t, reef.ForceRemove(t.Context(), "weather", u.options))
		if len(u.files()) > 0 {
			t.Errorf("left %v", u.files())
		}
	}
}

func TestWarningsAboutMalformedEntriesAreFew(t *testing.T) {
	u := newUser(t, plugin{})
	u.site.List(slices.Repeat([]any{42}, 100)...)
	client, err := reef.Open(t.Context(), u.options)
	reeftest.Must(t, err)
	if warnings := client.Warnings(); len(warnings) != 6 || warnings[5] != "skipped 95 more malformed catalog entries" ||
		len(client.Search("")) != 1 {
		t.Errorf("warnings %q, plugins %v", warnings, client.Search(""))
	}
}
