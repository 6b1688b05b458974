package analyzer_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestARowOfMarksIsOrdinaryText(t *testing.T) {
	const marks = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~…─"
	for _, first := range marks {
		var code strings.Builder
		for _, second := range marks {
			row := strings.Repeat(string(first)+string(second), 40)
			fmt.Fprintf(&code, "// %s\nconsole.log(%s, %s);\n", row, strconv.Quote(row), strconv.Quote("Loading "+row[:len(row)/4]+" done"))
		}
		prompt := "export const systemPrompt = " + strconv.Quote(strings.Repeat(string(first), 30)) + ";\n"
		expect(t, string(first), findingsOf(scan(t, files{"mod.ts": manifestLine + toolsLine + executorLine + prompt + code.String()})))
	}
}
