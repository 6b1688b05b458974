package secret

import (
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// These match a key's name as spacedName writes it.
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
	isPublicWebToken := strings.HasPrefix(value, "eyJ") && strings.Count(value, ".") == 2 && webToken(value) == ""
	return harmlessName().MatchString(name) || reference().MatchString(value) || isPublicWebToken ||
		slices.ContainsFunc(publicPrefixes, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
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
