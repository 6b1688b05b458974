package manifest

import (
	"reflect"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

const (
	manifestJSON = `{"name": "sample", "version": "1.0.0", "description": "D", "classification": "PUBLIC"}`
	toolJSON     = `{"name": "t", "description": "T", "parameters": {
		"z": {"type": "string", "description": "Z", "required": true}, "a": {"type": "number", "description": "A", "enum": [1]}}}`
)

func TestFromJSONDefaultsTrustAndKeepsTheOrderOfParameters(t *testing.T) {
	m, tools, err := FromJSON([]byte(manifestJSON), []byte("["+toolJSON+"]"))
	want := []plugin.Parameter{
		{Name: "z", Type: "string", Description: "Z", Required: true},
		{Name: "a", Type: "number", Description: "A", Enum: []any{1.0}},
	}
	if err != nil || m.Trust != plugin.Sandboxed || len(tools) != 1 || !reflect.DeepEqual(tools[0].Parameters, want) {
		t.Errorf("got %+v, %+v, %v", m, tools, err)
	}
}

func TestFromJSONReportsEveryProblem(t *testing.T) {
	wrong := strings.NewReplacer("1.0.0", "1", "PUBLIC", "OPEN").Replace(manifestJSON)
	_, _, err := FromJSON([]byte(wrong), []byte("["+toolJSON+","+toolJSON+"]"))
	for _, want := range []string{"not a semantic version", "not a classification", `two tools are named "t"`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}
