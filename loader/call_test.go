package loader_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/loader"
)

func wantRefused(t *testing.T, result string, err error, parts ...string) {
	t.Helper()
	wantError(t, err, parts...)
	if result != "" || !errors.Is(err, loader.ErrRefused) {
		t.Errorf("got %q, %v", result, err)
	}
}

func TestTaintOnlyRises(t *testing.T) {
	t.Parallel()
	s := newSession(t, "", loader.Options{})
	s.install(source{name: "vault", classification: "RESTRICTED", body: "return context.getSessionTaint();"})
	s.install(source{name: "crm", classification: "CONFIDENTIAL", body: `
		const before = context.getSessionTaint();
		context.escalateTaint(input.mode);
		return before + " " + context.getSessionTaint();`})

	s.wantResult("crm", "INTERNAL", "PUBLIC INTERNAL")
	s.wantResult("crm", "PUBLIC", "CONFIDENTIAL CONFIDENTIAL")
	_, err := s.run("crm", "SECRET")
	wantError(t, err, "escalateTaint takes one of PUBLIC, INTERNAL")
	must(t, s.EscalateTaint("PUBLIC"))
	if s.Taint() != "CONFIDENTIAL" {
		t.Errorf("the taint is %s", s.Taint())
	}
	s.wantResult("crm", "RESTRICTED", "CONFIDENTIAL RESTRICTED")
	s.wantResult("vault", "", "RESTRICTED")
}

func TestNoWriteDown(t *testing.T) {
	t.Parallel()
	s := newSession(t, "", loader.Options{})
	s.install(source{name: "open", body: `context.log.info("ran"); return "open";`})
	s.install(source{name: "crm", classification: "CONFIDENTIAL", body: `return "customers";`})

	s.wantResult("open", "", "open")
	s.wantResult("crm", "", "customers")
	result, err := s.run("open", "")
	wantRefused(t, result, err, "PRE_TOOL_CALL", "no write-down: open is classified PUBLIC, and the session's taint is CONFIDENTIAL")
	for line, want := range map[string]int{
		"text=ran": 1, "msg=PRE_TOOL_CALL": 3, "msg=POST_TOOL_RESPONSE": 2,
		"msg=PRE_TOOL_CALL plugin=open tool=run classification=PUBLIC taint=CONFIDENTIAL decision=refuse reason=": 1,
	} {
		if got := strings.Count(s.logged(), line); got != want {
			t.Errorf("%d times %s in:\n%s", got, line, s.logged())
		}
	}
}

func TestAPublicChannelGetsNothingConfidential(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		config string
		plugin source
	}{
		"result":        {"", source{classification: "CONFIDENTIAL", body: `return "customers";`}},
		"error":         {"", source{classification: "CONFIDENTIAL", body: `throw new Error("customers");`}},
		"escalated":     {"", source{body: `context.escalateTaint("CONFIDENTIAL"); return "customers";`}},
		"by the config": {"plugins: {crm: {classification: CONFIDENTIAL}}", source{body: `return "customers";`}},
	} {
		s := newSession(t, c.config, loader.Options{Channel: "PUBLIC"})
		c.plugin.name = "crm"
		s.install(c.plugin)
		result, err := s.run("crm", "")
		wantRefused(t, result, err, "POST_TOOL_RESPONSE", "taint is CONFIDENTIAL, and the channel is classified PUBLIC")
		if strings.Contains(fmt.Sprint(err, s.logged()), "customers") {
			t.Errorf("%s: leaked: %v", name, err)
		}
	}
}

func TestTheConfigCanLowerAClassification(t *testing.T) {
	t.Parallel()
	s := newSession(t, "plugins: {crm: {classification: PUBLIC}}", loader.Options{Channel: "PUBLIC"})
	s.install(source{name: "crm", classification: "RESTRICTED", body: `return "harmless";`})
	s.wantResult("crm", "", "harmless")
}

