package policy

import (
	"path/filepath"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Origin is where a plugin's code came from.
type Origin uint8

// The origins, of which the zero value is the least trusted.
const (
	FromAgent Origin = iota
	FromRegistry
	FromOperator
)

// Subject is what a gate knows of a plugin that its code does not say.
type Subject struct {
	// Name is that of the plugin's directory, which its code cannot choose. The analyzer sets it.
	Name   string
	Origin Origin
	// Registry is the one that it was installed from, if that is known.
	Registry string
	// Snippet is the file that mod.ts was made from, if the code is no plugin.
	Snippet *source.File
	// Carried are waivers for mod.ts, if that is a bundle of files that have passed with them.
	Carried []Waiver
	// NoFetch, if set, is why no registry may be asked for its packages.
	NoFetch error
}

// Briefing is the part of a scanner that holds its Subject. Its methods are unexported, so embedding it adds nothing to a public API.
type Briefing struct{ subject *Subject }

func (b *Briefing) set(subject Subject) { b.subject = &subject }

// SubjectOf returns what a scanner was told. A scanner that no gate has briefed is the operator's own.
func SubjectOf(b Briefing) Subject {
	if b.subject == nil {
		return Subject{Origin: FromOperator}
	}
	return *b.subject
}

// For returns a copy of a scanner that shares its workers, and is told where the code came from.
func For[S any, P interface {
	*S
	set(Subject)
}](scanner P, subject Subject) P {
	told := *scanner
	P(&told).set(subject)
	return &told
}

// NameOf returns the name by which a policy knows the plugin in dir. A registry keeps one in <name>/<version>.
func NameOf(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if _, err := plugin.ParseVersion(filepath.Base(dir)); err == nil {
		dir = filepath.Dir(dir)
	}
	return filepath.Base(dir)
}
