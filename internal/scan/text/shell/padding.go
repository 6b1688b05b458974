package shell

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// A stretch of a line with no telling word keeps only keptEnd bytes at each end, if it is longer than maxStretch.
// A cut moves inwards by up to cutSlack bytes, to fall between two words.
const (
	keptEnd    = 100
	cutSlack   = 40
	maxStretch = 2*(keptEnd+cutSlack) + 2*maxOpenMarks
	// maxOpenMarks bounds the quotation marks and brackets that are kept of what is cut out.
	maxOpenMarks = 8
)

// shortened is a text with parts cut out.
type shortened struct {
	text string
	cuts []cut
}

// cut says that the bytes from an offset on stood farther on, by lost.
type cut struct{ at, lost int }

// origin returns where a byte stood before the cuts.
func (s shortened) origin(at int) int {
	if passed := sort.Search(len(s.cuts), func(i int) bool { return s.cuts[i].at > at }); passed > 0 {
		return at + s.cuts[passed-1].lost
	}
	return at
}

// withoutPadding shortens long addresses, blanks and lists of options, which would push a command's end past what is parsed at once.
func withoutPadding(text string) shortened {
	var out strings.Builder
	var cuts []cut
	copied := 0
	shorten := func(start, end int) {
		for start < end {
			length := lineLength(text[start:end])
			if length > maxStretch {
				from, to := middleOf(text[start : start+length])
				out.WriteString(text[copied:start+from] + openMarks(text[start+from:start+to]))
				copied = start + to
				cuts = append(cuts, cut{out.Len(), copied - out.Len()})
			}
			start += length + 1
		}
	}
	stretch, last := 0, ""
	for start, end := range words(text) {
		// A second address tells nothing new, nor does a word that is repeated, unless it is piped into.
		word := text[start:end]
		isRepeat := word == last || strings.HasPrefix(word, "//") && strings.HasPrefix(last, "//")
		if isTelling(text[:start], word) && (!isRepeat || strings.HasSuffix(strings.TrimRight(text[:start], " \t"), "|")) {
			shorten(stretch, start)
			stretch, last = start, word
		}
	}
	shorten(stretch, len(text))
	return shortened{out.String() + text[copied:], cuts}
}

// isTelling reports whether a word may fetch, decode or run code, or starts the address that is fetched.
func isTelling(before, word string) bool {
	if strings.HasPrefix(word, "//") {
		return strings.HasSuffix(before, ":")
	}
	kind := kindOf(word)
	return (kind != other && kind != producer && kind != wrapper || strings.HasPrefix(word, "./")) &&
		(before == "" || !strings.ContainsAny(before[len(before)-1:], "=+?%"))
}

// lineLength counts the lines that a backslash continues as one line.
func lineLength(text string) (length int) {
	for line := range strings.Lines(text) {
		length += len(line)
		if rest, ends := strings.CutSuffix(line, "\n"); ends && !strings.HasSuffix(strings.TrimSuffix(rest, "\r"), `\`) {
			return length - 1
		}
	}
	return length
}

// middleOf returns the part of a stretch to cut out: whole stages of a pipeline if it can, or else whole words.
func middleOf(stretch string) (from, to int) {
	from, to = keptEnd, len(stretch)-keptEnd
	for _, separator := range []byte("| ") {
		first, last := strings.IndexByte(stretch[from:from+cutSlack], separator), strings.LastIndexByte(stretch[to-cutSlack:to], separator)
		if first >= 0 && last >= 0 {
			return from + first, to - cutSlack + last
		}
	}
	for range utf8.UTFMax - 1 {
		if !utf8.RuneStart(stretch[from]) {
			from--
		}
		if !utf8.RuneStart(stretch[to]) {
			to++
		}
	}
	return from, to
}

// openMarks returns the quotation marks and brackets of a text that pair with none in it.
func openMarks(text string) string {
	var open []byte
	for _, b := range []byte(text) {
		switch last := len(open) - 1; {
		case !slices.Contains([]byte("\"'`()"), b):
		case last >= 0 && (b == ')' && open[last] == '(' || b == open[last] && b != '(' && b != ')'):
			open = open[:last]
		case len(open) < maxOpenMarks:
			open = append(open, b)
		}
	}
	return string(open)
}
