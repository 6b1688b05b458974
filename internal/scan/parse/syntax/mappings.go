package syntax

import (
	"bytes"
	"sort"
)

// segmentsPerMark bounds the cost of a look-up. Decoding all of a source map would take six times its size.
const segmentsPerMark = 32

// segment says that a place of the compiled code came from one of the source. All count from 0.
type segment struct {
	line, column             int
	sourceLine, sourceColumn int
	// next is where the following one is encoded.
	next int
}

func (s segment) isBefore(line, column int) bool {
	return s.line < line || s.line == line && s.column < column
}

// mappings reads a source map that esbuild made of one file.
type mappings struct {
	encoded []byte
	marks   []segment
}

func newMappings(sourceMap []byte) *mappings {
	_, rest, _ := bytes.Cut(sourceMap, []byte(`"mappings": "`))
	encoded, _, _ := bytes.Cut(rest, []byte(`"`))
	m := &mappings{encoded: encoded}
	for count, at := 0, (segment{}); m.advance(&at); count++ {
		if count%segmentsPerMark == 0 {
			m.marks = append(m.marks, at)
		}
	}
	return m
}

// find returns the first segment at a place, or else the last before it.
func (m *mappings) find(line, column int) (found segment, ok bool) {
	if len(m.marks) == 0 {
		return segment{}, false
	}
	at := m.marks[max(sort.Search(len(m.marks), func(i int) bool { return !m.marks[i].isBefore(line, column) })-1, 0)]
	for more := true; more && at.isBefore(line, column+1); more = m.advance(&at) {
		if found, ok = at, true; !at.isBefore(line, column) {
			break
		}
	}
	return found, ok
}

// digits has the value of each character of base64.
var digits = func() (values [256]byte) {
	for value, digit := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") {
		values[digit] = byte(value)
	}
	return values
}()

// advance makes s the following segment, if there is one.
func (m *mappings) advance(s *segment) bool {
	isSeparator := func() bool { return m.encoded[s.next] == ',' || m.encoded[s.next] == ';' }
	for ; s.next < len(m.encoded) && isSeparator(); s.next++ {
		if m.encoded[s.next] == ';' {
			s.line, s.column = s.line+1, 0
		}
	}
	// The steps are those of the column, the file, the source's line and column, and the name.
	var steps [5]int
	field := 0
	for bits, shift := 0, 0; s.next < len(m.encoded) && !isSeparator() && field < len(steps); s.next++ {
		digit := int(digits[m.encoded[s.next]])
		if bits, shift = bits|digit&31<<shift, shift+5; digit < 32 {
			steps[field] = bits >> 1 * (1 - 2*(bits&1))
			field, bits, shift = field+1, 0, 0
		}
	}
	s.column, s.sourceLine, s.sourceColumn = s.column+steps[0], s.sourceLine+steps[2], s.sourceColumn+steps[3]
	return field > 0
}
