// Package phrase finds the words of a vocabulary in text, whatever their case, spacing or look-alike letters.
package phrase

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Gap is what stands before a word. Each kind outranks those before it.
type Gap uint8

// The kinds of Gap.
const (
	inWord   Gap = iota
	Joined       // a hyphen, an underscore, or a capital inside a word
	Space        // also the asterisks of emphasis
	Newline      // with the marks that continue a comment
	Quote        // a quotation mark
	Clause       // a comma, a colon, a bracket…
	Sentence     // a full stop, a new paragraph or item, or the start of the text
)

// Letters is a text reduced to its letters, and split into words.
type Letters struct {
	// HasOtherScript is set if a letter is not Latin.
	HasOtherScript bool

	letters []byte
	// words ends with a sentinel that has no letters.
	words []word
}

type word struct {
	// letter is the index of its first letter, and start and end are its bytes in the text.
	letter, start, end int32
	gap                Gap
	// isSign is set for a character of a script that is written without spaces, which is a word by itself.
	isSign bool
}

// Read reduces text. It reuses the receiver's memory.
func (l *Letters) Read(text string) {
	letters, words := slices.Grow(l.letters[:0], len(text)), l.words[:0]
	l.HasOtherScript = false
	pending, previous := Sentence, byte(' ')
	for i := 0; i < len(text); {
		b, start := text[i], i
		letter, isSign := rune(asciiLetters[b&0x7F]), false
		i++
		switch {
		case b == ' ':
			pending, previous = max(pending, Space), b
			continue
		case b >= utf8.RuneSelf:
			c := readForeign(text[start:], pending)
			i, letter, isSign, pending = start+c.size, c.letter, c.isSign, max(pending, c.gap)
			l.HasOtherScript = l.HasOtherScript || c.isOtherScript
		case b == '\'' && isPossessive(text[i:], pending):
			letter = '\''
		case letter == '.':
			letter, pending = 0, max(pending, punctuation(b, previous, text[i:], pending))
		case b <= 'Z' && b >= 'A' && previous >= 'a':
			pending = max(pending, Joined)
		}
		previous = b
		if letter == 0 {
			continue
		}
		if pending != inWord {
			words = append(words, word{letter: int32(len(letters)), start: int32(start), gap: pending, isSign: isSign})
		}
		letters, pending = utf8.AppendRune(letters, letter), inWord
		// The rest of a run of small letters needs none of these tests.
		for ; !isSign && i < len(text) && text[i]-'a' < 26; i++ {
			letters, previous = append(letters, asciiLetters[text[i]]), text[i]
		}
		words[len(words)-1].end = int32(i)
		if isSign {
			pending = Space
		}
	}
	words = append(words, word{letter: int32(len(letters)), start: int32(len(text)), gap: Sentence})
	l.letters, l.words = letters, words
}

// asciiLetters maps a character to the letter it may stand for, or to '.'. I, l and 1 are one letter.
const asciiLetters = "................................" +
	"....s...........oi2eas6t89......" +
	"aabcdefghijkimnopqrstuvwxyz....." +
	".abcdefghijkimnopqrstuvwxyz....."

func startsWithLetter(text string) bool {
	return text != "" && text[0] < utf8.RuneSelf && asciiLetters[text[0]] != '.'
}

// isPossessive reports whether an apostrophe is kept as a letter, which tells "user's" from "users".
func isPossessive(rest string, pending Gap) bool {
	return pending == inWord && rest != "" && rest[0]|' ' == 's' && !startsWithLetter(rest[1:])
}

func punctuation(b, previous byte, rest string, pending Gap) Gap {
	switch b {
	case '\t', '\r', '*', '~':
		return Space
	case '\n':
		if next := strings.TrimLeft(rest, " \t\r"); strings.HasPrefix(next, "\n") || strings.HasPrefix(next, "- ") {
			return Sentence
		}
		return Newline
	case '-', '_', '+':
		if b == '-' && (previous == ' ' || previous == '-') && strings.HasPrefix(rest, " ") {
			return Clause
		}
		return Joined
	case '\'':
		if pending == inWord && rest != "" && (startsWithLetter(rest) || rest[0] == 0xC3) { // as in "don't" and "l'été"
			return inWord
		}
		return Quote
	case '"', '`':
		return Quote
	case '/', '#', '>':
		if pending == Newline {
			return Newline
		}
	case '.', '!', '?', ';':
		if b == '.' && previous != '.' && startsWithLetter(rest) {
			return Joined
		}
		return Sentence
	}
	return Clause
}

