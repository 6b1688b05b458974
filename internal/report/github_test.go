package report

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
)

func TestGitHubPrintsWhatAsksForMoreFirst(t *testing.T) {
	result := func(path string, changes ...analyzer.Change) *analyzer.Result {
		r := rejected(definiteFinding())
		r.Path, r.Changes, r.Problems = path, changes, []analyzer.Remark{{ID: "manifest", Location: line(1)}}
		return r
	}
	var out strings.Builder
	writer, _ := NewWriter("github", &out, Options{FailOnMore: true})
	if err := errors.Join(
		writer.Result(result("old")), writer.Result(result("older")),
		writer.Result(result("edited", analyzer.Change{Kind: "tool", To: "a", Location: line(1)})),
		writer.Failure("absent", errors.New("absent: no such file")),
		writer.Result(result("grown", analyzer.Change{Kind: "host", To: "a.example", AsksMore: true, Location: line(1)})),
		writer.Close(),
	); err != nil {
		t.Fatal(err)
	}
	brief := regexp.MustCompile(`(?m)^::|file=|/mod\.ts.*?,title|::.*|, score.*`).ReplaceAllString(out.String(), "")
	expect(t, brief, `error grown=asks-more
error title=triggerfish
error edited=eval
notice edited=change
warning edited=manifest
error grown=eval
warning grown=manifest
error old=eval
error older=eval
warning old=manifest
warning older=manifest
old: rejected
older: rejected
edited: rejected
grown: rejected
`)
}
