package modules

import (
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// A bundle has a comment for each package that is inlined in it, with the package's name, version and licence notices.
// It is a legal comment, which a bundler keeps if the bundle is bundled again.

const inlinedMark = "/*! triggerfish-inlined: "

var inlinedComment = plaintext.Pattern(`/\*! triggerfish-inlined: (jsr:)?([@\w.~/-]+)@([\w.+-]+)`)

// inlinedID is name@version, with "jsr:" before it for that registry.
func inlinedID(exact lockfile.Specifier) string {
	if exact.Name == "" {
		return "a package that gives no name and version"
	}
	return strings.TrimPrefix(exact.String(), lockfile.NPM+":")
}

// Inlined is a package that a file says is inlined in it. Nothing vouches for that, so it can only count against a plugin.
type Inlined struct {
	// Specifier's Range is an exact version.
	lockfile.Specifier
	source.Span
}

// Inlined returns those that the plugin's own files list.
func (p *Program) Inlined() (list []Inlined) {
	for _, module := range p.All() {
		if module.Package != nil || !strings.Contains(module.Text, inlinedMark) {
			continue
		}
		for _, at := range inlinedComment().FindAllStringSubmatchIndex(module.Text, -1) {
			listed := lockfile.Specifier{Registry: lockfile.NPM, Name: module.Text[at[4]:at[5]], Range: module.Text[at[6]:at[7]]}
			if at[2] >= 0 {
				listed.Registry = lockfile.JSR
			}
			if lockfile.ValidRelease(listed.Name, listed.Range) {
				list = append(list, Inlined{listed, source.Span{File: module.File, Start: at[4], End: at[7]}})
			}
		}
	}
	return list
}

var bundledFile = plaintext.Pattern(`(?m)^// (.*[:/])?node_modules/\S+\s*$`) // esbuild names each file that goes in

// HidesPackages reports whether one of the plugin's own files is a bundle that does not say which packages are in it.
func (p *Program) HidesPackages() bool {
	return p != nil && slices.ContainsFunc(p.All(), func(module *Module) bool {
		return !source.IsInstalled(module.Name) && !strings.Contains(module.Text, inlinedMark) && bundledFile().MatchString(module.Text)
	})
}
