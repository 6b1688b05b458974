package loader

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/manifest"
)

// inputSchema is the JSON Schema of a tool's input, with its properties in the author's order.
func inputSchema(parameters []manifest.Parameter) json.RawMessage {
	var properties []string
	required := []string{}
	for _, parameter := range parameters {
		properties = append(properties, toJSON(parameter.Name)+":"+toJSON(parameterSchema(parameter)))
		if parameter.Required {
			required = append(required, parameter.Name)
		}
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":%s}`, strings.Join(properties, ","), toJSON(required))
}

func parameterSchema(parameter manifest.Parameter) map[string]any {
	schema := map[string]any{"type": parameter.Type, "description": parameter.Description}
	if parameter.Enum != nil {
		schema["enum"] = parameter.Enum
	}
	if parameter.Items != nil {
		schema["items"] = parameter.Items
	}
	return schema
}

// toJSON encodes a value that came from JSON, and so cannot fail.
func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// checkInput names every parameter that is wrong, and never its value. Undeclared parameters pass, as in JSON Schema.
func checkInput(input json.RawMessage, parameters []manifest.Parameter) error {
	var values map[string]any
	if err := json.Unmarshal(input, &values); err != nil {
		return errors.New("invalid input: it must be a JSON object")
	}
	var faults []string
	for _, parameter := range parameters {
		if value, given := values[parameter.Name]; given {
			if err := checkValue(parameter.Name, value, parameterSchema(parameter)); err != nil {
				faults = append(faults, err.Error())
			}
		} else if parameter.Required {
			faults = append(faults, parameter.Name+" is required")
		}
	}
	if len(faults) > 0 {
		return fmt.Errorf("invalid input: %s", strings.Join(faults, "; "))
	}
	return nil
}

// checkValue applies the keywords type, enum, items, required and properties.
func checkValue(path string, value any, schema map[string]any) error {
	if wanted, ok := schema["type"].(string); ok && !hasType(value, wanted) {
		return fmt.Errorf("%s must be of type %s", path, wanted)
	}
	if choices, ok := schema["enum"].([]any); ok && !slices.ContainsFunc(choices, func(choice any) bool { return reflect.DeepEqual(choice, value) }) {
		return fmt.Errorf("%s must be one of %s", path, toJSON(choices))
	}
	switch value := value.(type) {
	case []any:
		items, _ := schema["items"].(map[string]any)
		for i, item := range value {
			if err := checkValue(fmt.Sprintf("%s[%d]", path, i), item, items); err != nil {
				return err
			}
		}
	case map[string]any:
		return checkObject(path, value, schema)
	}
	return nil
}

func checkObject(path string, object, schema map[string]any) error {
	required, _ := schema["required"].([]any)
	for _, name := range required {
		if _, given := object[fmt.Sprint(name)]; !given {
			return fmt.Errorf("%s.%s is required", path, name)
		}
	}
	properties, _ := schema["properties"].(map[string]any)
	for name, property := range properties {
		if value, given := object[name]; given {
			property, _ := property.(map[string]any)
			if err := checkValue(path+"."+name, value, property); err != nil {
				return err
			}
		}
	}
	return nil
}

func hasType(value any, wanted string) bool {
	switch value := value.(type) {
	case string:
		return wanted == "string"
	case bool:
		return wanted == "boolean"
	case float64:
		return wanted == "number" || wanted == "integer" && value == math.Trunc(value)
	case []any:
		return wanted == "array"
	case map[string]any:
		return wanted == "object"
	}
	return wanted == "null"
}
