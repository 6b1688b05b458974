package secret

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/text/sensitive"
)

var (
	nameWord       = plaintext.Pattern(`[A-Z]+[a-z]*|[a-z]+`)
	credentialWord = plaintext.Pattern(`(token|secret|password|passwd|passphrase|credential|cookie|authorization)s?\b|` +
		`\b(pass|pwd|pw|creds?|auth|bearer|pat|pin|salt|jwt|dsn|signature|sess(ion)? ?id)\b|\b(\w*(api|app|access|secret|private|auth))?keys?\b|` +
		`\b(access|auth|api|invite|pass) ?code$|\bsession$`)
	// aboutCredential matches the name of a setting that only describes a credential, or of a key that identifies something.
	aboutCredential = plaintext.Pattern(`^(max|min|num|use|has|include|require)\b|` +
		` (url|uri|endpoint|host|domain|server|name|user|username|email|type|mode|method|scheme|header|field|param|path|file|dir|prefix|format|` +
		`length|size|ttl|expiry|timeout|limit|budget|count|scopes?|provider|algorithm|version|region|enabled)$|` +
		`\b(project|issue|space|board|team|repo|sort|cache|primary|partition|foreign|row|object|public|publishable|idempotency) keys?$`)
)

// spacedName writes a name as words in lower case, as "api key" for apiKey and API_KEY.
func spacedName(name string) string {
	return strings.ToLower(strings.Join(nameWord().FindAllString(name, -1), " "))
}

// NamesCredential reports whether a setting or a variable is named as one that holds a credential.
func NamesCredential(name string) bool {
	words := spacedName(name)
	return credentialWord().MatchString(words) && !aboutCredential().MatchString(words)
}

// ProviderPrefix returns the longest prefix by which a known provider marks a token, or "".
func ProviderPrefix(token string) (longest string) {
	for _, provider := range sensitive.Providers {
		for prefix := range strings.FieldsSeq(provider.Tokens) {
			if strings.HasPrefix(token, prefix) && len(prefix) > len(longest) {
				longest = prefix
			}
		}
	}
	return longest
}
