package mcpserver

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

type object = map[string]any

func TestMistakesAreResultsThatTheModelCanRead(t *testing.T) {
	session, work := connect(t, t.TempDir()), t.TempDir()
	for _, c := range []struct {
		tool      string
		arguments any
		want      string
	}{
		{"plugin_scan", nil, "invalid input: path is required"},
		{"plugin_scan", object{"path": ""}, "path is empty"},
		{"plugin_scan", object{"path": 7}, "path must be of type string"},
		{"plugin_scan", object{"path": filepath.Join(work, "absent")}, "absent"},
		{"plugin_install", object{"name": "a", "trust": "trusted"}, "trust is not allowed"},
		{"plugin_install", object{"name": "../a"}, "not a plugin name"},
		{"plugin_install", object{"name": "absent"}, `no plugin named "absent" is installed`},
		{"plugin_install", object{"name": "asked", "path": writePlugin(t, work, "other", "")}, `is named "other", not "asked"`},
		{"plugin_reload", object{"name": "absent"}, `no plugin named "absent" is loaded`},
		{"plugin_list", []int{1}, "it must be a JSON object"},
	} {
		if result := call(t, session, c.tool, c.arguments); !result.IsError || !strings.Contains(textOf(result), c.want) {
			t.Errorf("%s %v: got %q, an error: %t, want %q", c.tool, c.arguments, textOf(result), result.IsError, c.want)
		}
	}
	if got := call(t, session, "plugin_list", nil); got.IsError || fmt.Sprint(got.StructuredContent.(object)["plugins"]) != "[]" {
		t.Errorf("after the mistakes, the list is %s", textOf(got))
	}
}

func TestARejectionComesWithItsScan(t *testing.T) {
	session, dir := connect(t, t.TempDir()), writePlugin(t, t.TempDir(), "risky", `eval("1");`)
	scan := call(t, session, "plugin_scan", object{"path": dir})
	if scan.IsError || scan.StructuredContent.(object)["loadable"] != false {
		t.Errorf("a scan that rejects is an answer, but got %s", textOf(scan))
	}
	refusal := call(t, session, "plugin_install", object{"name": "risky", "path": dir})
	if !refusal.IsError || !strings.HasPrefix(textOf(refusal), "Nothing was changed. The plugin was rejected") || len(refusal.Content) != 2 {
		t.Errorf("got %d parts, the first being %s", len(refusal.Content), textOf(refusal))
	}
	if findings := fmt.Sprint(refusal.StructuredContent.(object)["findings"]); !strings.Contains(findings, "rule:eval") {
		t.Errorf("the findings are %s", findings)
	}
}

func TestALongListSaysHowMuchItLeftOut(t *testing.T) {
	dataDir, config := t.TempDir(), "plugins:\n"
	for i := range maxListed + 3 {
		config += fmt.Sprintf("  p%03d: {enabled: true}\n", i)
	}
	writeFile(t, filepath.Join(dataDir, "triggerfish.yaml"), config)
	var list listJSON
	must(t, json.Unmarshal([]byte(textOf(call(t, connect(t, dataDir), "plugin_list", nil))), &list))
	if len(list.NotLoaded) != maxListed || list.NotLoaded[0].Name != "p000" || list.Omitted["notLoaded"] != 3 {
		t.Errorf("got %+v", list)
	}
}
