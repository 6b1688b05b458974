package cli

import (
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

const (
	maxQueuedLogBytes = 16 << 20
	// logPatience is how long an exit waits for a reader that takes nothing.
	logPatience = time.Second
)

// logQueue keeps a stderr that nobody reads from stalling the program: past its limit it drops records, and later says
// how many. It also keeps what plugins log from acting as commands. It gets one whole record a write.
type logQueue struct {
	out  io.Writer
	wake chan struct{}
	// wrote ticks with each record, and is closed after the last.
	wrote chan struct{}

	mu             sync.Mutex
	records        []string
	bytes, dropped int
	closed         bool
}

func newLogger(out io.Writer, level slog.Level, asJSON bool) (logger *slog.Logger, flush func()) {
	q := &logQueue{out: out, wake: make(chan struct{}, 1), wrote: make(chan struct{}, 1)}
	logger = slog.New(slog.NewTextHandler(q, &slog.HandlerOptions{Level: level, ReplaceAttr: withoutTrail}))
	if asJSON {
		logger = slog.New(slog.NewJSONHandler(q, &slog.HandlerOptions{Level: level}))
	}
	go q.drain(logger)
	return logger, q.flush
}

// withoutTrail keeps the text log short. Digests and IDs are for programs.
func withoutTrail(_ []string, attribute slog.Attr) slog.Attr {
	if key := attribute.Key; key == "digest" || key == "call" || key == "outcome" {
		return slog.Attr{}
	}
	return attribute
}

func (q *logQueue) Write(record []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bytes > maxQueuedLogBytes {
		q.dropped++
	} else {
		q.records, q.bytes = append(q.records, string(record)), q.bytes+len(record)
	}
	nudge(q.wake)
	return len(record), nil
}

func (q *logQueue) drain(logger *slog.Logger) {
	defer close(q.wrote)
	for range q.wake {
		q.mu.Lock()
		records, dropped, closed := q.records, q.dropped, q.closed
		q.records, q.bytes, q.dropped = nil, 0, 0
		q.mu.Unlock()
		if dropped > 0 {
			logger.Warn("log records were dropped, since stderr was not read", "count", dropped)
		}
		for _, record := range records {
			_, _ = io.WriteString(q.out, plaintext.Lines(record))
			nudge(q.wrote)
		}
		if closed && dropped == 0 {
			return
		}
	}
}

// flush waits for as long as the reader keeps taking records.
func (q *logQueue) flush() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	nudge(q.wake)
	for more := true; more; {
		select {
		case _, more = <-q.wrote:
		case <-time.After(logPatience):
			return
		}
	}
}

func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
