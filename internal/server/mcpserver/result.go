package mcpserver

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

const (
	maxResultBytes  = maxOutgoingBytes - 128<<10
	maxFailureBytes = 24 << 10
)

func textResult(text string) *mcp.CallToolResult {
	if kept := fitting(text, maxResultBytes); kept < len(text) {
		text = fmt.Sprintf("%s\n[The result was cut: this is the first %d of its %d bytes, since one message holds less than 10 MiB.]",
			text[:kept], kept, len(text))
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// fitting returns how many bytes of text take at most limit bytes as a JSON string.
func fitting(text string, limit int) int {
	for i, r := range text {
		switch {
		case strings.ContainsRune("\"\\\n\r\t", r):
			limit -= 2
		case r < ' ' || strings.ContainsRune("<>&\u2028\u2029\uFFFD", r):
			limit -= len(`\u0000`)
		default:
			limit -= utf8.RuneLen(r)
		}
		if limit < 0 {
			return i
		}
	}
	return len(text)
}

// failure is an error that the model gets to read, unlike an error of the protocol.
func failure(text string) *mcp.CallToolResult {
	result := textResult(plaintext.Cut(text, maxFailureBytes))
	result.IsError = true
	return result
}

// structured gives an object both as structured content and as text, in which invisible characters are escaped.
func structured(object any) (*mcp.CallToolResult, error) {
	var text strings.Builder
	err := plaintext.WriteJSON(&text, object)
	result := textResult(strings.TrimSpace(text.String()))
	result.StructuredContent = object
	return result, err
}
