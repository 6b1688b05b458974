package lockfile

import (
	"fmt"
	"strings"
	"testing"
)

func TestDecodeYAML(t *testing.T) {
	var table map[string]any
	expect(t, "an empty file", DecodeYAML("", &table), "<nil>")
	expect(t, "two documents", DecodeYAML("---\na: 1\n---\nb: 2\n", &table), "<nil>")
	expect(t, "the last of them", table, "map[b:2]")
	var wide strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&wide, "k%d: 0\n", i)
	}
	expect(t, "a wide mapping", DecodeYAML(wide.String(), &table), "it has too many keys")
}
