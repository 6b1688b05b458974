package shell

import (
	"bytes"
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// parse returns the tree of as much of line as is shell, and the length of that.
func parse(line string) (*syntax.File, int) {
	const attempts = 4
	code := asMeant(line)
	for range attempts {
		tree, err := syntax.NewParser(syntax.KeepComments(true)).Parse(bytes.NewReader(code), "")
		if err == nil {
			return tree, len(code)
		}
		at := len(code) / 2
		if fault, ok := errors.AsType[syntax.ParseError](err); ok {
			at = int(fault.Pos.Offset())
		} else if fault, ok := errors.AsType[syntax.LangError](err); ok {
			at = int(fault.Pos.Offset())
		}
		at = max(0, min(at, len(code)-1))
		// A quotation or a here-document that is left open does not end the command.
		if open := leftOpen().Find(code[max(0, at-1):]); open != nil {
			copy(code[at:], bytes.Repeat([]byte(" "), len(open)-1))
		} else {
			code = code[:at]
		}
	}
	return &syntax.File{}, len(code)
}

// asMeant takes the shell's meaning from the marks that a reader would not give it. Each byte keeps its place.
func asMeant(line string) []byte {
	code := []byte(strings.ReplaceAll(line, ` \| `, "  | ")) // as a Markdown table has it
	for i, b := range code {
		if b >= 0x80 || b == 0 {
			code[i] = '_'
		} else if b == '\'' && i > 0 && i+2 < len(code) && plaintext.IsLetter(code[i-1]) && plaintext.IsLetter(code[i+1]) && !plaintext.IsLetter(code[i+2]) { // as in "it's"
			code[i] = '_'
		}
	}
	return unquotedURL().ReplaceAllFunc(code, func(url []byte) []byte { return []byte(plainInURL.Replace(string(url))) })
}

var plainInURL = strings.NewReplacer("&", "_", "(", "_", ")", "_")
