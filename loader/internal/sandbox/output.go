package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync"
)

// Each call lets a process print maxOutputBytes, of which maxLoggedLines are logged.
const (
	maxOutputBytes = 4 << 20
	maxLoggedLines = 1000
	keptLines      = 10
)

var errFlood = fmt.Errorf("flooded its output: the limit is %d MiB a call", maxOutputBytes>>20)

// output is what a process may still print, and what it printed last. A line does not say which call printed it.
type output struct {
	mu                   sync.Mutex
	calls                int
	bytesLeft, linesLeft int
	muted                bool
	printed              int
	last                 []string
}

// beginCall adds one call's allowance. What calls that have ended did not use is not saved up.
func (o *output) beginCall() (end func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.calls++
	o.bytesLeft = min(o.bytesLeft+maxOutputBytes, o.calls*maxOutputBytes)
	o.linesLeft, o.muted = min(o.linesLeft+maxLoggedLines, o.calls*maxLoggedLines), false
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.calls--
	}
}

// take returns how a line is logged: as it is, as the news that no more are, or not at all.
func (o *output) take(message, fields string) (logged, firstMuted bool, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.bytesLeft -= len(message) + len(fields) + 1
	if o.bytesLeft < 0 {
		return false, false, errFlood
	}
	if fields != "" {
		message += " " + fields
	}
	if message == "" {
		return false, false, nil
	}
	o.printed, o.last = o.printed+1, append(o.last[max(0, len(o.last)+1-keptLines):], message)
	if o.linesLeft > 0 {
		o.linesLeft--
		return true, false, nil
	}
	firstMuted, o.muted = !o.muted, true
	return false, firstMuted, nil
}

// Tail returns a function that gives the last lines printed between now and then.
func (p *Process) Tail() func() []string {
	o := &p.output
	o.mu.Lock()
	defer o.mu.Unlock()
	before := o.printed
	return func() []string {
		o.mu.Lock()
		defer o.mu.Unlock()
		return slices.Clone(o.last[max(0, len(o.last)-(o.printed-before)):])
	}
}

func (p *Process) stdoutLine(line []byte) error {
	stray, message, found := bytes.Cut(line, p.token)
	if len(stray) > 0 || !found {
		if err := p.print(slog.LevelInfo, string(stray), ""); err != nil || !found {
			return err
		}
	}
	return p.receive(message)
}

func (p *Process) stderrLine(line []byte) error {
	line, mark, marked := bytes.Cut(line, p.token)
	if marked {
		id, _ := strconv.ParseInt(string(mark), 10, 64)
		defer offer(p.openCall(id).flushed, struct{}{})
	}
	if mentionsMemory(line) {
		p.memoryMentioned.Store(true)
	}
	return p.print(slog.LevelWarn, string(line), "")
}

func (p *Process) logCall(args json.RawMessage) error {
	var call struct {
		Level           slog.Level
		Message, Fields string
	}
	if err := json.Unmarshal(args, &call); err != nil {
		return errors.New("sent the host a malformed log call")
	}
	return p.print(call.Level, call.Message, call.Fields)
}

func (p *Process) print(level slog.Level, message, fields string) error {
	logged, firstMuted, err := p.output.take(message, fields)
	if logged {
		p.config.Log(level, message, fields)
	} else if firstMuted {
		p.config.Log(slog.LevelWarn, fmt.Sprintf("output after %d lines is not logged", maxLoggedLines), "")
	}
	return err
}

// lineWriter hands on each line. After the first error it has killed the process, and hands on no more.
type lineWriter struct {
	line    func([]byte) error
	kill    context.CancelCauseFunc
	partial []byte
	err     error
}

func (w *lineWriter) Write(chunk []byte) (int, error) {
	for piece := range bytes.Lines(chunk) {
		w.partial = append(w.partial, piece...)
		if len(w.partial) > maxMessageBytes {
			w.err = errFlood
		}
		if piece[len(piece)-1] == '\n' || w.err != nil {
			w.flush()
		}
	}
	return len(chunk), nil
}

func (w *lineWriter) flush() {
	if len(w.partial) > 0 && w.err == nil {
		w.err = w.line(bytes.TrimSuffix(w.partial, []byte("\n")))
	}
	if w.err != nil {
		w.kill(w.err)
	}
	w.partial = nil
}
