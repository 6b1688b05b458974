// Package token is where the bearer token of a private registry comes from.
package token

import (
	"errors"
	"os"
	"slices"
	"strings"
)

// Variable holds the token.
const Variable = "TRIGGERFISH_REEF_TOKEN"

// Read returns the token, or "" if there is none. Its error does not quote it.
func Read() (string, error) {
	token := strings.Trim(os.Getenv(Variable), " \t\r\n\uFEFF")
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("$" + Variable + " has a space, a line break or a character outside ASCII: give the token alone, without `Bearer`")
	}
	return token, nil
}

// Withhold takes the token out of the environment for a program that has other hosts to talk to.
func Withhold(environment []string) []string {
	return slices.DeleteFunc(environment, func(entry string) bool { return strings.HasPrefix(entry, Variable+"=") })
}
