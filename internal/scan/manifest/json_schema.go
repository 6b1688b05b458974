package manifest

import (
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// This file is for a tool that gives its input as one JSON Schema, as MCP and the model providers do, and not as `parameters`.

const notAMap = "`%s` is a JSON Schema, but must map each name to its definition"

func isJSONSchema(parameters *Value) bool { return parameters.get("type").Plain == "object" }

// reportJSONSchema reports whether the tool is such a one.
func (v *validator) reportJSONSchema(tool *Value, path string) bool {
	names := []string{"parameters", "inputSchema", "input_schema"}
	at := slices.IndexFunc(names, func(name string) bool { return tool.Field(name) != nil })
	if at < 0 || at == 0 && !isJSONSchema(tool.Field("parameters")) {
		return false
	}
	name, schema := names[at], tool.Field(names[at])
	problem := diagnostic(parameterList.id, schema.Place, parameterList.help, notAMap, path+".parameters")
	if at > 0 {
		problem.Message = "`" + path + "` has `" + name + "` in place of `parameters`"
	}
	if lines, ok := asParameters(schema); ok {
		problem.Fixes = v.editor.ReplaceField(tool.Place, name, "parameters", lines, "Write the schema's properties as `parameters`.")
	}
	v.problems = append(v.problems, problem)
	return true
}

// asParameters returns the code of each parameter, unless the schema says something that parameters cannot.
func asParameters(schema *Value) (lines []string, ok bool) {
	// Keys that no parameter declares are always passed on, and the rest is only for the reader.
	known := []string{"type", "properties", "required", "additionalProperties", "$schema", "title", "description"}
	isUnknown := func(keyword Field) bool { return !slices.Contains(known, keyword.Name) }
	if schema.Kind != Record || !schema.isData() || slices.ContainsFunc(schema.Fields, isUnknown) {
		return nil, false
	}
	properties, ok := markRequired(schema)
	for _, property := range properties.Fields {
		property.Value.setDefault("description", text(""))
		lines = append(lines, property.code()+",")
	}
	return lines, ok
}

// markRequired returns copies of an object's properties, with `required: true` on those that the object lists.
func markRequired(object *Value) (properties *Value, ok bool) {
	properties = record()
	for _, property := range object.get("properties").Fields {
		if property.Value.Kind != Record {
			return properties, false
		}
		properties.set(property.Name, record(slices.Clone(property.Value.Fields)...))
	}
	for _, listed := range object.get("required").Items {
		name, _ := listed.Plain.(string)
		property := properties.Field(name)
		if property == nil {
			return properties, false
		}
		// A property has room for one `required`, so a list of its own moves down in turn.
		if len(property.get("required").Items) > 0 {
			inner, ok := markRequired(property)
			if !ok {
				return properties, false
			}
			property.set("properties", inner)
		}
		property.set("required", &Value{Kind: Boolean, Plain: true})
	}
	return properties, true
}

var plainKey = plaintext.Pattern(`^[A-Za-z_$][\w$]*$`)

// code writes a field of data as an author would, on one line.
func (f Field) code() string {
	if plainKey().MatchString(f.Name) {
		return f.Name + ": " + f.Value.code()
	}
	return text(f.Name).code() + ": " + f.Value.code()
}

func (v *Value) code() string {
	var parts []string
	for _, item := range v.Items {
		parts = append(parts, item.code())
	}
	for _, field := range v.Fields {
		parts = append(parts, field.code())
	}
	switch {
	case v.Kind == List:
		return "[" + strings.Join(parts, ", ") + "]"
	case len(parts) > 0:
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	var plain strings.Builder
	_ = plaintext.WriteJSON(&plain, v.decode()) // data always encodes
	return strings.TrimSpace(plain.String())
}
