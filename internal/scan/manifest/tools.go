package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

var parameterTypes = []string{"string", "number", "integer", "boolean", "array", "object"}

func (v *validator) tools(list *Value) {
	if !v.expect(list, List, "tool-type", ToolsExport, "Export an array of tool definitions.") {
		return
	}
	owner := ""
	if v.Manifest != nil {
		owner = v.Manifest.Name
	}
	seen := map[string]bool{}
	for i, item := range list.Items {
		path := fmt.Sprintf("%s[%d]", ToolsExport, i)
		if !v.expect(item, Record, "tool-type", path, "Write `{ name, description, parameters }`.") {
			continue
		}
		problems := len(v.problems)
		tool := plugin.Tool{
			Name: v.checked(item, "name", "tool-name", path, "Give the tool a short name, such as \"forecast\".",
				func(name string) error { return plugin.CheckToolName(owner, name) }),
			Description: v.checked(item, "description", "tool-description", path, "Tell the model in a sentence what the tool does.", notEmpty),
			Parameters:  v.parameters(item.Field("parameters"), path+".parameters"),
		}
		v.noteOmitted(item, "parameters", "{}", path)
		if len(v.problems) == problems {
			v.noteToolName(item.Field("name"), plugin.RegisteredName(owner, tool.Name))
			tool.InputSchema = v.inputSchema(item.Field("parameters"), path+".parameters").encode()
			tool.Annotations = v.annotations(item.Field("annotations"), path+".annotations")
		}
		if tool.Name != "" && seen[tool.Name] {
			v.report("tool-duplicate", item.Field("name").Place, "Rename or remove one of them.", "two tools are named %q", tool.Name)
		}
		seen[tool.Name] = true
		v.Tools = append(v.Tools, tool)
	}
}

func (v *validator) annotations(written *Value, path string) json.RawMessage {
	if written == nil {
		return nil
	}
	ignore := func(value *Value, path string) {
		v.note("schema-ignored", value.Place, "Annotations are constants: a string `title`, and true or false for "+
			"`readOnlyHint`, `destructiveHint`, `idempotentHint` and `openWorldHint`.", "`%s` is not served", path)
	}
	if written.Kind != Record {
		ignore(written, path)
		return nil
	}
	hints := []string{"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"}
	annotations := record()
	for _, field := range written.Fields {
		if kind := field.Value.Kind; kind == String && field.Name == "title" || kind == Boolean && slices.Contains(hints, field.Name) {
			annotations.set(field.Name, field.Value)
		} else {
			ignore(field.Value, path+"."+field.Name)
		}
	}
	return annotations.encode()
}

const (
	parameterID   = "tool-parameters"
	parameterHelp = "Write `parameters: { city: { type: \"string\", description: \"…\", required: true } }`."
)

func (v *validator) parameters(record *Value, path string) (parameters []plugin.Parameter) {
	if record == nil || !v.expect(record, Record, parameterID, path, parameterHelp) {
		return nil
	}
	if record.get("type").Plain == "object" {
		v.report(parameterID, record.Place, parameterHelp, "`%s` is a JSON Schema, but must map each parameter's name to its definition", path)
		return nil
	}
	for _, field := range record.Fields {
		if path := path + "." + field.Name; v.expect(field.Value, Record, parameterID, path, parameterHelp) {
			parameters = append(parameters, v.parameter(field.Name, field.Value, path))
		}
	}
	return parameters
}

func (v *validator) parameter(name string, value *Value, path string) plugin.Parameter {
	parameter := plugin.Parameter{Name: name}
	parameter.Type = v.checked(value, "type", parameterID, path, parameterHelp, func(kind string) error {
		if !slices.Contains(parameterTypes, kind) {
			return fmt.Errorf("%q is not one of %s", kind, strings.Join(parameterTypes, ", "))
		}
		return nil
	})
	parameter.Description = v.checked(value, "description", parameterID, path, parameterHelp, func(string) error { return nil })
	optional := func(name string, kind Kind) any {
		if field := value.Field(name); field != nil && v.expect(field, kind, parameterID, path+"."+name, parameterHelp) {
			return v.plain(field, path+"."+name)
		}
		return nil
	}
	// An object may list its own required properties instead, as in JSON Schema.
	if parameter.Type != "object" || !isNames(value.get("required")) {
		parameter.Required, _ = optional("required", Boolean).(bool)
	}
	parameter.Enum, _ = optional("enum", List).([]any)
	parameter.Items, _ = optional("items", Record).(map[string]any)
	return parameter
}

// plain returns value as encoding/json would decode it.
func (v *validator) plain(value *Value, path string) any {
	switch value.Kind {
	case List:
		items := make([]any, len(value.Items))
		for i, item := range value.Items {
			items[i] = v.plain(item, path)
		}
		return items
	case Record:
		fields := make(map[string]any, len(value.Fields))
		for _, field := range value.Fields {
			fields[field.Name] = v.plain(field.Value, path)
		}
		return fields
	case Unreadable, Function:
		v.expect(value, String, parameterID, path, parameterHelp)
	}
	return value.Plain
}
