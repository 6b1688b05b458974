package catalog

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func parse(t *testing.T, entries ...any) *Catalog {
	t.Helper()
	c, err := Parse([]byte(reeftest.JSON(map[string]any{"entries": entries})))
	reeftest.Must(t, err)
	return c
}

func ids(entries []Entry) string {
	var all []string
	for _, entry := range entries {
		all = append(all, ID(entry))
	}
	return strings.Join(all, " ")
}

func TestLatest(t *testing.T) {
	for versions, want := range map[string]string{
		"1.10.0 1.9.0":                 "1.10.0",
		"1.10.0 1.10.0-rc.1":           "1.10.0",
		"1.9.0 2.0.0-rc.1":             "1.9.0",
		"1.0.0-rc.10 1.0.0-rc.9":       "1.0.0-rc.10",
		"1.0.0+build-2 1.0.0+build-1":  "1.0.0+build-2",
		"1.0.1+with-hyphen 1.0.0 9.9x": "1.0.1+with-hyphen",
	} {
		entries := []any{Entry{Name: "aaa", Version: "99.0.0"}, Entry{Name: "weather-2", Version: "99.0.0"}}
		for version := range strings.FieldsSeq(versions) {
			entries = append(entries, Entry{Name: "weather", Version: version})
		}
		for range 2 {
			if got := Latest(parse(t, entries...).Versions("weather")).Version; got != want {
				t.Errorf("the latest of %s is %s, want %s", versions, got, want)
			}
			slices.Reverse(entries)
		}
	}
}

func TestMalformedEntriesHideNoOthers(t *testing.T) {
	c := parse(t, nil, 7, "text", []int{1},
		Entry{Name: "../x", Version: "1.0.0"}, Entry{Name: "a", Version: "../x"}, Entry{Name: "index", Version: "1.0.0"},
		map[string]any{"name": "b", "version": "1.0.0", "tags": "not a list"},
		map[string]any{"name": "good", "version": "1.0.0", "checksum": "AB", "downloads": 5},
		Entry{Name: "good", Version: "1.0.0", Checksum: "cd"})
	if ids(c.Entries) != "good@1.0.0" || len(c.Malformed) != 9 {
		t.Fatalf("entries %s, malformed %+v", ids(c.Entries), c.Malformed)
	}
	want := `{"name":"good","version":"1.0.0","description":"","author":"unknown","classification":"","trust":"sandboxed",` +
		`"tags":[],"checksum":"ab","publishedAt":"","declaredEndpoints":[]}`
	if got := reeftest.JSON(c.Entries[0]); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := c.Malformed[7].Reason; got != `expected an array in "tags", found a JSON string` {
		t.Errorf("the reason is %q", got)
	}
}

func TestWhatIsNotACatalog(t *testing.T) {
	for text, want := range map[string]string{
		"\n<!DOCTYPE html>": "found HTML",
		"":                  "invalid JSON",
		`{"entries": [{}`:   "invalid JSON",
		`[]`:                "expected an object",
		`{"entries": null}`: `no "entries" array`,
		`{"entries": [` + strings.Repeat("0,", maxEntries) + `0]}`: "more than the limit",
	} {
		_, err := Parse([]byte(text))
		reeftest.WantError(t, err, want)
	}
}

func TestCatalogsAsEditorsSaveThem(t *testing.T) {
	text := "{\r\n\t\"yanked\": 1, \"generatedAt\": 2, \"entries\" :\r\n" +
		" [{\"name\": \"a\", \"version\": \"1.0.0\", \"description\": \"天気\"}]}\r\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	reeftest.Must(t, err)
	for _, saved := range []string{text, "\uFEFF" + text, utf16} {
		c, err := Parse([]byte(saved))
		reeftest.Must(t, err)
		if len(c.Entries) != 1 || c.Entries[0].Description != "天気" {
			t.Errorf("%q gave %+v", saved, c)
		}
	}
}

func TestCheckedEntriesStayInTheirDirectory(t *testing.T) {
	pieces := []string{"", "a", "-", "+", ".", "..", "/", "\\", "%2f", "?", "#", "\x00", "\n", " "}
	for _, first := range pieces {
		for _, second := range pieces {
			for _, third := range pieces {
				tail := first + second + third
				for _, entry := range []Entry{{Name: tail, Version: "1.0.0"}, {Name: "a", Version: "1.0.0" + tail}} {
					dir := Dir(entry)
					if Check(entry) == nil && (!filepath.IsLocal(dir) || strings.Count(dir, "/") != 2 || strings.ContainsAny(dir, "\\%?#\x00\n ")) {
						t.Errorf("%+v is kept in %q", entry, dir)
					}
				}
			}
		}
	}
}

func TestSearch(t *testing.T) {
	entry := func(name, version, description string, tags ...string) Entry {
		return Entry{Name: name, Version: version, Description: description, Tags: tags}
	}
	c := parse(t,
		entry("almanac", "1.0.0", "Tides and WEATHER for sailors"),
		entry("barometer", "1.0.0", "Pressure", "weathering"),
		entry("clouds", "1.0.0", "Me\u0301te\u0301o, Straße, Погода", "sky", "Weather"),
		entry("space-weather", "1.0.0", "Solar wind"),
		entry("weather-alerts", "1.0.0", "Storms"),
		entry("weather", "1.9.0", "Obsolete"), entry("weather", "1.10.0", "Forecasts"), entry("weather", "2.0.0-rc.1", "Forecasts"))
	for query, want := range map[string]string{
		"WeAther":       "weather@1.10.0 weather-alerts@1.0.0 space-weather@1.0.0 clouds@1.0.0 barometer@1.0.0 almanac@1.0.0",
		"ecast":         "weather@1.10.0",
		"sailors  tide": "almanac@1.0.0",
		"MÉTÉO":         "clouds@1.0.0",
		"STRASSE":       "clouds@1.0.0",
		"пОГОДА":        "clouds@1.0.0",
		"obsolete":      "",
		"skyweather":    "",
		".*":            "",
		"":              "almanac@1.0.0 barometer@1.0.0 clouds@1.0.0 space-weather@1.0.0 weather@1.10.0 weather-alerts@1.0.0",
	} {
		if got := ids(c.Search(query)); got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}

func TestEndpointsAgreeHoweverTheyAreSpelled(t *testing.T) {
	m := &plugin.Manifest{DeclaredEndpoints: []string{"https://a.example/v1", "b.example"}}
	reeftest.Must(t, Agrees(Entry{DeclaredEndpoints: []string{"https://B.example:443", "a.example", "b.example"}}, m))
	for _, listed := range [][]string{nil, {"a.example"}, {"a.example", "http://b.example"}, {"a.example", "b.example", "c.example"}} {
		reeftest.WantError(t, Agrees(Entry{DeclaredEndpoints: listed}, m), "declaredEndpoints")
	}
}
