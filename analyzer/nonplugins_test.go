package analyzer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func TestWhatIsNotAPluginIsNamed(t *testing.T) {
	const unknown = "no mod.ts"
	for _, sample := range []struct{ file, text, want string }{
		{"package.json", `{"dependencies": {"@modelcontextprotocol/sdk": "1"}}`, "(package.json depends on @modelcontextprotocol/sdk)"},
		{"package.json", `{"devDependencies": {"fastmcp": "1"}}`, "(package.json depends on fastmcp)"},
		{"package.json", `{"peerDependencies": {"mcp-framework": "1"}}`, "(package.json depends on mcp-framework)"},
		{"package.json", `{"description": "fastmcp", "dependencies": {"not-fastmcp": "1"}}`, unknown},
		{"package.json", `{`, unknown},
		{"server.json", `{}`, "(there is a file server.json)"},
		{"mcp.json", ``, "(there is a file mcp.json)"},
		{"pyproject.toml", `dependencies = ["httpx", "mcp[cli]>=1.2"]`, "(pyproject.toml depends on mcp)"},
		{"pyproject.toml", "[tool.poetry.dependencies]\nfastmcp = \"^2\"", "(pyproject.toml depends on fastmcp)"},
		{"pyproject.toml", "name = \"mcp\"\nkeywords = [\n  \"mcp\",\n]\ndependencies = [\"mcp3008\"]", unknown},
		{"requirements.txt", "httpx\r\nmcp\r\n", "(requirements.txt depends on mcp)"},
		{"requirements.txt", "# mcp\nmcp-lint==1", unknown},
		{"setup.py", "setup(install_requires=[\n  'mcp>=1',\n])", "(setup.py depends on mcp)"},
	} {
		dir := t.TempDir()
		reeftest.Write(t, dir, files{sample.file: sample.text})
		expectNonPlugin(t, dir, sample.want)
	}

	dir := t.TempDir()
	reeftest.Write(t, dir, files{"mod.ts": manifestLine})
	for _, name := range strings.Fields("a.tgz a.tar a.tar.gz a.tar.xz A.ZIP a.whl a.mcpb a.dxt") {
		reeftest.Write(t, dir, files{name: ""})
		expectNonPlugin(t, filepath.Join(dir, name), "it is an archive, not a Triggerfish plugin")
	}
}

func expectNonPlugin(t *testing.T, path, want string) {
	t.Helper()
	scanner := analyzer.New(analyzer.Options{})
	_, scanErr := scanner.Scan(t.Context(), path)
	for _, err := range []error{scanErr, scanner.Find(t.Context(), []string{path}, analyzer.FindOptions{})[0].Err} {
		reeftest.WantError(t, err, want)
		reeftest.WantError(t, err, "mod.ts exports `manifest`, `toolDefinitions` and `createExecutor`")
	}
}

func TestAFileOfAnMCPServerIsNamed(t *testing.T) {
	dir := t.TempDir()
	reeftest.Write(t, dir, files{"server.json": "{}", "index.ts": ""})
	reeftest.Must(t, os.Mkdir(filepath.Join(dir, ".git"), 0o777))
	found := analyzer.New(analyzer.Options{}).Find(t.Context(), []string{filepath.Join(dir, "index.ts")}, analyzer.FindOptions{})
	reeftest.WantError(t, found[0].Err, "index.ts: it looks like an MCP server")
}

func TestAPluginIsFoundWhateverItResembles(t *testing.T) {
	dir := t.TempDir()
	reeftest.Write(t, dir, files{"server.json": "{}", "a.zip/mod.ts": manifestLine, "a.zip/mcp.json": "{}", "a.zip/b.zip.ts": ""})
	want := filepath.Join(dir, "a.zip")
	reeftest.Must(t, analyzer.CheckDir(want))
	for _, path := range []string{dir, want, filepath.Join(want, "b.zip.ts")} {
		found := analyzer.New(analyzer.Options{}).Find(t.Context(), []string{path}, analyzer.FindOptions{})
		if len(found) != 1 || found[0] != (analyzer.Found{Path: want}) {
			t.Errorf("%s: found %v", path, found)
		}
	}
}
