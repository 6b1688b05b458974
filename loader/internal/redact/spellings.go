package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"strconv"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// minEncodedBytes is the size from which the base64 or hex of a text does not turn up in other such data by chance.
const minEncodedBytes = 8

// longRun is a part that every way of escaping leaves as it is, and that is too long for a word.
var longRun = plaintext.Pattern(`[A-Za-z0-9]{16,}`)

// spellings returns the usual ways to write a text. None has a line break: output is logged line by line, so each line counts alone.
func spellings(text string) (all []string) {
	inJSON, _ := json.Marshal(text) // a string always encodes
	all = append(strings.Split(text, "\n"), longRun().FindAllString(text, -1)...)
	for i, line := range all {
		all[i] = strings.TrimSpace(line)
	}
	for _, quoted := range []string{strconv.Quote(text), strconv.QuoteToASCII(text), string(inJSON)} {
		inner := quoted[1 : len(quoted)-1]
		all = append(all, inner, strings.ReplaceAll(inner, "/", `\/`))
	}
	all = append(all, url.QueryEscape(text), url.QueryEscape(url.QueryEscape(text)), url.PathEscape(text), encodeURIComponent(text))
	if !strings.Contains(text, "\n") {
		inUTF16 := strings.Join(strings.Split(text, ""), "\x00")
		all = append(all, html.EscapeString(text), inUTF16)
	}
	if len(text) >= minEncodedBytes {
		all = append(append(all, hex.EncodeToString([]byte(text))), inBase64(text)...)
	}
	return all
}

func encodeURIComponent(text string) string {
	return strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(url.QueryEscape(text))
}

// inBase64 returns the characters that depend on the text alone, for each place that it may have in a group of three bytes.
func inBase64(text string) (all []string) {
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		all = append(all, encoding.EncodeToString([]byte(text)))
		for before := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, before), text...))
			all = append(all, encoded[(before*8+5)/6:(before+len(text))*8/6])
		}
	}
	return all
}
