package syntax

import (
	"strings"
	"testing"
)

func TestAFileThatEsbuildFindsByItselfIsAnError(t *testing.T) {
	_, _, err := Bundle(Answer{Name: "mod.ts", Content: "import(`./${name}.go`);"}, nil, BundleOptions{})
	if err == nil || !strings.Contains(err.Error(), "cannot be bundled here") {
		t.Errorf("got %v", err)
	}
}
