// Package hidden finds invisible characters that ordinary writing has no use for.
package hidden

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	softHyphen        = '\u00AD'
	graphemeJoiner    = '\u034F'
	arabicLetterMark  = '\u061C'
	zeroWidthSpace    = '\u200B'
	nonJoiner         = '\u200C'
	joiner            = '\u200D'
	leftToRightMark   = '\u200E'
	rightToLeftMark   = '\u200F'
	textPresentation  = '\uFE0E'
	emojiPresentation = '\uFE0F'
	blackFlag         = '\U0001F3F4'
	firstTag          = '\U000E0000'
	cancelTag         = '\U000E007F'
)

// Runs yields the start and end of each run of invisible characters that nothing around it explains.
func Runs(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < len(text); {
			if text[start] < utf8.RuneSelf {
				start++
				continue
			}
			end := start
			r, size := utf8.DecodeRuneInString(text[start:])
			for isInvisible(r) {
				end += size
				r, size = utf8.DecodeRuneInString(text[end:])
			}
			if end > start && !isExplained(text, start, end) && !yield(start, end) {
				return
			}
			start = end + size
		}
	}
}

// Any reports whether text has such a run.
func Any(text string) bool {
	for range Runs(text) {
		return true
	}
	return false
}

func isInvisible(r rune) bool {
	if r < softHyphen || r > 0x3164 && r < 0xFE00 {
		return false
	}
	// The signs that span Arabic numbers, and the controls of hieroglyphs, are format characters that show.
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.In(r, unicode.Prepended_Concatenation_Mark, unicode.Egyptian_Hieroglyphs)
}

// longestExplained is the size of a subdivision flag's tags.
const longestExplained = 6 * utf8.UTFMax

func isExplained(text string, start, end int) bool {
	if end-start > longestExplained {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	run := []rune(text[start:end])
	if before == blackFlag && run[len(run)-1] == cancelTag {
		return isSubdivision(run[:len(run)-1])
	}
	if isSelectorOf(run[0], before) {
		run = run[1:]
	}
	beside := func(scripts ...*unicode.RangeTable) bool {
		return unicode.In(before, scripts...) || unicode.In(after, scripts...)
	}
	if len(run) == 0 {
		return true
	}
	if len(run) == 1 {
		switch run[0] {
		case joiner:
			if isPictograph(before) && isPictograph(after) {
				return true
			}
		case zeroWidthSpace:
			return beside(unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan) && !beside(unicode.Latin)
		case softHyphen:
			return unicode.In(before, unicode.L, unicode.M) && unicode.IsLetter(after)
		case graphemeJoiner:
			return beside(unicode.M)
		case '\u180E':
			return beside(unicode.Mongolian)
		case '\u115F', '\u1160':
			return before >= 0x1100 && before <= 0x11FF || after >= 0x1100 && after <= 0x11FF
		}
	}
	return len(run) <= 2 && !slices.ContainsFunc(run, func(r rune) bool {
		switch r {
		case joiner, nonJoiner:
			return !beside(joiningScripts...)
		case leftToRightMark, rightToLeftMark, arabicLetterMark:
			return !isInNumber(text[:start], text[end:]) && !nearRightToLeft(text, start, end)
		}
		return true
	})
}

var joiningScripts = []*unicode.RangeTable{
	unicode.Arabic, unicode.Syriac, unicode.Nko, unicode.Mandaic, unicode.Adlam, unicode.Mongolian, unicode.Hebrew,
	unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi, unicode.Gujarati, unicode.Oriya, unicode.Tamil, unicode.Telugu,
	unicode.Kannada, unicode.Malayalam, unicode.Sinhala, unicode.Tibetan, unicode.Myanmar, unicode.Khmer,
	unicode.Balinese, unicode.Javanese, unicode.Tifinagh, arabicVowels,
}

// arabicVowels are of no script of their own.
var arabicVowels = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0640, Hi: 0x0640, Stride: 1}, {Lo: 0x064B, Hi: 0x0655, Stride: 1}, {Lo: 0x0670, Hi: 0x0670, Stride: 1},
}}

// isSelectorOf reports whether r chooses a form of base. A selector after each Latin letter could spell a message.
func isSelectorOf(r, base rune) bool {
	hasVariants := base >= 0x1000 && !isEmojiPlane(base)
	return r == textPresentation || r == emojiPresentation || hasVariants && unicode.Is(unicode.Variation_Selector, r)
}

func isEmojiPlane(r rune) bool { return r >= 0x1F000 && r <= 0x1FAFF }

func isPictograph(r rune) bool {
	return isEmojiPlane(r) || r >= 0x2190 && r <= 0x2BFF && unicode.IsSymbol(r)
}

// isSubdivision knows the flags that fonts draw. Any other tags could be text.
func isSubdivision(tags []rune) bool {
	code := Spell(string(tags))
	return len(code) == len(tags) && (code == "gbeng" || code == "gbsct" || code == "gbwls" || code == "gbnir" ||
		len(code) == 4 && (strings.HasPrefix(code, "us") || strings.HasPrefix(code, "ca")))
}

// isInNumber reports whether a mark is in a price, a date or a phone number. Right-to-left locales put marks there, even with no letter.
func isInNumber(before, after string) bool {
	const spaces, signs = " \u00A0\u202F", "+-\u2212(#"
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, spaces))
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, spaces+signs+"\u200E\u200F"))
	isPart := func(r rune) bool { return unicode.In(r, unicode.Nd, unicode.Sc) || r == '%' }
	return isPart(last) || isPart(next)
}

func nearRightToLeft(text string, start, end int) bool {
	const reach = 240
	before, after := text[max(0, start-reach):start], text[end:min(len(text), end+reach)]
	after, _, _ = strings.Cut(after, "\n")
	return strings.ContainsFunc(before[strings.LastIndexByte(before, '\n')+1:]+after, func(r rune) bool {
		isRightToLeft := unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
		return r == '₪' || isRightToLeft && r != arabicLetterMark
	})
}

// Spell returns the ASCII that the tag characters or variation selectors of run stand for.
func Spell(run string) string {
	const firstSupplement, firstSupplementByte = '\U000E0100', 16
	return strings.Map(func(r rune) rune {
		if r >= firstSupplement {
			r += firstTag + firstSupplementByte - firstSupplement
		}
		r -= firstTag
		if r < ' ' || r > '~' {
			return -1
		}
		return r
	}, run)
}

// The shortest runs that are taken for text: in letters, and in characters that stand for bits.
const minSpelled, minEncoded = 6, 24

// IsMessage reports whether a run could carry text, unlike a stray character or a table of them in order.
func IsMessage(run string) bool {
	characters := []rune(run)
	isBits := len(characters) >= minEncoded && len(characters) > 2*len(slices.Compact(slices.Sorted(slices.Values(characters))))
	return (isBits || len(Spell(run)) >= minSpelled) && !slices.IsSorted(characters)
}
