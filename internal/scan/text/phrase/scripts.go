package phrase

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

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
