package manifest

import (
	"fmt"
	"slices"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

// This file reads what a manifest asks of the operator: its settings, and the endpoints that they may fill.

var settingList = fieldList{"manifest-settings",
	"Write `settings: { api_key: { type: \"string\", description: \"…\", required: true, secret: true } }`."}

func (v *validator) settings(written *Value) []plugin.Setting {
	const path = "manifest.settings"
	if written == nil {
		return nil
	}
	problems, settings, values := len(v.problems), []plugin.Setting{}, map[string]*Value{}
	for _, field := range written.Fields {
		values[field.Name] = field.Value
	}
	for _, parameter := range v.parameters(settingList, written, path) {
		value, path, setting := values[parameter.Name], path+"."+parameter.Name, plugin.Setting{Parameter: parameter}
		if err := plugin.CheckSettingName(setting.Name); err != nil {
			v.report(settingList.id, value.Place, "Rename the setting.", "`%s`: %v", path, err)
		}
		setting.Secret, _ = v.optional(settingList, value, "secret", Boolean, path).(bool)
		if len(v.problems) == problems {
			keywords := &Value{Kind: Record, Place: value.Place, Fields: slices.Clone(value.Fields)}
			keywords.remove("secret")
			schema := (&mender{validator: v}).schema(keywords, path)
			setting.Schema, setting.Default = schema.encode(), schema.get("default").decode()
		}
		settings = append(settings, setting)
	}
	return settings
}

// EndpointsID is that of a problem with declaredEndpoints.
const EndpointsID = "manifest-endpoints"

func (v *validator) endpoints(m *plugin.Manifest, list *Value) {
	const help = `List each host as a string, such as "https://api.weather.example", "https://*.cdn.example", ` +
		`"https://{site}.atlassian.net" or "{base_url}".`
	if list == nil || !v.expect(list, List, EndpointsID, "manifest.declaredEndpoints", help) {
		return
	}
	settings := map[string]plugin.Setting{}
	for _, setting := range m.Settings {
		settings[setting.Name] = setting
	}
	for i, item := range list.Items {
		path := fmt.Sprintf("manifest.declaredEndpoints[%d]", i)
		if !v.expect(item, String, EndpointsID, path, help) {
			continue
		}
		entry := item.Plain.(string)
		endpoint, err := plugin.ParseEndpoint(entry)
		switch {
		case err != nil:
			v.report(EndpointsID, item.Place, help, "`%s`: %q is not an endpoint: %v", path, entry, err)
		case !endpoint.IsTemplate():
			v.noteBareEndpoint(item, endpoint)
		default:
			v.checkTemplate(endpoint, settings, item.Place, path)
		}
		m.DeclaredEndpoints, v.EndpointPlaces = append(m.DeclaredEndpoints, entry), append(v.EndpointPlaces, item.Place)
	}
}

// checkTemplate reports a template that the settings, as they are declared, cannot fill.
func (v *validator) checkTemplate(template plugin.Endpoint, settings map[string]plugin.Setting, at Place, path string) {
	values := map[string]any{}
	for _, name := range template.Settings() {
		if kind := settings[name].Type; slices.Contains([]string{"boolean", "array", "object"}, kind) {
			v.report(EndpointsID, at, "Make the setting a string.", "`%s` is filled by the setting %s, whose type is %s", path, name, kind)
		} else {
			values[name] = settings[name].Default
		}
	}
	if _, refusal := template.Fill(values); refusal != nil && !refusal.IsUnset {
		v.report(EndpointsID, at, "Correct the default, or remove it.", "`manifest.settings.%s.default`: %v", refusal.Setting, refusal)
	}
}
