// Package toolinput checks what a model sends to a tool against the tool's JSON Schema.
package toolinput

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/triggerfish/triggerfish/internal/scan/manifest"
)

// patternTime is what the patterns get for one input. A pattern may backtrack without end.
const patternTime = 2 * time.Second

// Schema is the schema of one tool's input. It is safe for concurrent use.
type Schema struct {
	// Served is the schema as clients are given it.
	Served json.RawMessage

	written json.RawMessage
	aliases map[string]string

	// mu is held through a check, since a pattern keeps its own deadline.
	mu       sync.Mutex
	compiled *schema
}

// New reads a schema that is written as manifest.Tool.InputSchema is.
func New(inputSchema json.RawMessage) (*Schema, error) {
	served, aliases, err := manifest.ForClients(inputSchema)
	return &Schema{Served: served, written: inputSchema, aliases: aliases}, err
}

// Check returns input as the tool should get it, or names what is wrong with it. It never quotes a value.
// Undeclared parameters pass, as in JSON Schema.
func (s *Schema) Check(input json.RawMessage) (json.RawMessage, error) {
	if input = bytes.TrimSpace(input); len(input) == 0 || string(input) == "null" {
		input = json.RawMessage("{}")
	}
	if input[0] != '{' || !json.Valid(input) {
		return nil, errors.New("invalid input: it must be a JSON object")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.compile(); err != nil {
		return nil, fmt.Errorf("the tool's schema cannot be used: %w", err)
	}
	v := &validator{aliases: s.aliases, deadline: time.Now().Add(patternTime)}
	input = adapter{validator: v}.adapt(input, s.compiled)
	if err := v.validate(input, s.compiled); err != nil {
		return nil, fmt.Errorf("invalid input: %w", err)
	}
	// Defaults come last, so that a caller is never blamed for one.
	return adapter{validator: v, fillDefaults: true}.adapt(input, s.compiled), nil
}

// compile waits for the first call, since most tools of a session get none.
func (s *Schema) compile() error {
	if s.compiled != nil {
		return nil
	}
	compiled := new(schema)
	err := json.Unmarshal(s.written, compiled)
	if err == nil {
		s.compiled = compiled
	}
	return err
}

func (v *validator) validate(input json.RawMessage, s *schema) error {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	if err == nil {
		value, err = new(converter).convert(value)
	}
	if err != nil {
		return err
	}
	verdict := v.judge(s, value, false)
	if v.tooSlow != nil || verdict.faults == nil {
		return v.tooSlow
	}
	return errors.New(verdict.String())
}
