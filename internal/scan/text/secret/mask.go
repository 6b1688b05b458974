package secret

import "strings"

const masked = "[secret]"

// Mask replaces the secrets of a text.
func Mask(text string) string {
	var out strings.Builder
	shown := 0
	for _, s := range Find(text) {
		out.WriteString(text[shown:s.Start] + masked)
		shown = s.End
	}
	if shown == 0 {
		return text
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

// Mask replaces the secrets of a text, and any part of a known one.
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
