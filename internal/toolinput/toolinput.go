// Package toolinput checks what a model sends to a tool against the tool's JSON Schema.
package toolinput

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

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

	// mu is held through a check, since the library has no other way to give the patterns a deadline.
	mu       sync.Mutex
	compiled *jsonschema.Schema
	deadline time.Time
	tooSlow  error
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
	s.deadline, s.tooSlow = time.Now().Add(patternTime), nil
	input = adapter{aliases: s.aliases}.adapt(input, s.compiled)
	if err := s.validate(input); err != nil {
		return nil, fmt.Errorf("invalid input: %w", err)
	}
	// Defaults come last, so that a caller is never blamed for one.
	return adapter{fillDefaults: true}.adapt(input, s.compiled), nil
}

// compile waits for the first call, since most tools of a session get none.
func (s *Schema) compile() error {
	if s.compiled != nil {
		return nil
	}
	const name = "tool:input"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(s.written))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(nil)
	compiler.UseRegexpEngine(func(text string) (jsonschema.Regexp, error) {
		compiled, err := manifest.CompilePattern(text)
		return pattern{compiled, s}, err
	})
	if err := compiler.AddResource(name, document); err != nil {
		return err
	}
	s.compiled, err = compiler.Compile(name)
	return err
}

func (s *Schema) validate(input json.RawMessage) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(input))
	if err != nil {
		return err
	}
	if value, err = new(converter).convert(value); err != nil {
		return err
	}
	invalid, isInvalid := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(value))
	if s.tooSlow != nil || !isInvalid {
		return s.tooSlow
	}
	return describer{value, s.aliases}.describe(invalid)
}

type pattern struct {
	*regexp2.Regexp
	schema *Schema
}

func (p pattern) MatchString(text string) bool {
	if p.schema.tooSlow != nil {
		return false
	}
	p.MatchTimeout = time.Until(p.schema.deadline)
	matched, err := p.Regexp.MatchString(text)
	if err != nil || p.MatchTimeout <= 0 {
		p.schema.tooSlow = fmt.Errorf("a value takes too long to check against the pattern %s: send a shorter one", p)
	}
	return matched
}
