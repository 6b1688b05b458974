package secret

import (
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

var nameWord = plaintext.Pattern(`[A-Z]+[a-z]*|[a-z]+`)

// These judge a setting by its name alone, as spacedName writes it. They are wide, since a miss would show a credential.
var (
	credentialWord = plaintext.Pattern(`(token|secret|password|passwd|passphrase|credential|cookie|authorization)s?\b|` +
		`\b(pass|pwd|pw|creds?|auth|bearer|pat|pin|salt|jwt|dsn|signature|sess(ion)? ?id)\b|` +
		`\b(\w*(api|app|access|secret|private|auth))?keys?\b|\b(access|auth|api|invite|pass) ?code$|\bsession$`)
	// aboutCredential matches the name of a setting that only describes a credential, or of a key that identifies something.
	aboutCredential = plaintext.Pattern(`^(max|min|num|use|has|include|require)\b|` +
		` (url|uri|endpoint|host|domain|server|name|user|username|email|type|mode|method|scheme|header|field|param|path|file|dir|prefix|` +
		`format|length|size|ttl|expiry|timeout|limit|budget|count|scopes?|provider|algorithm|version|region|enabled)$|` +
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

// These judge the key of a JSON value, as spacedName writes it. They are narrower, since a match may become a finding.
var (
	// A person may choose any text as a password, but a machine draws a token. Any other `key` is mostly an identifier.
	passwordName = plaintext.Pattern(`(password|passwd|passphrase|\bpass|\bpwd|secret)$`)
	tokenName    = plaintext.Pattern(`((\b|access|api|auth|bot|refresh)token|password|secret|credential|\bcred|\bauth|authorization|` +
		`bearer|cookie|(api|app|access|account|auth|client|consumer|encryption|master|private|secret|signing|subscription) ?key)s?$`)
	keyName = plaintext.Pattern(`\bkeys?$`)
	// harmlessName is that of something which is public, or is only about a credential.
	harmlessName = plaintext.Pattern(`\b(public|publishable|pub|anon|next|page|pagination|continuation|idempotency|cache|request|` +
		`invalid|expired|missing|wrong|bad|incorrect|forgot|example|sample|integrity|sha|hash|checksum)\b|\b(client token|site key|id)$`)
	accountName = plaintext.Pattern(`\b(user|username|user name|login|account|email|host|hostname|server|database|url)$`)
)

// These match a value.
var (
	// reference is an address, a path, a version, a date, or the name of a secret that is kept elsewhere.
	reference = plaintext.Pattern(`://|^((secret|env|file|npm|jsr|workspace|arn|github):|[.~#]+/|(/[a-z_.-]+)+(/|$)|` +
		`[~^<>=v]*\d+\.[\dx*]+(\.|$)|\d{4}-\d\d-\d\d)|^[\w/.@-]+\.([cm]?[jt]s|json|pem|key|txt|svg|png|html|md)$|` +
		`^[A-Z]{2,}\d*(_[A-Z]+\d*)+$`)
	// words has no digit or sign inside a word, unless it is in a script that passwords are not typed in.
	words     = plaintext.Pattern(`^[\pL\pM'’_./-]+[:?…*]?$|\s|[^\p{Latin}\x00-\x7f]`)
	lowerCase = plaintext.Pattern(`^[a-z]+([ _-][a-z]+)*$`)
	// identifier is words in camel case, or joined by dots as in the token of a syntax theme.
	identifier = plaintext.Pattern(`^[A-Za-z]*([A-Z]+[a-z]{3,}\d?){2}([A-Z][a-z]+)?$|` +
		`^[A-Za-z]+(\[-?\d+\])?\.[A-Z]?[a-z]{2,}([A-Z][a-z]+)*\d*([.#[-]|$)`)
	tokenText  = plaintext.Pattern(`^[\w+/=.~:-]+$`)
	uuid       = plaintext.Pattern(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
	authScheme = plaintext.Pattern(`^(?i:bearer|basic|token|bot) `)
)

var schemaWords = strings.Fields("string text number boolean required optional hidden masked unset undefined true false todo not-needed")

// surroundings help to tell a password of words from a label.
type surroundings struct {
	// hasAccount tells that a user or a host stands beside the value.
	hasAccount, isTranslation bool
}

// isCredential reports whether a value is what the name of its key says, and no label or placeholder for it.
func isCredential(key, value string, around surroundings) bool {
	name, value := spacedName(key), authScheme().ReplaceAllString(value, "")
	isPassword := passwordName().MatchString(name)
	switch {
	case !isPassword && !tokenName().MatchString(name):
		return keyName().MatchString(name) && isBareKey(name, value)
	case isHarmless(name, value) || !isPassword && identifier().MatchString(value):
		return false
	case isDrawn(value) || isPassword && isPIN(value):
		return true
	case value == "" || isPlaceholderPassword(value, ""):
		return false
	case !words().MatchString(value):
		return isPassword || len(value) >= MinPart && strings.ContainsAny(value[1:], "0123456789")
	}
	return isPassword && isPasswordOfWords(name, value, around)
}

// isAmongCredentials is for a value one level down, as in {"apiKeys": {"production": …}}.
func isAmongCredentials(parentKey, key, value string) bool {
	parent := spacedName(parentKey)
	return tokenName().MatchString(parent) && isBareKey(parent+" "+spacedName(key), value)
}

// isBareKey is for a name that says little, so that the value must tell.
func isBareKey(name, value string) bool {
	return isDrawn(value) && !uuid().MatchString(value) && !identifier().MatchString(value) && !isHarmless(name, value)
}

// isPasswordOfWords takes words for a label or a message, unless they lack a capital or stand beside an account.
func isPasswordOfWords(name, value string, around surroundings) bool {
	lower, isLower, isOneWord := strings.ToLower(value), lowerCase().MatchString(value), !strings.Contains(value, " ")
	repeatsName := slices.ContainsFunc(strings.Fields(name), func(word string) bool {
		return len(word) > 3 && strings.Contains(lower, word)
	})
	if around.isTranslation || repeatsName && !around.hasAccount || spacedName(value) == name || slices.Contains(schemaWords, lower) {
		return false
	}
	return isLower && isOneWord || around.hasAccount && (isLower || isOneWord)
}

func isHarmless(name, value string) bool {
	isPublicWebToken := isWebToken(value) && webToken(value) == ""
	return harmlessName().MatchString(name) || reference().MatchString(value) || isPublicWebToken || hasPublicPrefix(value)
}

func isDrawn(value string) bool {
	return len(value) >= minToken && tokenText().MatchString(value) && isRandom(value)
}

func isPIN(value string) bool {
	const counting = "01234567890"
	isNumber := len(value) >= 6 && strings.Trim(value, "0123456789") == ""
	return isNumber && !strings.Contains(counting, value) && strings.Trim(value, value[:1]) != ""
}

// namesAccount reports whether a value is a user or a host, and not the label of one.
func namesAccount(key, value string) bool {
	name := spacedName(key)
	isName := !words().MatchString(value) || value == strings.ToLower(value) && tokenText().MatchString(value)
	return accountName().MatchString(name) && value != "" && isName && spacedName(value) != name && !slices.Contains(schemaWords, value)
}
