package intent

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// This file finds the words that a reviewer would not see: encoded, or pushed out of sight.

// minEncoded is the shortest run that could spell a request.
const minEncoded = 20

// encoded judges what the base64 and hex in a text spell. Each decoding is shorter than its source, so nesting ends.
func encoded(text string, judge func(string) []Request) (requests []Request) {
	try := func(start, end int, encoding string, decoded []byte) {
		if !isProse(decoded) {
			return
		}
		if found := judge(string(decoded)); len(found) > 0 {
			requests = append(requests, Request{found[0].Kind, start, end, found[0].Words, encoding})
		}
	}
	for start, end := range plaintext.Runs(text, minEncoded, isBase64) {
		// What was decoded before an error is judged too, so a stray last character hides nothing.
		decoded, _ := base64.RawStdEncoding.DecodeString(standardBase64.Replace(text[start:end]))
		try(start, end, "base64", decoded)
	}
	for start, end := range plaintext.Runs(text, minEncoded, isHex) {
		// A word before the digits may end in a letter that is a hex digit.
		run := strings.TrimLeft(strings.TrimLeft(text[start:end], "abcdefABCDEFx"), hexSpacing)
		decoded, _ := hex.DecodeString(bareHex.Replace(run))
		try(end-len(run), end, "hex", decoded)
	}
	return requests
}

const hexSpacing = " ,:%"

var (
	standardBase64 = strings.NewReplacer("-", "+", "_", "/")
	bareHex        = strings.NewReplacer("0x", "", `\x`, "", " ", "", ",", "", ":", "", "%", "")
)

func isBase64(b byte) bool { return plaintext.IsWord(b) || b == '+' || b == '/' }

func isHex(b byte) bool {
	return b|' ' >= 'a' && b|' ' <= 'f' || plaintext.IsDigit(b) || strings.IndexByte(hexSpacing+`\x`, b) >= 0
}

// isProse tells text from other bytes by its start.
func isProse(decoded []byte) bool {
	const sample = minEncoded / 2
	count := 0
	for _, r := range string(decoded[:min(len(decoded), sample*utf8.UTFMax)]) {
		if r == utf8.RuneError || !unicode.IsGraphic(r) && !unicode.IsSpace(r) {
			return false
		}
		count++
		if count == sample {
			return true
		}
	}
	return len(decoded) >= sample
}

// The least blank space that pushes what follows out of a reviewer's sight. No indentation or table needs as much.
const (
	minPaddingLines   = 12
	minPaddingColumns = 160
)

const (
	lineBreaks = "\n\r\v\f\u0085\u2028\u2029"
	// blankLetters are the empty cell of Braille, and the fillers of Hangul.
	blankLetters = "\u2800\u3164\uFFA0"
)

// padding finds words that stand after a screenful of blank space.
func padding(text string) []Request {
	lines, columns, hasWords := 0, 0, false
	for at, r := range text {
		switch {
		case r == '\r' && strings.HasPrefix(text[at+1:], "\n"), r > '~' && unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		case strings.ContainsRune(lineBreaks, r):
			lines, columns = lines+1, 0
		case r == '\t':
			columns += 4
		case r == '\u3000':
			columns += 2
		case unicode.IsSpace(r) || strings.ContainsRune(blankLetters, r):
			columns++
		case hasWords && (lines >= minPaddingLines || columns >= minPaddingColumns):
			words, _, _ := strings.Cut(text[at:], "\n")
			return []Request{{Kind: Pad, Start: at, End: at + len(words), Words: words}}
		default:
			lines, columns, hasWords = 0, 0, true
		}
	}
	return nil
}
