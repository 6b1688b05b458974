package redact

import (
	"encoding/hex"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/text/secret"
)

const unnamed = "[secret]"

var (
	userinfo = plaintext.Pattern(`^[^/?#]*//([^/?#]+)@`)
	// A parameter's value is not matched, since it may be a URL with parameters of its own.
	parameterName = plaintext.Pattern(`[?&#;]([^?&#;=]+)=`)
)

// RedactURL is Redact for a URL, of which any part may be percent-encoded. It also replaces what only looks like a secret:
// the userinfo, a known kind of token, and a parameter that is named as a credential. The rest keeps its spelling.
func (r *Redactor) RedactURL(url string) string {
	// All are sought in the whole URL, since replacing one could break up another.
	patterns := r.current()
	search := func(text string) []occurrence { return append(find(patterns, text), credentialsIn(text)...) }
	found := search(url)
	decoded, starts := unescape(url)
	asForm, _ := unescape(strings.ReplaceAll(url, "+", " "))
	for _, o := range append(search(decoded), find(patterns, asForm)...) {
		found = append(found, occurrence{starts[o.start], starts[o.end], o.replacement})
	}
	redacted, _ := replace(found, url, len(url))
	return redacted
}

func credentialsIn(url string) (found []occurrence) {
	if match := userinfo().FindStringSubmatchIndex(url); match != nil {
		found = append(found, occurrence{match[2], match[3], unnamed})
	}
	for _, token := range secret.Find(url) {
		found = append(found, occurrence{token.Start, token.End, unnamed})
	}
	end := 0
	for _, match := range parameterName().FindAllStringSubmatchIndex(url, -1) {
		start := match[1]
		if name, _ := unescape(url[match[2]:match[3]]); start < end || !secret.NamesCredential(name) {
			continue
		}
		value, _, _ := strings.Cut(url[start:], "&")
		if end = start + len(value); value != "" { // an author needs to see that a key is missing
			found = append(found, occurrence{start, end, unnamed})
		}
	}
	return found
}

// unescape decodes a URL. For each byte of the result, and for its end, starts has the place in the URL.
func unescape(url string) (text string, starts []int) {
	var decoded []byte
	for at := 0; at < len(url); at++ {
		starts, decoded = append(starts, at), append(decoded, url[at])
		if url[at] != '%' || at+3 > len(url) {
			continue
		}
		if escaped, err := hex.DecodeString(url[at+1 : at+3]); err == nil {
			decoded[len(decoded)-1] = escaped[0]
			at += 2
		}
	}
	return string(decoded), append(starts, len(url))
}
