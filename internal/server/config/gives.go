package config

import "github.com/triggerfish/triggerfish/internal/plugin"

// Gives returns the keys of an entry that any plugin installed under its name would gain by. It looks up no value.
func (f *File) Gives(name string) (keys []string) {
	e := f.entries[name]
	if e.grant.Enabled {
		keys = append(keys, "enabled")
	}
	if e.grant.Trust == plugin.Trusted {
		keys = append(keys, "trust")
	}
	if e.grant.Classification != "" {
		keys = append(keys, "classification")
	}
	keys = append(keys, f.SettingNames(name)...)
	host, _ := e.hostFields() // an entry with a wrong section loads no plugin
	for _, field := range host {
		keys = append(keys, "host."+field.Name)
	}
	return keys
}

// SettingNames returns the names of the named plugin's settings, without reading their values.
func (f *File) SettingNames(name string) (names []string) {
	for _, setting := range f.entries[name].settings {
		names = append(names, setting.Name)
	}
	return names
}

// Holds reports whether the named plugin's entry has anything that another plugin of that name should not get.
func (f *File) Holds(name string) bool {
	e := f.entries[name]
	return len(e.settings) > 0 || e.host != nil || e.grant.Trust == plugin.Trusted
}
