package mcpserver

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// records returns the names in a data directory's sessions.
func records(dataDir string) string {
	entries, _ := os.ReadDir(filepath.Join(dataDir, "sessions")) // it may not be there
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

func TestTheHighestLevelOfTheSameClientIsResumed(t *testing.T) {
	dataDir := t.TempDir()
	for _, name := range []string{"me.CONFIDENTIAL", "me.INTERNAL", "me.NONSENSE", "me", "meddler.RESTRICTED"} {
		writeFile(t, filepath.Join(dataDir, "sessions", name), "")
	}
	for client, want := range map[string]string{"me": "CONFIDENTIAL", "newcomer": "PUBLIC"} {
		s := newServer(t, dataDir)
		if _, err := s.resumeTaint(client); err != nil || s.loader.Taint() != want {
			t.Errorf("%s: got %s, %v, want %s", client, s.loader.Taint(), err, want)
		}
	}
}

func TestEachRiseIsRecordedBeforeItsAnswer(t *testing.T) {
	for client, want := range map[string]string{"me": "me.INTERNAL me.RESTRICTED", "": ""} {
		s := newServer(t, t.TempDir())
		record, err := s.resumeTaint(client)
		must(t, err)
		for _, level := range []string{"PUBLIC", "INTERNAL", "INTERNAL", "RESTRICTED"} {
			answer := textResult(level)
			tool := func(context.Context, string, mcp.Request) (mcp.Result, error) {
				return answer, s.loader.EscalateTaint(level)
			}
			if got, err := record(tool)(t.Context(), "tools/call", nil); got != answer || err != nil {
				t.Errorf("%s: got %v, %v", level, got, err)
			}
		}
		if got := records(s.dataDir); got != want {
			t.Errorf("for the client %q, got %q, want %q", client, got, want)
		}
	}
}

func TestUnreadableRecordsStopTheStart(t *testing.T) {
	s := newServer(t, t.TempDir())
	writeFile(t, filepath.Join(s.dataDir, "sessions"), "not a directory")
	if _, err := s.resumeTaint("me"); err == nil || !strings.Contains(err.Error(), "reading the taint of earlier servers") {
		t.Errorf("got %v", err)
	}
}
