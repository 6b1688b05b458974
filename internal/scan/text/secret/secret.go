// Package secret recognises credentials by their form, and masks them.
package secret

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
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

var (
	// keyBody allows for the quotes, escapes and headers between the lines of a key in source code.
	keyBody = plaintext.Pattern(`^(?: BLOCK)?-----(?:\\[rn]|[\s"'+,*/` + "`" + `]|[A-Z][\w-]+: [^\n\\]*)*` +
		`([A-Za-z0-9+/]{40,}(?:(?:\\[rn]|[\s"'+,*` + "`" + `])*[A-Za-z0-9+/=]+)*)`)
	userInfo = plaintext.Pattern(`^([^\s:/@"'<>?#\[` + "`" + `]*):([^\s/@"'\\` + "`" + `]+)@[\w\[$\x{FFFD}]`)
	// noUserInfo is what else may stand between a colon and an at sign: a port and what follows it, or the tag of an image with a digest.
	noUserInfo = plaintext.Pattern(`^[^:]+:(?:\d{2,5}[?#;,|)\]]|[\w.-]+@sha\d+(?::|%3[aA]))`)
)

// maxKey is more than a key of 16,384 bits takes.
const maxKey = 16 << 10

func privateKeys(text string) (found []Secret) {
	for at := range occurrences(text, "PRIVATE KEY") {
		if !strings.Contains(text[max(0, at-40):at], "-----BEGIN ") {
			continue
		}
		window, _, _ := strings.Cut(text[at:min(len(text), at+maxKey)], "-----BEGIN ")
		if m := keyBody().FindStringSubmatchIndex(window); m != nil && m[3]-m[2] >= 60 && isRandom(window[m[2]:m[3]]) {
			found = append(found, Secret{"a private key", at + m[2], at + m[3]})
		}
	}
	return found
}

func passwords(text string) (found []Secret) {
	for at := range occurrences(text, "://") {
		authority := text[at:min(len(text), at+300)]
		if end := strings.IndexAny(authority, "@/ "); end < 0 || authority[end] != '@' || noUserInfo().MatchString(authority) {
			continue
		}
		if m := userInfo().FindStringSubmatchIndex(authority); m != nil && !isPlaceholderPassword(authority[m[4]:m[5]], authority[m[2]:m[3]]) {
			found = append(found, Secret{"a password in a URL", at + m[4], at + m[5]})
		}
	}
	return found
}

// labels are what tells a secret that has no prefix of its own. The secret is the pattern's group. The pattern is tried where its hint is.
var labels = []struct {
	what, hint string
	pattern    func() *regexp.Regexp
}{
	{"a Slack webhook", "/services/T", plaintext.Pattern(`slack\.com/services/T\w+/B\w+/(\w{20,})`)},
	{"a Discord webhook", "/api/webhooks/", plaintext.Pattern(`/api/webhooks/\d{17,20}/([\w-]{60,})`)},
	{"an Azure key", "Key=", plaintext.Pattern(`(?:Account|SharedAccess)Key=([\w+/]{40,}=*)`)},
	{"an AWS secret key", "_access_key", awsSecret},
	{"an AWS secret key", "_ACCESS_KEY", awsSecret},
	{"an AWS secret key", "AccessKey", awsSecret},
	{inConnection, "word=", connectionPassword},
	{inConnection, "Pwd=", connectionPassword},
	{inConnection, "PWD=", connectionPassword},
}

const inConnection = "a password in a connection string"

var (
	awsSecret          = plaintext.Pattern(`(?i)secret_?access_?key["']?\s*[:=]\s*["']?([a-z0-9+/]{40})(?:[^\w+/]|$)`)
	connectionPassword = plaintext.Pattern(`(?i)(?:\w=[^;="'\n]{1,32}; ?|[\w/][&?]|\buser=\w+ )(?:password|pwd)=([^\s;&"'\\` + "`" + `]+)`)
)

// labelled may return a secret twice, if two hints are near it.
func labelled(text string) (found []Secret) {
	for _, label := range labels {
		cleared := 0 // a search that finds nothing has also tried the hints just after its own
		for at := range occurrences(text, label.hint) {
			if at < cleared {
				continue
			}
			from := max(0, at-48)
			m := label.pattern().FindStringSubmatchIndex(text[from:min(len(text), at+200)])
			if m == nil {
				cleared = at + 100
				continue
			}
			if value := text[from+m[2] : from+m[3]]; label.what == inConnection && !isPlaceholderPassword(value, "") || isRandom(value) {
				found = append(found, Secret{label.what, from + m[2], from + m[3]})
			}
		}
	}
	return found
}
