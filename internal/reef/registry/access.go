package registry

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/triggerfish/triggerfish/internal/machine/token"
	"github.com/triggerfish/triggerfish/internal/policy"
)

const publicReef = "https://reef.trigger.fish"

// Configured returns the registry that the environment names, or "".
func Configured() string { return os.Getenv("TRIGGERFISH_REEF_URL") }

// Chosen returns the registry that is named, else the configured one, else the public Reef.
func Chosen(named string) string { return cmp.Or(named, Configured(), publicReef) }

// Unrecorded names the registry that a plugin is taken to be from if its record has none, as those of the agent's own client do not.
func Unrecorded() string {
	if source, err := New(Chosen("")); err == nil {
		return source.String()
	}
	return publicReef
}

// Same reports whether a location, as a user spells it, is the registry whose String is name.
func Same(location, name string) bool {
	r, err := New(location)
	return err == nil && policy.SameRegistry(r.String(), name)
}

// Under is New for a registry that the policy allows. It holds the catalog to the key that the policy gives.
func Under(operator *policy.Policy, location string) (*Registry, error) {
	r, err := New(location)
	if err != nil {
		return nil, err
	}
	if r.listed, err = operator.Registry(r.String()); err != nil {
		return nil, err
	}
	return r, nil
}

// Key is the public key that the catalog is checked with, or "".
func (r *Registry) Key() string { return r.listed.Key }

// Authorize sends the token from now on, if it is meant for this site: the one in the environment, or failing that the one
// that the user has named. So the default Reef never gets it unasked, and neither does a second registry.
func (r *Registry) Authorize(named string) (err error) {
	if configured, err := New(Configured()); err == nil && configured.IsSite() {
		named = Configured()
	}
	if r.IsSite() && Same(named, r.String()) {
		r.token, err = token.Read()
	}
	return err
}

// explainRefusal says what became of the token, after a 401 or a 403.
func (r *Registry) explainRefusal() string {
	given, err := token.Read()
	switch {
	case r.token != "":
		return "it refused the token in $" + token.Variable
	case given != "" || err != nil:
		return "$" + token.Variable + " was not sent, since it goes only to $TRIGGERFISH_REEF_URL or, without that, to --registry"
	case r.base.User != nil:
		return "it refused the credentials in its URL; a bearer token goes in $" + token.Variable
	}
	return "if it needs a token, put that in $" + token.Variable
}

func (r *Registry) statusError(code int) error {
	err := fmt.Errorf("the registry answered %d %s", code, http.StatusText(code))
	switch {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return fmt.Errorf("%w: %s", err, r.explainRefusal())
	case code == http.StatusNotFound || code == http.StatusGone:
		return missingError{err}
	case code >= http.StatusInternalServerError || code == http.StatusTooManyRequests:
		return downError{err}
	}
	return err
}

// maskedError is one whose text may quote a server, which may quote the token.
type maskedError struct {
	error
	token string
}

func (e maskedError) Unwrap() error { return e.error }

func (e maskedError) Error() string {
	return strings.ReplaceAll(e.error.Error(), e.token, "[$"+token.Variable+"]")
}
