package authorities

import (
	"crypto/x509"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/triggerfish/triggerfish/internal/testtools/company"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func TestAFileIsReadHoweverItIsSaved(t *testing.T) {
	service, other := company.StartService(t, http.NotFoundHandler()), company.StartService(t, http.NotFoundHandler())
	raw, err := os.ReadFile(service.AuthorityFile)
	reeftest.Must(t, err)
	text := string(raw)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	dir, forms := t.TempDir(), map[string]string{"bom": "\ufeff" + text, "crlf": strings.ReplaceAll(text, "\n", "\r\n"), "utf16": utf16}
	reeftest.Write(t, dir, forms)
	for name := range forms {
		environment := map[string]string{"NODE_EXTRA_CA_CERTS": other.AuthorityFile, "DENO_CERT": filepath.Join(dir, name)}
		pool, err := Load(func(variable string) string { return environment[variable] })
		reeftest.Must(t, err)
		for _, vouched := range []*company.Service{service, other} {
			if _, err := vouched.Certificate().Verify(x509.VerifyOptions{Roots: pool}); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
