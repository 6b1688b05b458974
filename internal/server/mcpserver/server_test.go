package mcpserver

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAPanicIsAnErrorThatQuotesNothing(t *testing.T) {
	broken := func(context.Context, string, mcp.Request) (mcp.Result, error) { panic("hunter2") }
	result, err := newServer(t, t.TempDir()).survivePanics(broken)(t.Context(), "tools/call", nil)
	failed, ok := errors.AsType[*jsonrpc.Error](err)
	if result != nil || !ok || failed.Code != jsonrpc.CodeInternalError || strings.Contains(failed.Message, "hunter2") {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestInstructionsHoldOnlyWholePrompts(t *testing.T) {
	s := newServer(t, t.TempDir())
	load := func(name, prompt string) {
		_, err := s.loader.Load(t.Context(), writePlugin(t, t.TempDir(), name, `export const systemPrompt = "`+prompt+`";`))
		must(t, err)
	}
	long := strings.Repeat("Be brief. ", maxInstructionBytes/10)
	load("long", long)
	load("quiet", "")
	if got := s.instructions(); got != long {
		t.Errorf("a prompt of just the limit gave %q", got)
	}
	load("short", "Use metres.")
	if got := s.instructions(); !strings.HasPrefix(got, "Use metres.\n\nSome plugins have more instructions") {
		t.Errorf("got %q", got)
	}
}
