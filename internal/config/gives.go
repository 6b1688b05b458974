package config

import (
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
)

// Gives returns the keys of an entry that any plugin installed under its name would gain by. It looks up no value.
func (f *File) Gives(name string) (keys []string) {
	e := f.entries[name]
	if e.grant.Enabled {
		keys = append(keys, "enabled")
	}
	if e.grant.Trust == manifest.Trusted {
		keys = append(keys, "trust")
	}
	if e.grant.Classification != "" {
		keys = append(keys, "classification")
	}
	for _, setting := range e.settings {
		keys = append(keys, setting.Name)
	}
	host, _ := e.hostFields() // an entry with a wrong section loads no plugin
	for _, field := range host {
		keys = append(keys, "host."+field.Name)
	}
	return keys
}
