package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func useColor(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }

const (
	progressDelay    = 300 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// sayStatus prints a line that stays, in place of the progress line if there is one.
func sayStatus(stderr io.Writer, status string) {
	start := ""
	if isTerminal(stderr) {
		start = eraseLine
	}
	fmt.Fprintln(stderr, start+plaintext.Line(status))
}

// progress is one self-replacing line, shown only on a terminal and only once a job has proved slow.
type progress struct {
	out     io.Writer
	enabled bool

	mu      sync.Mutex
	next    time.Time
	visible bool
}

func newProgress(stderr io.Writer) *progress {
	return &progress{out: stderr, enabled: isTerminal(stderr), next: time.Now().Add(progressDelay)}
}

func (p *progress) update(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.enabled || time.Now().Before(p.next) {
		return
	}
	p.next, p.visible = time.Now().Add(progressInterval), true
	fmt.Fprint(p.out, eraseLine, plaintext.Line(fmt.Sprintf(format, args...)))
}

// clear removes the line. Call it before printing anything else.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.visible {
		fmt.Fprint(p.out, eraseLine)
		p.visible = false
	}
}

// during runs job and calls update at intervals, so that the line stays up even while job is silent.
func (p *progress) during(job, update func()) {
	defer p.clear()
	done := make(chan struct{})
	go func() {
		defer close(done)
		job()
	}()
	for {
		select {
		case <-done:
			return
		case <-time.After(progressInterval):
			update()
		}
	}
}