func TestAnEmbeddersHooks(t *testing.T) {
	t.Parallel()
	veto := errors.New("veto")
	var seen loader.ToolCall
	s := newSession(t, "", loader.Options{
		PreToolCall: func(_ context.Context, call loader.ToolCall) error {
			seen = call
			return map[string]error{`{"mode":"before"}`: veto}[string(call.Input)]
		},
		PostToolResponse: func(_ context.Context, _ loader.ToolCall, result string, _ error) error {
			return map[string]error{"after": veto}[result]
		},
	})
	s.install(source{name: "echo", body: "return input.mode;"})
	for mode, hook := range map[string]string{"before": "PRE_TOOL_CALL", "after": "POST_TOOL_RESPONSE"} {
		result, err := s.run("echo", mode)
		wantRefused(t, result, err, hook)
		if !errors.Is(err, veto) {
			t.Errorf("got %v", err)
		}
	}
	s.wantResult("echo", "fine", "fine")
	if got := fmt.Sprintf("%s", seen); got != `{echo run PUBLIC {"mode":"fine"}}` {
		t.Errorf("the hook saw %s", got)
	}
}

func TestInputAndRouting(t *testing.T) {
	t.Parallel()
	s := newSession(t, "", loader.Options{})
	s.install(source{name: "my", body: `return "the shorter name";`})
	writeFile(t, filepath.Join(s.pluginsDir, "my-shop", "mod.ts"), `
export const manifest = { name: "my-shop", version: "1.0.0", description: "A shop.", classification: "PUBLIC", declaredEndpoints: [] };
export const toolDefinitions = [
  { name: "place_order", description: "Orders.", parameters: {
    size: { type: "string", description: "Size.", required: true, enum: ["S", "M"] },
    count: { type: "integer", description: "Count." },
    lines: { type: "array", description: "Lines.", items: { type: "object", required: ["id"], properties: { id: { type: "number" } } } },
  } },
  { name: "unhandled", description: "Null.", parameters: {} },
  { name: "object", description: "No string.", parameters: {} },
];
export const createExecutor = async () => (tool: string, input: unknown) =>
  ({ place_order: JSON.stringify(input), object: {} })[tool] ?? null;`)
	_, err := s.Install(t.Context(), "my-shop", "")
	must(t, err)

	for _, c := range []struct{ tool, input, want string }{
		{"my-shop_place_order", "{\n\"size\": \"S\", \"count\": 2.0, \"extra\": []}", `{"size":"S","count":2,"extra":[]}`},
		{"my_run", "", "the shorter name"},
		{"my-shop_place_order", `{"count": 1.5}`, "invalid input: count must be of type integer; size is required"},
		{"my-shop_place_order", `{"size": "XL"}`, `size must be one of ["S","M"]`},
		{"my-shop_place_order", `{"size": null}`, "size must be of type string"},
		{"my-shop_place_order", `{"size": "S", "lines": [{"id": 1}, {}]}`, "lines[1].id is required"},
		{"my-shop_place_order", `{"size": "S", "lines": [{"id": "one"}]}`, "lines[0].id must be of type number"},
		{"my-shop_place_order", `{"size": "S", "count": 9007199254740993}`, "too large for JavaScript"},
		{"my-shop_place_order", `[]`, "must be a JSON object"},
		{"my-shop_unhandled", "null", `does not handle the tool "unhandled"`},
		{"my-shop_object", "{}", "must return a string or null"},
		{"my-shop_place", "{}", "its tools are: place_order, unhandled, object"},
		{"other_run", "{}", "no loaded plugin"},
	} {
		result, err := s.Call(t.Context(), "plugin_"+c.tool, json.RawMessage(c.input))
		if got := fmt.Sprint(result, err); !strings.Contains(got, c.want) {
			t.Errorf("%s %s: got %s, want %s", c.tool, c.input, got, c.want)
		}
	}
}
