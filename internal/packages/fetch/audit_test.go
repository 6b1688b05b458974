package fetch

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/packages/advisory"
	"github.com/triggerfish/triggerfish/internal/packages/packagetest"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func TestAuditMatchesEachVersionWithItsOwnAdvisories(t *testing.T) {
	registry := packagetest.Start(t).Use()
	for _, version := range []string{"4.4.1", "4.4.2", "4.4.3"} {
		registry.Add(packagetest.Files{"package.json": `{"name": "hijacked", "version": "` + version + `"}`})
	}
	registry.Serve(packagetest.AdvisoriesPath, []byte(`{
		"@scope/two": [
			{"id": 1, "title": "Old", "severity": "low", "vulnerable_versions": "<1.2.0 || >=2.0.0 <2.0.5"},
			{"id": 2, "title": "New", "severity": "high", "vulnerable_versions": ">=2.1.0-0 <=2.4.0"}],
		"hijacked": [{"id": 3, "title": "Account takeover", "severity": "critical", "vulnerable_versions": "=4.4.2", "cwe": ["CWE-506"]}],
		"titled": [
			{"id": 4, "title": "Malicious Package in titled", "severity": "critical", "vulnerable_versions": ">=0"},
			{"id": 5, "title": "Malicious code execution in titled", "severity": "moderate", "vulnerable_versions": ">=0"}]}`))
	var releases []advisory.Release
	for id := range strings.FieldsSeq("@scope/two@1.1.0 @scope/two@1.2.0 @scope/two@2.0.1 @scope/two@2.2.0-rc.1 hijacked@4.4.2 titled@1.0.0") {
		at := strings.LastIndex(id, "@")
		releases = append(releases, advisory.Release{Name: id[:at], Version: id[at+1:]})
	}
	found, err := (&Session{Fetch: true}).Audit(t.Context(), releases)
	reeftest.Must(t, err)
	var got []string
	for _, one := range found {
		got = append(got, fmt.Sprintf("%s %s, fixed in %q, malware %t", one.Release, one.Title, one.FixedIn, one.Malware))
	}
	want := []string{
		`hijacked@4.4.2 Account takeover, fixed in "4.4.3", malware true`,
		`titled@1.0.0 Malicious Package in titled, fixed in "", malware true`,
		`@scope/two@2.2.0-rc.1 New, fixed in "", malware false`,
		`titled@1.0.0 Malicious code execution in titled, fixed in "", malware false`,
		`@scope/two@1.1.0 Old, fixed in "1.2.0", malware false`,
		`@scope/two@2.0.1 Old, fixed in "2.0.5", malware false`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestAnAnswerThatIsNoReportIsNeverClean(t *testing.T) {
	registry := packagetest.Start(t).Use()
	for _, body := range []string{"<html>Sign in</html>", `{"error": "not supported"}`} {
		registry.Instead(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) })
		if found, err := (&Session{Fetch: true}).Audit(t.Context(), []advisory.Release{{Name: "pad", Version: "1.0.0"}}); err == nil {
			t.Errorf("%s gave %v", body, found)
		}
	}
}
