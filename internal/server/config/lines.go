package config

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
)

// This file writes the lines that a user is asked to paste into the config.

const maxDescriptionBytes = 300

// Line returns a line of the config that gives a setting a value, with its description as a comment.
func Line(setting plugin.Setting, value string) string {
	line := Key(setting.Name) + ": " + value
	if description := describe(setting); description != "" {
		line += "  # " + description
	}
	return line
}

// Key quotes a valid name that YAML would take for another type, such as "no" or "null".
func Key(name string) string {
	key, _ := yaml.Marshal(name) // it cannot fail on a string
	return strings.TrimSpace(string(key))
}

// describe returns a setting's description as one printable line, which cannot end a comment.
func describe(setting plugin.Setting) string {
	return plaintext.Line(plaintext.Cut(strings.Join(strings.Fields(setting.Description), " "), maxDescriptionBytes))
}
