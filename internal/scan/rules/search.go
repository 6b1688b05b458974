package rules

import (
	"io"
	"iter"
	"regexp"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// searchPatience is the time that one pattern has for one plugin. A search is linear, but a large pattern makes each step slow.
var searchPatience = 5 * time.Second

// searches is a semaphore, so that searches do not use up each other's time.
var searches = make(chan struct{}, runtime.GOMAXPROCS(0))

// search feeds texts to a pattern as a reader, which is the only way to stop one.
type search struct {
	pattern  *regexp.Regexp
	deadline time.Time
	// late is set once the time is up. Nothing may be concluded from the search then.
	late  bool
	rest  string
	steps int
}

func startSearch(pattern *regexp.Regexp) *search {
	searches <- struct{}{}
	return &search{pattern: pattern, deadline: time.Now().Add(searchPatience)}
}

func (s *search) end() { <-searches }

// ReadRune gives CRLF as one line feed, and a letter and its accents as one character, as patterns have them.
func (s *search) ReadRune() (r rune, size int, err error) {
	s.steps++
	if s.steps%256 == 0 && time.Now().After(s.deadline) {
		s.late = true
	}
	if s.late || s.rest == "" {
		return 0, 0, io.EOF
	}
	r, size = utf8.DecodeRuneInString(s.rest)
	if strings.HasPrefix(s.rest, "\r\n") {
		r, size = '\n', 2
	} else if size < len(s.rest) && s.rest[size] >= utf8.RuneSelf {
		whole := norm.NFC.NextBoundaryInString(s.rest, true)
		if composed := []rune(norm.NFC.String(s.rest[:whole])); len(composed) == 1 {
			r, size = composed[0], whole
		}
	}
	s.rest = s.rest[size:]
	return r, size, nil
}

// matches yields the start and end of the first match of each line.
func (s *search) matches(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for from := 0; from < len(text); {
			s.rest = text[from:]
			match := s.pattern.FindReaderIndex(s)
			if match == nil || s.late || !yield(from+match[0], from+match[1]) {
				return
			}
			last := from + max(match[0], match[1]-1)
			lineEnd := strings.IndexByte(text[last:], '\n')
			if lineEnd < 0 {
				return
			}
			from = last + lineEnd + 1
		}
	}
}
