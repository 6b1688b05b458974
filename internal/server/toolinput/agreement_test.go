package toolinput

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// drawer makes schemas and values from so few names and numbers that they often meet.
type drawer struct{ *rand.Rand }

func (d drawer) oneOf(choices string) string {
	all := strings.Fields(choices)
	return all[d.IntN(len(all))]
}

func (d drawer) several(least int, draw func() string) string {
	var parts []string
	for range least + d.IntN(3) {
		parts = append(parts, draw())
	}
	return strings.Join(parts, ",")
}

const names, numbers = `"a" "b" "ab" "é😀"`, `0 -0 1 1.0 2 0.1 0.3 2.5 -3 1e21`

func (d drawer) value(depth int) string {
	switch inner := func() string { return d.value(depth - 1) }; d.IntN(2 + 2*min(depth, 1)) {
	case 0:
		return d.oneOf(numbers)
	case 1:
		return d.oneOf(names + ` "" null true false`)
	case 2:
		return "[" + d.several(d.IntN(2), inner) + "]"
	default:
		return "{" + d.several(d.IntN(2), func() string { return d.oneOf(names) + ":" + inner() }) + "}"
	}
}

func (d drawer) schema(depth int) string {
	if depth == 0 {
		return d.oneOf(`{} true false {"type":"string"} {"type":"number"} {"required":["a"]} {"properties":{"b":{}}} {"prefixItems":[{}]}`)
	}
	inner := func() string { return d.schema(d.IntN(depth)) }
	keywords := []struct {
		names string
		value func() string
	}{
		{"type", func() string {
			return d.oneOf(`"string" "integer" "object" "array" ["number","null"] ["boolean","array","object"]`)
		}},
		{"const", func() string { return d.value(1) }},
		{"enum", func() string { return "[" + d.several(1, func() string { return d.value(1) }) + "]" }},
		{"minimum maximum exclusiveMinimum exclusiveMaximum", func() string { return d.oneOf(numbers) }},
		{"multipleOf", func() string { return d.oneOf("0.1 2 0.5") }},
		{"minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties", func() string { return d.oneOf("0 1 2") }},
		{"pattern", func() string { return d.oneOf(`"^a" "b$" "^\\S$"`) }},
		{"uniqueItems", func() string { return d.oneOf("true false") }},
		{"required", func() string { return d.oneOf(`["a"] ["a","b"]`) }},
		{"dependentRequired", func() string { return `{"a":["b"]}` }},
		{"items contains propertyNames additionalProperties not if then else", inner},
		{"unevaluatedItems unevaluatedProperties if contains", inner},
		{"prefixItems allOf anyOf oneOf", func() string { return "[" + d.several(1, inner) + "]" }},
		{"properties patternProperties dependentSchemas", func() string { return `{"a":` + inner() + `,"b":` + inner() + "}" }},
	}
	members := map[string]json.RawMessage{}
	for range 1 + d.IntN(6) {
		keyword := keywords[max(d.IntN(len(keywords)), d.IntN(len(keywords)))]
		members[d.oneOf(keyword.names)] = json.RawMessage(keyword.value())
	}
	return string(encode(members))
}

func TestVerdictsAgreeWithAnotherLibrary(t *testing.T) {
	draw, verdicts := drawer{rand.New(rand.NewPCG(1, 2))}, map[bool]int{}
	for range 4000 {
		written, compiler := draw.schema(3), jsonschema.NewCompiler()
		ours := &Schema{written: []byte(written)}
		reeftest.Must(t, compiler.AddResource("tool:input", plain([]byte(written))))
		theirs := compiler.MustCompile("tool:input")
		for range 25 {
			value := []byte(draw.value(2))
			c, err := ours.checkerFor(value)
			reeftest.Must(t, err)
			got := c.faults(c.root, plain(value), nil)
			want := theirs.Validate(plain(value))
			verdicts[want == nil]++
			if (got == nil) != (want == nil) {
				t.Fatalf("%s under %s: got %q, want %v", value, written, got, want)
			}
		}
	}
	if min(verdicts[true], verdicts[false]) < 30_000 {
		t.Errorf("the verdicts are one-sided: %v", verdicts)
	}
}

func plain(text []byte) (value any) {
	_ = json.Unmarshal(text, &value)
	return value
}
