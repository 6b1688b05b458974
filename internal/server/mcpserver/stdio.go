package mcpserver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxIncomingBytes = 16 << 20
	// maxOutgoingBytes is under the 10 MiB at which the TypeScript SDK closes the connection. It counts the next read too.
	maxOutgoingBytes = 10<<20 - 128<<10
)

// stdio is MCP's transport of that name. The SDK's own ends the session at the first message that it cannot
// decode, and a client that then restarts the server has reset the taint. This one answers, and carries on.
type stdio struct {
	in       *bufio.Reader
	messages chan jsonrpc.Message
	// ended is cancelled with the reason that no more messages will come.
	ended context.Context
	end   context.CancelCauseFunc

	mu      sync.Mutex
	out     io.Writer
	batches map[jsonrpc.ID]*batch
}

// batch gathers the answers to requests that came in one array, as the protocol of March 2025 allows.
type batch struct {
	waiting int
	answers [][]byte
}

func newStdio(in io.Reader, out io.Writer) *stdio {
	s := &stdio{in: bufio.NewReaderSize(in, 64<<10), out: out, messages: make(chan jsonrpc.Message), batches: map[jsonrpc.ID]*batch{}}
	s.ended, s.end = context.WithCancelCause(context.Background())
	return s
}

func (s *stdio) Connect(context.Context) (mcp.Connection, error) {
	go func() {
		for s.ended.Err() == nil {
			line, err := readLine(s.in)
			if err = cmp.Or(s.receive(line), err); err != nil {
				s.end(err)
			}
		}
	}()
	return s, nil
}

func (s *stdio) SessionID() string { return "" }

func (s *stdio) Close() error {
	s.end(io.EOF)
	return nil
}

func (s *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-s.messages:
		return message, nil
	case <-s.ended.Done():
		return nil, context.Cause(s.ended)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *stdio) receive(line line) error {
	var parts []json.RawMessage
	switch text := bytes.TrimSpace(bytes.TrimPrefix(line.text, []byte("\uFEFF"))); {
	case line.tooLong:
		return s.send(refusal(line.outline.id(), jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over the limit of %d MiB", maxIncomingBytes>>20)))
	case len(text) == 0:
		return nil
	case text[0] == '[' && json.Unmarshal(text, &parts) == nil && len(parts) > 0:
		return s.receiveBatch(parts)
	default:
		message, refused := decode(text)
		if refused != nil {
			return s.send(refused)
		}
		s.deliver(message)
		return nil
	}
}

func (s *stdio) receiveBatch(parts []json.RawMessage) error {
	var messages []jsonrpc.Message
	gathered := &batch{}
	s.mu.Lock()
	for _, part := range parts {
		message, refused := decode(part)
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			if s.batches[request.ID] != nil {
				refused = refusal(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, "the request's id is in use")
			} else {
				s.batches[request.ID] = gathered
				gathered.waiting++
			}
		}
		if refused != nil {
			gathered.answers = append(gathered.answers, refused)
		} else {
			messages = append(messages, message)
		}
	}
	err := s.flush(gathered)
	s.mu.Unlock()
	for _, message := range messages {
		s.deliver(message)
	}
	return err
}

func (s *stdio) deliver(message jsonrpc.Message) {
	select {
	case s.messages <- message:
	case <-s.ended.Done():
	}
}

// decode returns a message, or else the answer that refuses it.
func decode(text []byte) (message jsonrpc.Message, refused []byte) {
	message, err := jsonrpc.DecodeMessage(text)
	// The SDK would drop whatever follows the first value.
	if err == nil && json.Valid(text) {
		return message, nil
	}
	var shape outline
	shape.write(text)
	switch {
	case shape.deepest >= maxDepth:
		return nil, refusal(shape.id(), jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is nested %d deep, which is past the limit of %d", shape.deepest, maxDepth))
	case !json.Valid(text):
		return nil, refusal(shape.id(), jsonrpc.CodeParseError, "the line is not JSON: "+json.Unmarshal(text, new(struct{})).Error())
	}
	return nil, refusal(shape.id(), jsonrpc.CodeInvalidRequest, `the message is not JSON-RPC: it needs "jsonrpc": "2.0", a method, and an id that is a string or a number`)
}

func refusal(id jsonrpc.ID, code int64, reason string) []byte {
	encoded, _ := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: code, Message: reason}})
	if len(encoded) > maxOutgoingBytes {
		return refusal(jsonrpc.ID{}, code, reason)
	}
	return encoded
}

func (s *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	encoded, err := jsonrpc.EncodeMessage(message)
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse && err != nil {
		return err
	} else if !isResponse {
		return s.send(encoded)
	}
	// An error of the SDK's can quote the request.
	if err != nil || len(encoded) > maxOutgoingBytes {
		encoded = refusal(response.ID, jsonrpc.CodeInternalError, "the answer does not fit in one message")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	gathered := s.batches[response.ID]
	if gathered == nil {
		return s.writeLine(encoded)
	}
	delete(s.batches, response.ID)
	gathered.waiting--
	gathered.answers = append(gathered.answers, encoded)
	return s.flush(gathered)
}

func (s *stdio) flush(gathered *batch) error {
	if gathered.waiting > 0 || len(gathered.answers) == 0 {
		return nil
	}
	return s.writeLine(fmt.Appendf(nil, "[%s]", bytes.Join(gathered.answers, []byte(","))))
}

func (s *stdio) send(encoded []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writeLine(encoded)
}

func (s *stdio) writeLine(encoded []byte) error {
	_, err := s.out.Write(append(encoded, '\n'))
	return err
}