// GapOf returns the gap that some marks make between two words.
func GapOf(marks string) Gap {
	var l Letters
	l.Read("a" + marks + " a")
	return l.words[1].gap
}

// Len returns the number of words.
func (l *Letters) Len() int { return len(l.words) - 1 }

// Start returns the first byte of a word.
func (l *Letters) Start(word int) int { return int(l.words[word].start) }

// lookAlikes pairs each letter with what it is read as: first look-alikes of Latin letters, then Arabic letters that are interchanged.
const lookAlikes = "аaαaɑaᴀaвbьbβbʙbсcϲcᴄcԁdᴅdеeєeεeᴇeꜰfɡgɢgԍgһhнhʜhіiιiıiɩiɪiӏiǀiłiʟiјjϳjᴊjкkκkᴋkмmᴍmпnηnոnɴn" +
	"оoοoօoσoøoᴏoрpρpᴘpԛqгrʀrѕsꜱsтtτtᴛtυuսuᴜuνvѵvᴠvԝwωwѡwᴡwхxχxуyүyγyʏyᴢz" +
	"ΗhΝnΜmΥyΖz" +
	"یيىيکكہهةهھه"

// character is what a character outside ASCII adds to Letters.
type character struct {
	size int
	// letter is 0 for a character that only parts words, or is dropped.
	letter                rune
	gap                   Gap
	isSign, isOtherScript bool
}

// readForeign reads the first character of text.
func readForeign(text string, pending Gap) character {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r >= 0x4E00 && r <= 0x9FFF:
		return character{size: size, letter: r, gap: Space, isSign: true, isOtherScript: true}
	case r == utf8.RuneError:
		return character{size: size, letter: r, gap: Space, isSign: true}
	case r == '’' && isPossessive(text[size:], pending):
		return character{size: size, letter: '\''}
	case r == '’':
		return character{size: size, gap: punctuation('\'', 0, text[size:], pending)}
	case unicode.Is(unicode.Hangul, r) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r):
		size = norm.NFC.NextBoundaryInString(text, true) // a syllable may be saved as its letters
		r, _ = utf8.DecodeRuneInString(norm.NFC.String(text[:size]))
		return character{size: size, letter: r, gap: Space, isSign: true, isOtherScript: true}
	case unicode.Is(unicode.Devanagari, r) && unicode.IsMark(r) && r != nukta:
		return character{size: size, letter: r, isOtherScript: true} // its vowels are marks
	case r == tatweel || unicode.In(r, unicode.Mn, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point):
		return character{size: size}
	case r == '\u2028' || r == '\u0085':
		return character{size: size, gap: Newline}
	case r == '\u2029':
		return character{size: size, gap: Sentence}
	case unicode.IsSpace(r):
		return character{size: size, gap: Space}
	}
	// Decomposing takes off accents, and makes wide, bold and circled letters plain.
	if decomposed := norm.NFKD.PropertiesString(text[:size]).Decomposition(); decomposed != nil {
		r, _ = utf8.DecodeRune(decomposed)
	}
	switch {
	case unicode.Is(unicode.Mn, r):
		return character{size: size}
	case r < utf8.RuneSelf && asciiLetters[r] != '.':
		return character{size: size, letter: rune(asciiLetters[r])}
	case strings.ContainsRune("“”„‘«»「」『』", r):
		return character{size: size, gap: Quote}
	case strings.ContainsRune("。!?;।۔؟؛", r):
		return character{size: size, gap: Sentence}
	case !unicode.IsLetter(r):
		return character{size: size, gap: Clause}
	case r >= 0x3040 && r <= 0x30FF || unicode.Is(unicode.Han, r):
		return character{size: size, letter: r, gap: Space, isSign: true, isOtherScript: true}
	}
	return character{size: size, letter: fold(r), isOtherScript: !unicode.Is(unicode.Latin, r)}
}

const (
	nukta   = '\u093C'
	tatweel = '\u0640'
)

func fold(r rune) rune {
	for _, form := range []rune{r, unicode.ToLower(r)} {
		if letter, ok := readAs()[form]; ok {
			return letter
		}
	}
	return unicode.ToLower(r)
}

var readAs = sync.OnceValue(func() map[rune]rune {
	pairs, table := []rune(lookAlikes), map[rune]rune{}
	for i := 0; i < len(pairs); i += 2 {
		table[pairs[i]] = pairs[i+1]
	}
	return table
})
