package mcpserver

import (
	"bufio"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// maxDepth is where the SDK stops decoding.
	maxDepth        = 1000
	maxOutlineBytes = 4096
)

// line is one message as it came. Of one that is too long, only the outline is kept.
type line struct {
	text    []byte
	tooLong bool
	outline outline
}

func readLine(in *bufio.Reader) (line, error) {
	var l line
	for {
		piece, err := in.ReadSlice('\n')
		l.text = append(l.text, piece...)
		l.tooLong = l.tooLong || len(l.text) > maxIncomingBytes
		if l.tooLong {
			l.outline.write(l.text)
			l.text = l.text[:0]
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return l, err
		}
	}
}

// outline is a JSON text with all that is nested left out. It gives the id of a request that cannot
// be decoded, without which the client would wait for an answer until its timeout.
type outline struct {
	text              []byte
	depth, deepest    int
	inString, escaped bool
}

func (o *outline) write(piece []byte) {
	for _, c := range piece {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case c == '"':
			o.inString = !o.inString
		case o.inString:
			o.escaped = c == '\\'
		case c == '{' || c == '[':
			o.depth++
			o.deepest = max(o.deepest, o.depth)
		case c == '}' || c == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.text) < maxOutlineBytes {
			o.text = append(o.text, c)
		}
	}
}

// id is not valid if the outline shows none.
func (o *outline) id() jsonrpc.ID {
	var fields map[string]any
	_ = json.Unmarshal(o.text, &fields)
	id, _ := jsonrpc.MakeID(fields["id"])
	return id
}
