package redact

import (
	"errors"
	"io"
	"strings"
	"time"
)

const (
	chunkBytes = 64 << 10
	// pause is how long the end of what has come waits for more, before as much of it as is safe goes on.
	pause = 50 * time.Millisecond
)

// Copy redacts a stream as it comes, even where a secret is split between two reads. It may leave a Read of from in flight.
//
// The end of each read is held back whatever it says. If only the start of a secret were, a reader
// who can have its guesses echoed would learn from the sizes of its chunks which of them are right.
func (r *Redactor) Copy(to io.Writer, from io.Reader) error {
	patterns, longest := r.current(), 0
	for _, p := range patterns {
		longest = max(longest, len(p.text))
	}
	done := make(chan struct{})
	defer close(done)
	var held string
	var paused <-chan time.Time
	for reads := readAhead(from, done); ; {
		var limit int
		var last read
		select {
		case last = <-reads:
			held, paused = held+last.text, time.After(pause)
			limit = max(len(held)-longest, strings.LastIndexByte(held, '\n')+1)
		case <-paused:
			limit = startOfUnfinished(patterns, held)
		}
		if errors.Is(last.err, io.EOF) {
			limit = len(held)
		}
		redacted, end := redactUpTo(patterns, held, limit)
		held = held[end:]
		if redacted != "" {
			if _, err := io.WriteString(to, redacted); err != nil {
				return err
			}
		}
		if errors.Is(last.err, io.EOF) {
			return nil
		} else if last.err != nil {
			return last.err
		}
	}
}

type read struct {
	text string
	err  error
}

func readAhead(from io.Reader, done <-chan struct{}) <-chan read {
	reads := make(chan read)
	go func() {
		chunk := make([]byte, chunkBytes)
		for err := error(nil); err == nil; {
			var size int
			size, err = from.Read(chunk)
			select {
			case reads <- read{string(chunk[:size]), err}:
			case <-done:
				return
			}
		}
	}()
	return reads
}

// startOfUnfinished returns where the longest end of text starts that more text could make a secret.
func startOfUnfinished(patterns []pattern, text string) int {
	lower := lowerASCII(text)
	for start := range len(text) {
		for _, p := range patterns {
			end := text[start:]
			if p.anyCase {
				end = lower[start:]
			}
			if len(end) < len(p.text) && strings.HasPrefix(p.text, end) {
				return start
			}
		}
	}
	return len(text)
}
