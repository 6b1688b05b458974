package manifest

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

// What MCP clients and their model providers refuse. One such tool can fail every request of a conversation.
const maxClientName = 64

func isPortable(property string) bool {
	return property != "" && len(property) <= maxClientName && strings.Trim(property, plugin.NameCharacters) == ""
}

func (v *validator) noteToolName(name *Value, registered string) {
	if strings.Contains(registered, ".") {
		v.note("client-refuses", name.Place, "Write '_' in place of each dot.", "some MCP clients refuse the tool name %q, for its dot", registered)
	}
	if len(registered) > maxClientName {
		v.note("client-refuses", name.Place, "Shorten the tool's name, or the plugin's. Some clients add a prefix of their own.",
			"some MCP clients refuse the tool name %q, which has over %d characters", registered, maxClientName)
	}
}

func (v *validator) notePropertyName(property Field, path string) {
	if !isPortable(property.Name) {
		v.note("client-refuses", property.Value.Place, "Use up to 64 of the letters A to Z, digits, '_', '.' and '-'.",
			"some MCP clients refuse the name %q in `%s`, so it is served under another", property.Name, path)
	}
}

func (v *validator) noteEmptyChoice(choices *Value, path string) {
	if choices != nil && slices.ContainsFunc(choices.Items, isEmptyText) {
		v.note("client-refuses", choices.Place, "Remove it, and make the parameter optional.",
			"some MCP clients refuse the empty string in `%s`, so a model is not offered it", path)
	}
}

func isEmptyText(value *Value) bool { return value.Plain == "" }

// ForClients returns a Tool.InputSchema as it is served, and the alias that it gives each property whose name clients refuse.
func ForClients(inputSchema json.RawMessage) (served json.RawMessage, aliases map[string]string, err error) {
	root, err := decodeJSON(inputSchema)
	if err != nil {
		return nil, nil, err
	}
	var names []string
	root.eachSchema(func(schema *Value) {
		if properties := schema.Field("properties"); properties != nil {
			for _, property := range properties.Fields {
				names = append(names, property.Name)
			}
		}
		if choices := schema.Field("enum"); choices != nil {
			choices.Items = slices.DeleteFunc(choices.Items, isEmptyText)
			if len(choices.Items) == 0 {
				schema.remove("enum")
			}
		}
	})
	aliases = aliasesFor(names)
	root.eachSchema(func(schema *Value) { rename(schema, aliases) })
	return root.encode(), aliases, nil
}

func (v *Value) eachSchema(visit func(schema *Value)) {
	visit(v)
	for _, keyword := range v.Fields {
		switch nestingOf(keyword.Name) {
		case oneSchema:
			keyword.Value.eachSchema(visit)
		case schemaList:
			for _, item := range keyword.Value.Items {
				item.eachSchema(visit)
			}
		case schemaMap:
			for _, field := range keyword.Value.Fields {
				field.Value.eachSchema(visit)
			}
		}
	}
}

func aliasesFor(names []string) map[string]string {
	aliases, taken, count := map[string]string{}, map[string]bool{}, map[string]int{}
	for _, name := range names {
		taken[name] = true
	}
	for _, name := range names {
		if isPortable(name) || aliases[name] != "" {
			continue
		}
		stem := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !strings.ContainsRune(plugin.NameCharacters, r) }), "_")
		stem = stem[:min(len(stem), maxClientName-8)]
		if stem == "" {
			stem = "field"
		}
		alias := stem
		for taken[alias] {
			count[stem]++
			alias = stem + "_" + strconv.Itoa(count[stem]+1)
		}
		aliases[name], taken[alias] = alias, true
	}
	return aliases
}

func rename(schema *Value, aliases map[string]string) {
	if properties := schema.Field("properties"); properties != nil {
		for i, property := range properties.Fields {
			if alias := aliases[property.Name]; alias != "" {
				properties.Fields[i].Name = alias
				if property.Value.Field("title") == nil {
					property.Value.set("title", text(property.Name))
				}
			}
		}
	}
	if required := schema.Field("required"); required != nil {
		for i, name := range required.Items {
			if alias := aliases[name.Plain.(string)]; alias != "" {
				required.Items[i] = text(alias)
			}
		}
	}
}
