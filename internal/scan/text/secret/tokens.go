package secret

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/text/sensitive"
)

// tokenForm is how one provider's tokens begin.
type tokenForm struct {
	*sensitive.Provider
	prefix string
}

var tokenForms = sync.OnceValue(func() (forms []tokenForm) {
	for i := range sensitive.Providers {
		for prefix := range strings.FieldsSeq(sensitive.Providers[i].Tokens) {
			forms = append(forms, tokenForm{&sensitive.Providers[i], prefix})
		}
	}
	return forms
})

// minToken is the length of the shortest, an AWS access key. What is longer than maxToken is a payload, whatever it begins with.
const minToken, maxToken = 20, 1000

var (
	telegramToken = plaintext.Pattern(`^AA[\w-]{32,33}$`)
	suffixedToken = plaintext.Pattern(`^(?:[0-9a-f]{32}-us\d\d?|pat\w{14}\.[0-9a-f]{64}|` +
		`\w{14}\.atlasv1\.[\w-]{60,}|[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38})$`)
)

func tokens(text string) (found []Secret) {
	// Any token covers one of the bytes that are looked at.
	for at := minToken - 1; at < len(text); at += minToken {
		start, end := wordAround(text, at, len(text))
		if end-start >= minToken {
			if start > 0 && text[start-1] == '\\' { // the n of an escaped line break
				start++
			}
			word := strings.TrimRight(text[start:end], ".")
			if what := tokenKind(word, text[max(0, start-9):start]); what != "" {
				found = append(found, Secret{what, start, start + len(word)})
			}
		}
		at = end
	}
	return found
}

// wordAround returns the run of a token's characters at an offset, as far as reach to either side.
func wordAround(text string, at, reach int) (start, end int) {
	start, end = at, at
	for end < min(len(text), at+reach) && isTokenByte(text[end]) {
		end++
	}
	for end > at && start > max(0, at-reach) && isTokenByte(text[start-1]) {
		start--
	}
	return start, end
}

func isTokenByte(b byte) bool { return plaintext.IsWord(b) || b == '.' }

func tokenKind(word, before string) string {
	if !strings.ContainsAny(word, "0123456789_-") && !strings.HasPrefix(word, "A") && !strings.HasPrefix(word, "hv") {
		return "" // most long words are identifiers
	}
	if form, body := formOf(word); form != nil {
		if form.fits(body) && isRandom(body) {
			return form.Key
		}
		return ""
	}
	switch {
	case strings.HasPrefix(word, "eyJ"):
		return webToken(word)
	case len(word) < 34 || !isRandom(word):
	case strings.HasPrefix(word, "AA") && len(before) == 9 && strings.Trim(before, "0123456789") == ":" && telegramToken().MatchString(word):
		return "a Telegram bot's token"
	case strings.ContainsAny(word, ".-") && suffixedToken().MatchString(word):
		return "an API token"
	}
	return ""
}

func formOf(word string) (form *tokenForm, body string) {
	forms := tokenForms()
	for i := range forms {
		if body, ok := strings.CutPrefix(word, forms[i].prefix); ok {
			return &forms[i], body
		}
	}
	return nil, ""
}

// ProviderPrefix returns the longest prefix by which a known provider marks a token, or "".
func ProviderPrefix(token string) string {
	if form, _ := formOf(token); form != nil {
		return form.prefix
	}
	return ""
}

const base32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"

// fits holds a token to its length, and a token whose prefix could begin any word to its exact form.
func (f *tokenForm) fits(body string) bool {
	if len(body) < f.TokenLength {
		return false
	}
	switch f.prefix {
	case "AKIA", "ASIA":
		return len(body) == f.TokenLength && strings.Trim(body, base32) == "" && !isPronounceable(body)
	case "SK", "key-", "dapi":
		return len(body) <= f.TokenLength+2 && strings.Trim(body, "0123456789abcdef-") == ""
	case "re_":
		return body[8] == '_'
	}
	return true
}

// webToken passes over a JSON Web Token that is unsigned, is Supabase's key for browsers, or is the usual sample.
func webToken(word string) string {
	parts := strings.Split(word, ".")
	if len(parts) != 3 || len(parts[2]) < 40 || !isRandom(parts[2]) {
		return ""
	}
	var claims struct{ Role, Sub any }
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	if json.Unmarshal(payload, &claims) != nil || claims.Role == "anon" || claims.Sub == "1234567890" {
		return ""
	}
	return "a signed web token"
}

func isWebToken(word string) bool {
	return strings.HasPrefix(word, "eyJ") && strings.Count(word, ".") == 2
}

func hasPublicPrefix(word string) bool {
	return plaintext.HasPrefix(word, "pk_", "pk-", "pk.", "pub_", "pub-", "phc_", "sb_publishable_", "public_", "public-")
}

// IsKey reports whether the word around an offset has the form of a key, be it a secret, a placeholder or a public key.
func IsKey(text string, at int) bool {
	start, end := wordAround(text, at, maxToken)
	word := text[start:end]
	form, body := formOf(word)
	isSSHKey := strings.HasPrefix(word, "AAAA") && strings.Contains(text[max(0, start-20):start], "ssh-")
	return len(word) < maxToken && (form != nil && form.fits(body) || hasPublicPrefix(word) || isWebToken(word) || isSSHKey)
}
