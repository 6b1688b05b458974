package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

// fieldList says how to report a problem in a tool's parameters, or in the settings, which have the same shape.
type fieldList struct{ id, help string }

var (
	parameterList = fieldList{"tool-parameters", "Write `parameters: { city: { type: \"string\", description: \"…\", required: true } }`."}

	parameterTypes = []string{"string", "number", "integer", "boolean", "array", "object"}
	// impliesType are the keywords beside which zod and Pydantic write no `type`.
	impliesType = []string{"anyOf", "oneOf", "allOf", "$ref", "enum", "const"}
)

func (v *validator) parameters(of fieldList, record *Value, path string) (parameters []plugin.Parameter) {
	if record == nil || !v.expect(record, Record, of.id, path, of.help) {
		return nil
	}
	if isJSONSchema(record) {
		v.report(of.id, record.Place, of.help, notAMap, path)
		return nil
	}
	for _, field := range record.Fields {
		if path := path + "." + field.Name; v.expect(field.Value, Record, of.id, path, of.help) {
			parameters = append(parameters, v.parameter(of, field.Name, field.Value, path))
		}
	}
	return parameters
}

func (v *validator) parameter(of fieldList, name string, value *Value, path string) plugin.Parameter {
	parameter := plugin.Parameter{Name: name, Type: v.parameterType(of, value, path)}
	parameter.Description = v.checked(value, "description", of.id, path, of.help, func(string) error { return nil })
	// An object may list its own required properties instead, as in JSON Schema.
	if parameter.Type != "object" && parameter.Type != "" || !isNames(value.get("required")) {
		parameter.Required, _ = v.optional(of, value, "required", Boolean, path).(bool)
	}
	parameter.Enum, _ = v.optional(of, value, "enum", List, path).([]any)
	if kind := value.get("items").Kind; kind != List && kind != Boolean { // as a tuple has them
		parameter.Items, _ = v.optional(of, value, "items", Record, path).(map[string]any)
	}
	return parameter
}

// parameterType returns the one type that a parameter has besides null, or "".
func (v *validator) parameterType(of fieldList, value *Value, path string) string {
	check := func(kind string) error {
		if !slices.Contains(parameterTypes, kind) {
			return fmt.Errorf("%q is not one of %s", kind, strings.Join(parameterTypes, ", "))
		}
		return nil
	}
	written := value.Field("type")
	if written == nil && slices.ContainsFunc(impliesType, func(keyword string) bool { return value.Field(keyword) != nil }) {
		return ""
	} else if written == nil || len(written.Items) == 0 {
		return v.checked(value, "type", of.id, path, of.help, check)
	}
	var types []string
	for _, item := range written.Items {
		if item.Plain != "null" {
			types = append(types, v.checked(record(Field{"type", item}), "type", of.id, path, of.help, check))
		}
	}
	if len(types) != 1 {
		return ""
	}
	return types[0]
}

// optional returns a field as encoding/json would decode it, or nil if it is missing or of another kind.
func (v *validator) optional(of fieldList, owner *Value, name string, kind Kind, path string) any {
	field, path := owner.Field(name), path+"."+name
	if field == nil || !v.expect(field, kind, of.id, path, of.help) {
		return nil
	}
	v.expectData(of, field, path)
	return field.decode()
}

func (v *validator) expectData(of fieldList, value *Value, path string) {
	for _, item := range value.Items {
		v.expectData(of, item, path)
	}
	for _, field := range value.Fields {
		v.expectData(of, field.Value, path)
	}
	if value.Kind == Unreadable || value.Kind == Function {
		v.expect(value, String, of.id, path, of.help)
	}
}
