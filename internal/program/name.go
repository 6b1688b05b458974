// Package program holds the name by which messages tell the user to run us. The agent's own command is also named triggerfish,
// so ours is often installed under another.
package program

import (
	"path/filepath"
	"regexp"
	"strings"
)

// DefaultName is the name in the manual, and in a Go program that embeds our packages.
const DefaultName = "triggerfish"

var name = DefaultName

// plainWord needs no quoting in a shell, a terminal, Markdown or a format string.
var plainWord = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)

// SetName takes the name from the program's first argument, if that is a plain word. Only main calls it, before anything else runs.
func SetName(argv0 string) {
	name = strings.TrimSuffix(filepath.Base(argv0), ".exe")
	if !plainWord.MatchString(name) {
		name = DefaultName
	}
}

// Name is the name that the program was run by.
func Name() string { return name }

// Renamed puts Name into the commands of a text that was made before main ran, such as a constant.
// The text must be ours alone: a plugin's words and a user's paths are never rewritten.
func Renamed(text string) string {
	for _, group := range []string{" plugin ", " reef ", " help ", " completion "} {
		text = strings.ReplaceAll(text, DefaultName+group, name+group)
	}
	return text
}
