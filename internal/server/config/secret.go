package config

import (
	"encoding/json"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/datadir/yamlfile"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/text/secret"
)

// Secrecy says from whom a text is kept. Each level adds to the one before.
type Secrecy uint8

// The levels of Secrecy.
const (
	// Ordinary text is kept out of logs and errors.
	Ordinary Secrecy = iota
	// FromVariable text is also kept from code that an agent wrote.
	FromVariable
	// Credential text is also kept out of results.
	Credential
)

// Secret says how a text is hidden.
type Secret struct {
	// Key is shown in its place.
	Key     string
	Secrecy Secrecy
}

var (
	plainValue = plaintext.Pattern(`^([A-Za-z]{0,8}|\d{0,5})$`)
	// plainPath has only words, as /rest/api/v2 has. A webhook's has its secret.
	plainPath = plaintext.Pattern(`^(/([a-zA-Z][a-z_.-]{0,15})?\d{0,2}(\.\d)?)*$`)
	scheme    = plaintext.Pattern(`^(?i:bearer|basic|token|bot) +`)
)

// hide adds a value to the secrets, whole and by its parts. Only a short word or number
// that the file spells out under an ordinary name, as in `branch: main`, is left to be read.
func (r *reader) hide(f yamlfile.Field, e expansion) {
	found, names := secret.Find(e.text), slices.Collect(maps.Keys(e.variables))
	whole := Ordinary
	switch {
	case e.lookedUp || r.setting.Secret || len(found) > 0 || isCredentialKey(f.Key) || slices.ContainsFunc(names, secret.NamesCredential):
		whole = Credential
	case len(e.variables) > 0 && !r.isAddress(e.text):
		whole = FromVariable
	}
	for _, part := range found {
		r.add(e.text[part.Start:part.End], f, Credential)
	}
	for name, value := range e.variables {
		// Of "${USER}:${PASSWORD}", or a URL with a password, only a part is the credential.
		if secret.NamesCredential(name) || len(names) == 1 && len(found) == 0 {
			r.add(value, f, whole)
		} else {
			r.add(value, f, min(whole, FromVariable))
		}
	}
	if whole != Ordinary || !plainValue().MatchString(e.text) {
		r.add(e.text, f, whole)
		r.add(scheme().ReplaceAllString(e.text, ""), f, whole)
	}
	if number, ok := asNumber(f.Node); ok && whole != Ordinary {
		r.add(number.String(), f, whole)
	}
}

func (r *reader) add(text string, f yamlfile.Field, secrecy Secrecy) {
	if earlier, seen := r.secrets[text]; text != "" && (!seen || earlier.Secrecy < secrecy) {
		r.secrets[text] = Secret{f.Key, secrecy}
	}
}

// isCredentialKey judges a key such as plugins.NAME.tokens.work by its last name, or by its whole path within the entry.
func isCredentialKey(key string) bool {
	names := strings.Split(key, ".")[2:]
	return secret.NamesCredential(names[len(names)-1]) || secret.NamesCredential(strings.Join(names, " "))
}

// isAddress reports whether a text only says where one of the entry's hosts is, or is a label of its name.
func (r *reader) isAddress(text string) bool {
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.User != nil || address.RawQuery != "" || address.Fragment != "" || !plainPath().MatchString(address.Path) {
		return false
	}
	host := strings.ToLower(address.Hostname())
	return slices.ContainsFunc(r.granted, func(g grantedEndpoint) bool {
		return g.Host == host || slices.Contains(strings.Split(g.Host, "."), host) || slices.Contains(g.Settings(), r.setting.Name)
	})
}

// ReplaceSecrets returns the settings with each text or number that is in replacements replaced.
func (s Settings) ReplaceSecrets(replacements map[string]string) map[string]any {
	return replaceIn(s.Values, replacements).(map[string]any)
}

// hasSecret reports whether a value has a part that code which an agent wrote must not see.
func (s Settings) hasSecret(value any) bool {
	blanks := map[string]string{}
	for text, hidden := range s.Secrets {
		if hidden.Secrecy != Ordinary {
			blanks[text] = ""
		}
	}
	return !reflect.DeepEqual(replaceIn(value, blanks), value)
}

func replaceIn(value any, replacements map[string]string) any {
	var text string
	switch value := value.(type) {
	case map[string]any:
		object := make(map[string]any, len(value))
		for name, member := range value {
			object[name] = replaceIn(member, replacements)
		}
		return object
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = replaceIn(item, replacements)
		}
		return list
	case json.Number:
		text = value.String()
	case string:
		text = value
	}
	if replacement, isSecret := replacements[text]; isSecret {
		return replacement
	}
	return value
}
