package mcpserver

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/testtools"
	_ "github.com/triggerfish/triggerfish/internal/testtools/nopolicy"
	"github.com/triggerfish/triggerfish/loader"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

// writePlugin writes a plugin with one tool and a further line of module code, and returns its directory.
func writePlugin(t *testing.T, parent, name, line string) string {
	t.Helper()
	dir := filepath.Join(parent, name)
	writeFile(t, filepath.Join(dir, "mod.ts"), fmt.Sprintf(`
export const manifest = { name: %q, version: "1.0.0", description: "A test.", classification: "PUBLIC", declaredEndpoints: [] };
export const toolDefinitions = [{ name: "run", description: "Runs.", parameters: {} }];
export const createExecutor = () => () => "ran";
%s`, name, line))
	return dir
}

// newServer returns a server that is not serving yet.
func newServer(t *testing.T, dataDir string) *server {
	t.Helper()
	scanner := analyzer.New(analyzer.Options{})
	plugins, err := loader.New(loader.Options{DataDir: dataDir, Scanner: scanner, Deno: testtools.Deno(t)})
	must(t, err)
	t.Cleanup(plugins.Close)
	return &server{loader: plugins, scanner: scanner, log: slog.New(slog.DiscardHandler), dataDir: dataDir}
}

// connect runs Serve, and returns the SDK's client at the other end of its pipes.
func connect(t *testing.T, dataDir string) *mcp.ClientSession {
	t.Helper()
	t.Setenv("TRIGGERFISH_DATA_DIR", dataDir)
	s := newServer(t, dataDir)
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- Serve(t.Context(), s.loader, s.scanner, s.log, in, out)
		_, _ = in.Close(), out.Close()
	}()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	must(t, err)
	t.Cleanup(func() {
		must(t, <-served)
		_ = session.Close()
	})
	return session
}

func call(t *testing.T, session *mcp.ClientSession, tool string, arguments any) *mcp.CallToolResult {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	must(t, err)
	return result
}

func textOf(result *mcp.CallToolResult) string { return result.Content[0].(*mcp.TextContent).Text }
