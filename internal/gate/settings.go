package gate

import (
	"fmt"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plugin"
)

// Setting is one that a user may have to give a plugin.
type Setting struct {
	plugin.Setting
	isDeclared bool
	// Why is what wants it, and ends in a verb, such as "mod.ts:3 reads".
	Why string
}

// StopsLoad reports whether an installed plugin does not load without it.
func (s Setting) StopsLoad() bool { return s.isDeclared && s.Required && s.Default == nil }

// Settings returns those that a plugin's manifest declares, then the others that its code reads, then the others that its templates name.
// The last two kinds have only a Name, and are Required unless the code is ready to do without them.
func Settings(scan *analyzer.Result) (settings []Setting) {
	seen := map[string]bool{}
	add := func(setting Setting) {
		// A name from the code must neither add lines to the config nor suggest a grant.
		if !seen[setting.Name] && plugin.CheckSettingName(setting.Name) == nil {
			seen[setting.Name], settings = true, append(settings, setting)
		}
	}
	undeclared := func(name string, required bool, why string) {
		add(Setting{Setting: plugin.Setting{Parameter: plugin.Parameter{Name: name, Required: required}}, Why: why})
	}
	for _, setting := range scan.Manifest.Settings {
		add(Setting{setting, true, "the manifest requires"})
	}
	for _, read := range scan.Capabilities {
		if read.Kind == "config" {
			undeclared(read.Name, !read.Optional, fmt.Sprintf("%s:%d reads", read.File, read.Line))
		}
	}
	for _, template := range plugin.ParseEndpoints(scan.Manifest.DeclaredEndpoints) {
		for _, name := range template.Settings() {
			undeclared(name, true, "the endpoint "+template.URL()+" needs")
		}
	}
	return settings
}
