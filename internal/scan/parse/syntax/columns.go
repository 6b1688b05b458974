package syntax

import (
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// withoutAdded makes a source map of text lead to the columns that it had before the characters at some offsets were added.
func withoutAdded(sourceMap []byte, text string, added []int) []byte {
	lines := source.NewLines(text, source.JavaScriptBreaks)
	addedColumns := map[int][]int{}
	for _, offset := range added {
		at := lines.Position(offset)
		addedColumns[at.Line-1] = append(addedColumns[at.Line-1], at.Column-1)
	}
	const key = `"mappings": "`
	head, rest, _ := strings.Cut(string(sourceMap), key)
	out := []byte(head + key)
	// A mapping's third number moves the line in the source, and its fourth the column.
	var field, line, column, shift int
	for rest != "" && rest[0] != '"' {
		if rest[0] == ',' || rest[0] == ';' {
			out, rest, field = append(out, rest[0]), rest[1:], 0
			continue
		}
		var step int
		step, rest = cutVLQ(rest)
		field++
		switch field {
		case 3:
			line += step
		case 4:
			column += step
			earlier, _ := slices.BinarySearch(addedColumns[line], column)
			step, shift = step+shift-earlier, earlier
		}
		out = appendVLQ(out, step)
	}
	return append(out, rest...)
}

// A VLQ is a number in digits of five bits, the lowest first, with a sixth set in all but the last. Its lowest bit is the sign.
const vlqDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

func cutVLQ(text string) (number int, rest string) {
	for at := 0; ; at++ {
		digit := strings.IndexByte(vlqDigits, text[at])
		number |= digit & 31 << (5 * at)
		if digit < 32 {
			return (number >> 1) * (1 - 2*(number&1)), text[at+1:]
		}
	}
}

func appendVLQ(out []byte, number int) []byte {
	bits := number << 1
	if number < 0 {
		bits = -bits | 1
	}
	for ; bits >= 32; bits >>= 5 {
		out = append(out, vlqDigits[32|bits&31])
	}
	return append(out, vlqDigits[bits])
}
