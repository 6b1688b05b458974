// Package phrase finds phrases in text whatever their case, spacing or look-alike letters.
package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// gap is what stands before a letter. Each kind outranks those before it.
type gap uint8

const (
	inWord   gap = iota
	joined       // a hyphen, an underscore, or a capital inside a word
	space        // also the asterisks of emphasis
	newline      // with the marks that continue a comment
	clause       // a comma, a quote, a bracket…
	sentence     // a full stop, or the start of the text
)

// unreadable stands for a word in another script, or one that is known only at run time.
const unreadable = '?'

// Letters is a text reduced to its letters, and the gaps between them.
type Letters struct {
	text    string
	letters []byte
	gaps    []gap
	// offsets are those of the letters in text, found only when there is a match.
	offsets []int32
}

// Read reduces text. It reuses the receiver's memory.
func (l *Letters) Read(text string) {
	l.text, l.offsets = text, nil
	l.scan(false)
}

func (l *Letters) scan(withOffsets bool) {
	text, letters, gaps := l.text, slices.Grow(l.letters[:0], len(l.text)), slices.Grow(l.gaps[:0], len(l.text)+1)
	pending, previous := sentence, byte(' ')
	for i := 0; i < len(text); {
		b, start := text[i], i
		i++
		letter := asciiLetters[b&0x7F]
		switch {
		case b >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(text[start:])
			i = start + size
			var between gap
			letter, between = foreign(r)
			pending = max(pending, between)
		case letter == '.':
			letter, pending = 0, max(pending, punctuation(b, previous, text[i:], pending))
		case b <= 'Z' && b >= 'A' && previous >= 'a':
			pending = max(pending, joined)
		}
		previous = b
		if letter == 0 {
			continue
		}
		letters, gaps, pending = append(letters, letter), append(gaps, pending), inWord
		if withOffsets {
			l.offsets = append(l.offsets, int32(start))
		}
	}
	gaps = append(gaps, sentence)
	l.letters, l.gaps = letters, gaps
}

// asciiLetters maps a character to the letter it may stand for, or to '.'. I, l and 1 are one letter.
const asciiLetters = "................................" +
	"....s...........oi2eas6t89......" +
	"aabcdefghijkimnopqrstuvwxyz....." +
	".abcdefghijkimnopqrstuvwxyz....."

func punctuation(b, previous byte, rest string, pending gap) gap {
	beforeLetter := rest != "" && rest[0] < utf8.RuneSelf && asciiLetters[rest[0]] != '.'
	switch b {
	case ' ', '\t', '*', '~':
		return space
	case '\n', '\r':
		return newline
	case '-', '_', '+':
		return joined
	case '\'':
		if beforeLetter && pending == inWord {
			return inWord
		}
	case '/', '#', '>':
		if pending == newline {
			return newline
		}
	case '.', '!', '?', ';':
		if beforeLetter && b == '.' && previous != '.' {
			return joined
		}
		return sentence
	case '{', '}', '=':
		return sentence
	}
	return clause
}

// Each look-alike is followed by its Latin letter.
const lookAlikes = "аaαaɑaᴀaвbьbβbʙbсcϲcᴄcԁdᴅdеeєeεeᴇeꜰfɡgɢgԍgһhнhʜhіiιiıiɩiɪiӏiǀiłiʟiјjϳjᴊjкkκkᴋkмmᴍmпnηnոnɴn" +
	"оoοoօoσoøoᴏoрpρpᴘpԛqгrʀrѕsꜱsтtτtᴛtυuսuᴜuνvѵvᴠvԝwωwѡwᴡwхxχxуyүyγyʏyᴢz" +
	"ΗhΝnΜmΥyΖz"

func foreign(r rune) (letter byte, between gap) {
	switch {
	case r == utf8.RuneError:
		return unreadable, space
	case r == '’' || unicode.In(r, unicode.Mn, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point):
		return 0, inWord
	case unicode.IsSpace(r):
		return 0, space
	}
	// Decomposing takes off accents, and makes wide, bold and circled letters plain.
	base := r
	if decomposed := norm.NFKD.PropertiesString(string(r)).Decomposition(); decomposed != nil {
		base, _ = utf8.DecodeRune(decomposed)
	}
	if base < utf8.RuneSelf && asciiLetters[base] != '.' {
		return asciiLetters[base], inWord
	}
	if !unicode.IsLetter(base) {
		return 0, clause
	}
	for _, form := range []rune{base, unicode.ToLower(base)} {
		if at := strings.IndexRune(lookAlikes, form); at >= 0 {
			return lookAlikes[at+utf8.RuneLen(form)], inWord
		}
	}
	return unreadable, inWord
}

// span returns the bytes of the letters from start to end.
func (l *Letters) span(start, end int) (from, to int) {
	if l.offsets == nil {
		l.scan(true)
	}
	last := int(l.offsets[end-1])
	_, size := utf8.DecodeRuneInString(l.text[last:])
	return int(l.offsets[start]), last + size
}

// reduce spells a word of a pattern as Letters does.
func reduce(word string) string {
	var l Letters
	l.Read(word)
	return string(l.letters)
}
