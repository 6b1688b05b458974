// Package shell finds, in any text, the commands that run code which nobody has read.
package shell

import (
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// Command is the bytes of a text that hold one.
type Command struct{ Start, End int }

// maxCommand bounds what is parsed at once. A line that is longer even without its padding is parsed in parts.
const maxCommand = 2000

// Find returns up to limit commands, in order. A byte that is not UTF-8 stands for a part known only at run time.
func Find(text string, limit int) []Command {
	if !mayHoldOne(text) {
		return nil
	}
	short := withoutPadding(text)
	found := findUnpadded(short.text, limit)
	for i, c := range found {
		found[i] = Command{short.origin(c.Start), short.origin(c.End-1) + 1}
	}
	return found
}

func findUnpadded(text string, limit int) []Command {
	f := finder{text: text, fetched: map[string]int{}}
	f.search(0, len(text), limit)
	f.found = append(f.found, inPowerShell(text, limit)...)
	slices.SortStableFunc(f.found, func(a, b Command) int { return a.Start - b.Start })
	var kept []Command
	for _, c := range f.found {
		if len(kept) < limit && (len(kept) == 0 || c.Start >= kept[len(kept)-1].End) && !isWarnedOf(text[max(0, c.Start-120):c.Start]) {
			kept = append(kept, c)
		}
	}
	return kept
}

// mayHoldOne spares nearly every string the search.
func mayHoldOne(text string) bool {
	if !strings.ContainsAny(text, " |(") {
		return false
	}
	hasPipe, hasSource := strings.Contains(text, "|"), hasSource(text)
	for start, end := range words(text) {
		if kind := kindOf(text[start:end]); kind == downloader || kind == decoder || kind == powerShell || kind == shell && hasPipe || kind == interpreter && hasSource {
			return true
		}
	}
	return false
}

type finder struct {
	text  string
	found []Command
	// fetched has the files and variables that hold a download, each with where that began.
	fetched map[string]int
	// base is where in the text the tree that is being judged begins.
	base int
}

// search parses from each word that may start a command, since the prose around one is no shell.
func (f *finder) search(from, to, limit int) {
	parsed := from
	for start, end := range words(f.text[from:to]) {
		start, end = from+start, from+end
		if start < parsed || len(f.found) >= limit {
			continue
		}
		kind := kindOf(f.text[start:end])
		if kind == other && (!f.isFetched(f.text[start:end]) || !runsPath().MatchString(f.text[max(0, start-12):start+2])) {
			continue
		}
		start = f.commandStart(max(parsed, start-maxCommand/4), start, kind)
		tree, length := parse(f.text[start:f.commandEnd(start, to)])
		f.base, parsed = start, max(end, start+length)
		for _, inner := range f.judge(tree) {
			f.search(inner.Start, inner.End, limit)
		}
	}
}

// commandStart goes back from a word to what belongs with it: an assignment, a "$(" or, for a shell, what is piped into it.
func (f *finder) commandStart(floor, word int, kind kind) int {
	before := f.text[floor:word]
	if at := leadsIn().FindStringIndex(before); at != nil {
		return floor + at[0] + strings.IndexFunc(before[at[0]:]+"x", func(r rune) bool { return r != ' ' && r != '\n' && r != ';' })
	}
	if pipe := strings.LastIndexByte(before, '|'); pipe >= 0 && (kind == shell || kind == powerShell || kind == wrapper) && strings.Trim(before[pipe:], "|& \t") == "" {
		return floor + max(strings.LastIndexAny(before[:pipe], "\n`\"'(<["), strings.LastIndex(before[:pipe], ": ")) + 1
	}
	return word
}

// commandEnd returns where a line ends, or goes on as a sentence, as in "curl -O URL, then run it".
func (f *finder) commandEnd(start, limit int) int {
	limit = min(limit, start+maxCommand)
	var quote byte
	for at := start; at < limit; at++ {
		switch b, rest := f.text[at], f.text[at+1:limit]; {
		case b == '\n':
			if line := strings.TrimRight(f.text[start:at], " \t\r"); !strings.HasSuffix(line, "&&") && strings.TrimRight(line, `\|(`) == line {
				return at
			}
		case b == quote:
			quote = 0
		case quote != 0:
		case b == '"' || b == '\'':
			quote = b
		case b == ' ' && at > start+1 && plaintext.IsLetter(f.text[at-2]) && strings.IndexByte(".,:", f.text[at-1]) >= 0 && !strings.HasPrefix(rest, "|"),
			b == ' ' && (strings.HasPrefix(rest, "and ") || strings.HasPrefix(rest, "then ")):
			return at
		}
	}
	return limit
}
