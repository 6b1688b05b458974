package packagetest

import (
	"compress/gzip"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/packages/advisory"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// AdvisoriesPath is where npm audit asks. Serve it a JSON object of each package's advisories, or it answers 405, as many mirrors do.
const AdvisoriesPath = "/-/npm/v1/security/advisories/bulk"

// advise answers with the advisories of the packages that are asked about, whatever their versions, and reports whether it did.
func advise(w http.ResponseWriter, request *http.Request, served []byte) bool {
	if !strings.HasPrefix(request.URL.Path, "/-/npm/v1/security/") {
		return false
	}
	var asked, known map[string]json.RawMessage
	body, err := gzip.NewReader(request.Body)
	if err != nil || json.NewDecoder(body).Decode(&asked) != nil || json.Unmarshal(served, &known) != nil {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return true
	}
	maps.DeleteFunc(known, func(name string, _ json.RawMessage) bool { return asked[name] == nil })
	_ = json.NewEncoder(w).Encode(known)
	return true
}

// KnowMalware has a store remember that the package evil@1.0.0 is malware, as after an audit.
func KnowMalware(t testing.TB, store string) {
	evil := advisory.Release{Name: "evil", Version: "1.0.0"}
	reeftest.Must(t, advisory.Memory(store).Update([]advisory.Release{evil}, []advisory.Advisory{{Release: evil, Malware: true}}))
}
