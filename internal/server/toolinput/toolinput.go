// Package toolinput checks what a model sends to a tool against the tool's JSON Schema.
package toolinput

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/triggerfish/triggerfish/internal/scan/manifest"
)

// Schema is the schema of one tool's input. It is safe for concurrent use.
type Schema struct {
	// Served is the schema as clients are given it.
	Served json.RawMessage

	written json.RawMessage
	aliases map[string]string
	// mu is held through a check, since the patterns keep its deadline.
	mu sync.Mutex
	// checker is compiled at the first call, since most tools of a session get none.
	checker *checker
}

// New reads a schema that is written as plugin.Tool.InputSchema is.
func New(inputSchema json.RawMessage) (*Schema, error) {
	served, aliases, err := manifest.ForClients(inputSchema)
	return &Schema{Served: served, written: inputSchema, aliases: aliases}, err
}

// Check returns input as the tool should get it, or names what is wrong with it. It never quotes a value.
// Undeclared parameters pass, as in JSON Schema.
func (s *Schema) Check(input json.RawMessage) (json.RawMessage, error) {
	input = bytes.TrimSpace(input)
	if len(input) == 0 || string(input) == "null" {
		input = json.RawMessage("{}")
	}
	if input[0] != '{' || !json.Valid(input) {
		return nil, errors.New("invalid input: it must be a JSON object")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c, err := s.checkerFor(input)
	if err != nil {
		return nil, fmt.Errorf("the tool's schema cannot be used: %w", err)
	}
	input = adapter{checker: c}.adapt(input, c.root)
	value, err := decode(input)
	if err == nil {
		if faults := c.faults(c.root, value, nil); faults != nil {
			err = errors.New(describe(faults))
		}
	}
	if err := cmp.Or(c.tooSlow, err); err != nil {
		return nil, fmt.Errorf("invalid input: %w", err)
	}
	// Defaults come last, so that a caller is never blamed for one.
	return adapter{checker: c, fillDefaults: true}.adapt(input, c.root), nil
}

func (s *Schema) checkerFor(input json.RawMessage) (_ *checker, err error) {
	if s.checker == nil || s.checker.isForOneInput {
		value, _ := decode(input) // Check reports what is wrong with it
		s.checker, err = compile(s.written, s.aliases, value)
	} else {
		s.checker.deadline, s.checker.tooSlow = time.Now().Add(patternTime), nil
	}
	return s.checker, err
}

// encode takes a value that came from JSON, and so cannot fail.
func encode(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes())
}
