package policy

import (
	"context"
	"path/filepath"

	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Origin is where a plugin's code came from.
type Origin uint8

// The origins.
const (
	FromOperator Origin = iota
	FromRegistry
	FromAgent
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
}

type subjectKey struct{}

// About returns a context for scanning one subject.
func About(ctx context.Context, subject Subject) context.Context {
	return context.WithValue(ctx, subjectKey{}, subject)
}

// SubjectOf returns what About was given, for the plugin in dir.
func SubjectOf(ctx context.Context, dir string) Subject {
	subject, _ := ctx.Value(subjectKey{}).(Subject)
	subject.Name = NameOf(dir)
	return subject
}

// NameOf returns the name by which a policy knows the plugin in dir. A registry keeps one in <name>/<version>.
func NameOf(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if _, err := manifest.ParseVersion(filepath.Base(dir)); err == nil {
		dir = filepath.Dir(dir)
	}
	return filepath.Base(dir)
}
