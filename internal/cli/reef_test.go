package cli

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
	"github.com/triggerfish/triggerfish/publish"
	"github.com/triggerfish/triggerfish/reef"
)

// watchedTerminal closes seen once it has been sent the awaited text.
type watchedTerminal struct {
	bytes.Buffer
	awaited string
	seen    chan struct{}
}

func (w *watchedTerminal) Write(text []byte) (int, error) {
	if !strings.Contains(w.String(), w.awaited) && strings.Contains(string(text), w.awaited) {
		close(w.seen)
	}
	return w.Buffer.Write(text)
}

func runOnTerminal(t *testing.T, site *reeftest.Site, awaited string) (*reefRun, *watchedTerminal) {
	terminal := &watchedTerminal{awaited: awaited, seen: make(chan struct{})}
	run := &reefRun{
		command: &cobra.Command{}, text: io.Discard, fields: map[string]any{}, registries: map[string]func() (*reef.Client, error){},
		options:  reef.Options{Registry: site.URL, DataDir: t.TempDir()},
		progress: &progress{out: terminal, enabled: true},
	}
	run.command.SetContext(t.Context())
	t.Cleanup(func() {
		if !strings.Contains(terminal.String(), awaited) || !strings.HasSuffix(terminal.String(), eraseLine) {
			t.Errorf("the terminal got %q, want %q and at last a clear line", terminal.String(), awaited)
		}
	})
	return run, terminal
}

func TestReefDownloadsShowProgress(t *testing.T) {
	plugin := reeftest.Plugin{Code: strings.Repeat("\n", 4<<10)}
	site := reeftest.NewSite(t, plugin)
	run, terminal := runOnTerminal(t, site, "Downloading plugins/weather/1.0.0/mod.ts: 2 KiB of 4")
	site.Handle(plugin.Dir()+"/mod.ts", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(plugin.Source())))
		fmt.Fprint(w, plugin.Source()[:2<<10])
		w.(http.Flusher).Flush()
		select {
		case <-terminal.seen:
			fmt.Fprint(w, plugin.Source()[2<<10:])
		case <-r.Context().Done():
		}
	})
	_, _, err := run.install(order{name: "weather"})
	reeftest.Must(t, err)
}

func TestReefIndexShowsProgress(t *testing.T) {
	site := reeftest.NewSite(t, reeftest.Plugin{})
	run, _ := runOnTerminal(t, site, "Indexing: 1 of 1 submissions")
	_, err := indexRegistry(run, site.Dir, publish.IndexOptions{Check: true})
	reeftest.Must(t, err)
}

func TestReefTableAlignsWideCharacters(t *testing.T) {
	var out strings.Builder
	run := &reefRun{text: &out, progress: &progress{}}
	run.table([][]string{{"NAME", "NOTE"}, {"天気予報", "a\nb"}, {"x", ""}})
	if want := "NAME      NOTE\n天気予報  a<U+000A>b\nx\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}
