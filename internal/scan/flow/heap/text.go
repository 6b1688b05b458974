package heap

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
)

// Hole stands in a text for a part that is known only at run time. It is not valid UTF-8, so no source can spell it.
const Hole = "\xff"

// Text is a string, which may hold Holes.
type Text struct {
	// Value is the string, or only its two ends if it has parts.
	Value string
	// Site is where it is written or built.
	Site Site
	// Built is set if the code computes it.
	Built bool
	// Host is the cell that gave the part after a URL's "//", or 0.
	Host Cell
	// maker is the result of the operation that built it.
	maker Cell
	// parts make up a text that is too long to copy.
	parts []Value
}

const (
	textSize, widenedSize = 96, 8
	// A text longer than maxCopiedText keeps its parts and a copy of each end. The
	// rules have seen the middle already, so a constant that doubles itself costs little.
	maxCopiedText = 2048
	keptEnd       = 256
	// maxWholeText bounds a text that is put together from its parts.
	maxWholeText = 1 << 20
)

// NewText returns the value of a string that is written at site.
func (h *Heap) NewText(text string, site Site) Value {
	return h.addText(kindText, &Text{Value: text, Site: site})
}

func (h *Heap) addText(kind solve.Kind, text *Text) Value {
	h.texts = append(h.texts, text)
	h.Reserve(textSize)
	if text.Built {
		h.Reserve(len(text.Value) + 4*len(text.parts))
	}
	return solve.NewValue(kind, len(h.texts)-1)
}

// Text returns the text that v is. v must be one of Texts.
func (h *Solution) Text(v Value) *Text { return h.texts[v.Index()] }

// AllTexts returns every text.
func (h *Solution) AllTexts() []*Text { return h.texts }

// Parts returns the texts that t is made of, if it is too long to copy.
func (t *Text) Parts() []Value { return t.parts }

func (t *Text) isBlank() bool { return strings.Count(t.Value, Hole) == len(t.Value) }

// WholeText returns a text with its parts spelled out.
func (h *Solution) WholeText(v Value) string {
	text := h.Text(v)
	if text.parts == nil {
		return text.Value
	}
	var out strings.Builder
	pending := []Value{v}
	for visits := 0; len(pending) > 0; visits++ {
		if out.Len()+visits > maxWholeText {
			return text.Value
		}
		part := h.Text(pending[len(pending)-1])
		pending = pending[:len(pending)-1]
		if part.parts == nil {
			out.WriteString(part.Value)
		}
		for _, inner := range slices.Backward(part.parts) {
			pending = append(pending, inner)
		}
	}
	return out.String()
}

// ConstantText returns v's text, if it is one and all of it is known.
func (h *Solution) ConstantText(v Value) (string, bool) {
	if v.Kind() != kindText {
		return "", false
	}
	text := h.WholeText(v)
	return text, !strings.Contains(text, Hole)
}

// IsASCII reports whether text's bytes are its UTF-16 units.
func IsASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

func ends(text string) string {
	if len(text) <= 2*keptEnd {
		return text
	}
	return text[:keptEnd] + Hole + text[len(text)-keptEnd:]
}

// widenText keeps of a text only what says where it leads, if it is a URL.
func (h *Heap) widenText(v Value) Value {
	text, wide := h.Text(v), ""
	switch origin := Origin(text.Value); {
	case strings.HasPrefix(text.Value, "data:") || strings.HasPrefix(text.Value, "blob:"):
		wide = text.Value[:len("data:")] + Hole
	case origin != "" && text.Host == 0:
		wide = origin + "/" + Hole
	case strings.HasPrefix(text.Value, "/") && !strings.HasPrefix(text.Value, "//"):
		wide = "/" + Hole
	default:
		return AnyText
	}
	if h.wideTexts[wide] == 0 {
		h.wideTexts[wide] = h.addText(kindWideText, &Text{Value: wide})
	}
	return h.wideTexts[wide]
}

// Origin returns the scheme and host of a web URL, or "" if they are not known.
// The host may start with Holes, as long as the domain that it is in is known.
func Origin(text string) string {
	url := plugin.SplitURL(text[:min(len(text), maxCopiedText)])
	host := url.Host
	// In `https://api.example${path}` the hole is taken for a path.
	if whole, open := strings.CutSuffix(host, Hole); open {
		host = whole
		if !strings.Contains(host, ".") || strings.ContainsAny(host[len(host)-1:], ".-:") {
			return ""
		}
	}
	if hole := strings.LastIndex(host, Hole); hole >= 0 {
		_, domain, _ := strings.Cut(host[hole:], ".")
		if !strings.Contains(domain, ".") {
			return ""
		}
		host = Hole + "." + domain
	}
	if host == "" || strings.HasSuffix(host, ":") { // one URL after another
		return ""
	}
	return url.Scheme + "://" + host
}

// WidenedText is a text that a full cell turned away.
type WidenedText struct {
	Cell Cell
	Text Value
}
