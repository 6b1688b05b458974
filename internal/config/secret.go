package config

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"

	"github.com/triggerfish/triggerfish/internal/yamlfile"
)

// longText is the size from which a text does not turn up inside another by chance.
const longText = 12

// Secret says how a text is hidden.
type Secret struct {
	// Key is shown in its place.
	Key string
	// WholeWord leaves it alone inside a longer word.
	WholeWord bool
}

var (
	secretName = plaintext.Pattern(`(?i)key|token|secret|pass|pwd|auth|cred|cookie|session|private|signature|salt|pin\b|code\b`)
	plainValue = plaintext.Pattern(`^([A-Za-z]{0,8}|\d{0,5})$`)
)

// hide adds a value to the secrets, whole and by the variables in it. Only a short word or number
// that the file spells out under an ordinary name, as in `branch: main`, is left to be read.
func (r *reader) hide(f yamlfile.Field, e expansion) {
	_, setting, _ := strings.Cut(strings.TrimPrefix(f.Key, "plugins."), ".")
	sensitive := e.lookedUp || secretName().MatchString(setting)
	add := func(text string, sensitive bool) {
		if earlier, seen := r.secrets[text]; !seen || earlier.WholeWord {
			r.secrets[text] = Secret{Key: f.Key, WholeWord: !sensitive && len(text) < longText}
		}
	}
	for name, value := range e.variables {
		add(value, sensitive || secretName().MatchString(name))
	}
	if sensitive || !plainValue().MatchString(e.text) {
		add(e.text, sensitive)
	}
}
