package toolinput

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func check(t *testing.T, properties, input string) (string, error) {
	t.Helper()
	schema, err := New([]byte(`{"type":"object","properties":` + properties + `}`))
	reeftest.Must(t, err)
	adapted, err := schema.Check([]byte(input))
	return string(adapted), err
}

func TestFaultsNameThePlaceAndTheDemandButNoValue(t *testing.T) {
	for _, c := range [][3]string{
		{`{"type":"integer"}`, `"hunter2"`, "a must be of type integer"},
		{`{"enum":["x",1]}`, `"hunter2"`, `a must be one of ["x",1]`},
		{`{"pattern":"^(?=x)"}`, `"hunter2"`, "a must match the pattern ^(?=x)"},
		{`{"maxLength":2}`, `"hunter2"`, "a must have a length of at most 2"},
		{`{"exclusiveMinimum":0.5}`, `0.25`, "a must be above 0.5"},
		{`{"uniqueItems":true}`, `["hunter2","hunter2"]`, "a must satisfy `uniqueItems`: true"},
		{`{"propertyNames":{"maxLength":2}}`, `{"hunter2":1}`, "a must satisfy `propertyNames`: {\"maxLength\":2}"},
		{`{"contains":{"type":"number"}}`, `["hunter2"]`, "a must satisfy `contains`: {\"type\":\"number\"}"},
		{`{"items":{"required":["id"]}}`, `[{"id":1},{}]`, "a[1].id is required"},
		{`{"properties":{"0":{"minimum":2}},"additionalProperties":false}`, `{"0":1,"b":2}`, "a.0 must be at least 2; a.b is not allowed"},
		{`{"patternProperties":{"^x/%":{"minimum":2}}}`, `{"x/%":1}`, "a must satisfy `patternProperties`: {\"^x/%\":{\"minimum\":2}}"},
		{`{"dependentRequired":{"b":["c"]}}`, `{"b":1}`, "a must satisfy `dependentRequired`: {\"b\":[\"c\"]}"},
		{`{"anyOf":[{"type":"null"},{"minimum":3}]}`, `1`, "a fits none of its forms (a must be of type null, or a must be at least 3)"},
		{`{"oneOf":[{},{}]}`, `1`, "a must fit only one of the forms in `oneOf`"},
		{`{"if":{},"then":{"not":{}}}`, `1`, "a must satisfy `then`: false"},
		{`{"oneOf":[{"pattern":"^(?!h)"},{"multipleOf":0.1,"type":"number"}]}`, `"hunter2"`,
			"a fits none of its forms (a must match the pattern ^(?!h), or a must be of type number)"},
		{`{"multipleOf":0.1}`, `0.35`, "a must be a multiple of 0.1"},
	} {
		if _, err := check(t, `{"a":`+c[0]+`}`, `{"a":`+c[1]+`}`); err == nil || err.Error() != "invalid input: "+c[2] {
			t.Errorf("%s under %s: got %v, want %s", c[1], c[0], err, c[2])
		}
	}
}

func TestInputIsReadAsAModelMeansIt(t *testing.T) {
	for _, c := range [][3]string{
		{`{"a":{"type":"number","multipleOf":0.1}}`, `{"a":"0.3"}`, `{"a":0.3}`},
		{`{"a":{"enum":[1,2]},"b":{"enum":["1"]}}`, `{"b":"1","a":"2"}`, `{"b":"1","a":2}`},
		{`{"a":{"type":"string","default":"<x>"}}`, `{"a":null}`, `{"a":"<x>"}`},
		{`{"a":{"prefixItems":[{"type":"boolean"}],"items":{"type":"integer"}}}`, `{"a":["true","1"]}`, `{"a":[true,1]}`},
	} {
		if got, err := check(t, c[0], c[1]); got != c[2] {
			t.Errorf("%s under %s: got %s, %v", c[1], c[0], got, err)
		}
	}
}

func TestLongValuesPassOrdinaryPatterns(t *testing.T) {
	word := strings.Repeat("a", 200_000)
	for pattern, value := range map[string]string{
		`\S+@\S+`:                word + " a@b",
		`\w+\.pdf$`:              word + " a.pdf",
		`[a-z\u00e0-\u00ff]+\d`:  word + " é1",
		`^[A-Za-z0-9+/]*={0,2}$`: word + "==",
		`^[\w\s]+$`:              word + "\u00a0b",
		`^(?!\s*$).+`:            word,
	} {
		if _, err := check(t, fmt.Sprintf(`{"a":{"pattern":%s}}`, encode(pattern)), fmt.Sprintf(`{"a":%s}`, encode(value))); err != nil {
			t.Errorf("%s: %v", pattern, err)
		}
	}
	_, err := check(t, `{"a":{"pattern":"^b"}}`, `{"a":"`+word+`"}`)
	reeftest.WantError(t, err, "a must match the pattern ^b")
}

func TestPatternsAndMultiplesMeanTheSameInsideAnyKeyword(t *testing.T) {
	for written, values := range map[string][2]string{
		`{"not":{"pattern":"^(?!ok)"}}`:                                            {`"ok"`, `"hunter2"`},
		`{"if":{"pattern":"(.)\\1"},"then":{"maxLength":2}}`:                       {`"hunter2"`, `"hunter22"`},
		`{"contains":{"multipleOf":0.1,"type":"number"}}`:                          {`[0.25,0.3]`, `[0.25,"hunter2"]`},
		`{"contains":{"pattern":"^(?=x)"}}`:                                        {`["x"]`, `["hunter2"]`},
		`{"propertyNames":{"pattern":"^[\\w\\s]+$"}}`:                              {`{"a\u00a0b":1}`, `{"a":"hunter2","-":1}`},
		`{"patternProperties":{"^(?!x)":{"type":"number"},"(?=.)":{"minimum":1}}}`: {`{"b":1}`, `{"b":0,"c":"hunter2"}`},
	} {
		schema, err := New([]byte(`{"type":"object","properties":{"a":` + written + `}}`))
		reeftest.Must(t, err)
		for i, value := range slices.Repeat(values[:], 2) { // one schema serves input after input
			_, err := schema.Check([]byte(`{"a":` + value + `}`))
			if said := fmt.Sprint(err); (i%2 == 1) != strings.HasPrefix(said, "invalid input") || i%2 == 0 && err != nil ||
				strings.Contains(said, "hunter") {
				t.Errorf("%s under %s: %v", value, written, err)
			}
		}
	}
}
