// Package jsonfile reads and writes JSON files that people may also edit.
package jsonfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode is json.Unmarshal for text that may start with a byte-order mark, with errors in the file's terms.
func Decode(data []byte, value any) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return err
	}
	err = json.Unmarshal(text, value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n"))
		return fmt.Errorf("invalid JSON on line %d: %w", line, err)
	}
	return Explain(err)
}

var kindNames = map[reflect.Kind]string{reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "an array"}

// Explain restates an error about a value of the wrong type without Go's names.
func Explain(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	wanted := cmp.Or(kindNames[mismatch.Type.Kind()], "an object")
	if mismatch.Field == "" {
		return fmt.Errorf("expected %s, found a JSON %s", wanted, mismatch.Value)
	}
	return fmt.Errorf("expected %s in %q, found a JSON %s", wanted, mismatch.Field, mismatch.Value)
}

// Read decodes the file at path into value. Its errors name the file.
func Read(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := Decode(data, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Encode returns value as indented JSON that ends in a line break.
func Encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}
