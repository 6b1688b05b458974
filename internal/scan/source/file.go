package source

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

// Entry is the file that makes a directory a plugin.
const Entry = "mod.ts"

// File is one file of a snapshot.
type File struct {
	// Name is relative to the plugin and uses "/". Under a root, it may start with "../".
	Name string
	Raw  []byte
	// Text is Raw decoded, without a byte-order mark. It is valid UTF-8 unless NotText says otherwise.
	Text string

	linesOnce sync.Once
	lines     *Lines
}

// NewFile decodes raw as Deno would: UTF-8, or UTF-16 after a byte-order mark.
// The text shares raw's memory, so raw must never change.
func NewFile(name string, raw []byte) *File {
	text := bytes.TrimPrefix(raw, []byte("\uFEFF"))
	if isUTF16(raw) {
		text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), raw) // these decoders replace, and never fail
	}
	return &File{Name: name, Raw: raw, Text: unsafe.String(unsafe.SliceData(text), len(text))}
}

// Encode returns a text as it would be saved in f's encoding. It fails if that would not give back f's own bytes for its own text.
func (f *File) Encode(text string) ([]byte, error) {
	var form encoding.Encoding
	switch {
	case !isUTF16(f.Raw):
		return append(bytes.Clone(f.Raw[:len(f.Raw)-len(f.Text)]), text...), nil
	case f.Raw[0] == 0xFE:
		form = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	default:
		form = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	if own, err := form.NewEncoder().Bytes([]byte(f.Text)); err != nil || !bytes.Equal(own, f.Raw) {
		return nil, errors.New("it is not valid UTF-16")
	}
	return form.NewEncoder().Bytes([]byte(text))
}

func isUTF16(raw []byte) bool {
	return bytes.HasPrefix(raw, []byte{0xFE, 0xFF}) || bytes.HasPrefix(raw, []byte{0xFF, 0xFE})
}

// size is the memory that the file's contents take.
func (f *File) size() int {
	if isUTF16(f.Raw) {
		return len(f.Raw) + len(f.Text)
	}
	return len(f.Raw)
}

// IsAppleDouble reports whether f holds the attributes that macOS keeps beside a file on
// other file systems. It then starts with a NUL, so nothing can run it.
func (f *File) IsAppleDouble() bool {
	return strings.HasPrefix(path.Base(f.Name), "._") && bytes.HasPrefix(f.Raw, []byte{0, 5, 0x16, 7})
}

// NotText returns a fault at the first byte that is not UTF-8, or nil.
func (f *File) NotText() *Fault {
	if utf8.ValidString(f.Text) {
		return nil
	}
	at := 0
	for r, size := utf8.DecodeRuneInString(f.Text); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRuneInString(f.Text[at:]) {
		at += size
	}
	return &Fault{Span{f, at, at + 1}, fmt.Sprintf("the byte 0x%02X is not UTF-8", f.Text[at]), "Save the file as UTF-8."}
}

// Lines indexes the file's text.
func (f *File) Lines() *Lines {
	f.linesOnce.Do(func() { f.lines = NewLines(f.Text, EditorBreaks) })
	return f.lines
}

// Span is a range of bytes in a file's Text.
type Span struct {
	File       *File
	Start, End int
}

// Location returns the span's lines and columns. An empty span takes up one column.
func (s Span) Location() plugin.Location {
	start, end := s.File.Lines().Position(s.Start), s.File.Lines().Position(s.End)
	if s.End <= s.Start {
		end.Column++
	}
	return plugin.Location{File: s.File.Name, Line: start.Line, Column: start.Column, EndLine: end.Line, EndColumn: end.Column}
}

// Fault is a reason why part of a plugin could not be read.
type Fault struct {
	Span
	Reason, Remedy string
}

func (f *Fault) Error() string {
	if f.File == nil { // a parser knows only the text
		return f.Reason
	}
	return f.File.Name + ": " + f.Reason
}

// FaultIn is a fault of a whole file, which need not be readable.
func FaultIn(name, reason, remedy string) *Fault {
	return &Fault{Span: Span{File: &File{Name: name}}, Reason: reason, Remedy: remedy}
}

// Extension returns the extension that tells Deno how to run a file. The dot that starts a
// name, as in .helper or .json, starts none, except in .node.
func Extension(name string) string {
	if ending := ending(name); len(ending) < len(path.Base(name)) || ending == ".node" {
		return ending
	}
	return ""
}

// ending is in lower case, as Deno ignores an extension's.
func ending(name string) string { return strings.ToLower(path.Ext(name)) }

// IsCode reports whether name is that of a TypeScript or JavaScript file.
func IsCode(name string) bool {
	switch ending(name) {
	case ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs":
		return true
	}
	return false
}

// IsDeclaration reports whether name is that of a file of type declarations.
func IsDeclaration(name string) bool {
	extension := ending(name)
	return strings.HasSuffix(extension, "ts") && ending(name[:len(name)-len(extension)]) == ".d"
}

// IsSkippedDir reports whether a directory of this name is read only as far as imports reach.
func IsSkippedDir(name string) bool { return name == ".git" || name == "node_modules" }

// IsInstalled reports whether a file or directory is below a node_modules.
func IsInstalled(name string) bool { return strings.Contains("/"+name+"/", "/node_modules/") }
