package secret

import (
	"regexp"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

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
