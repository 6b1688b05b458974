// Package secret recognises credentials by their form, and masks them.
package secret

import (
	"iter"
	"slices"
	"strings"
)

// Secret is a credential in a text.
type Secret struct {
	// What is a phrase such as "a GitHub token".
	What string
	// Start and End are the bytes that must not be shown.
	Start, End int
}

// minSecret is the length of the shortest URL with a password.
const minSecret = len("a://:abcd@h")

// Find returns the secrets of a text, in order. Placeholders and keys that are meant to be public are none.
func Find(text string) (found []Secret) {
	if len(text) < minSecret {
		return nil
	}
	all := slices.Concat(privateKeys(text), tokens(text), labelled(text), passwords(text))
	slices.SortStableFunc(all, func(a, b Secret) int { return a.Start - b.Start })
	for _, s := range all {
		if len(found) == 0 || s.Start >= found[len(found)-1].End {
			found = append(found, s)
		}
	}
	return found
}

// occurrences yields the end of each place where marker stands.
func occurrences(text, marker string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for end := 0; ; {
			at := strings.Index(text[end:], marker)
			end += at + len(marker)
			if at < 0 || !yield(end) {
				return
			}
		}
	}
}

const masked = "[secret]"

// Mask replaces the secrets of a text.
func Mask(text string) string {
	var out strings.Builder
	shown := 0
	for _, s := range Find(text) {
		out.WriteString(text[shown:s.Start] + masked)
		shown = s.End
	}
	return out.String() + text[shown:]
}

// MinPart is the shortest part of a secret that is worth hiding.
const MinPart = 8

// Known is the parts of some secrets, by which they are found in a text that quotes only a piece of one.
type Known map[string]bool

// Add makes a secret known.
func (k Known) Add(value string) {
	for at := 0; at+MinPart <= len(value); at++ {
		k[value[at:at+MinPart]] = true
	}
}

// Mask replaces the secrets of a text, and any part of a known secret.
func (k Known) Mask(text string) string {
	text = Mask(text)
	var out strings.Builder
	hidden := -1 // where the part that is being left out ends
	for at := range len(text) {
		if at+MinPart <= len(text) && k[text[at:at+MinPart]] {
			if at > hidden {
				out.WriteString(masked)
			}
			hidden = at + MinPart
		} else if at >= hidden {
			out.WriteByte(text[at])
		}
	}
	return out.String()
}
