package signing

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func generate(t *testing.T) (public, secret string) {
	path := filepath.Join(t.TempDir(), "key")
	public, err := Generate(path)
	reeftest.Must(t, err)
	text, err := os.ReadFile(path)
	reeftest.Must(t, err)
	return public, string(text)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	public, secret := generate(t)
	for name, save := range map[string]func(string) string{
		"CRLF":          func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":           func(text string) string { return "\uFEFF" + text },
		"no last break": strings.TrimSpace,
		"odd spacing":   func(text string) string { return "\n  " + strings.ReplaceAll(text, "\n", " \t\n  ") },
		"UTF-16": func(text string) string {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return text
		},
	} {
		key, err := ParseKey([]byte(save(secret)))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if err := Verify(public, []byte("catalog"), []byte(save(string(key.Sign([]byte("catalog")))))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWrongKeys(t *testing.T) {
	_, secret := generate(t)
	edited := func(at int, with string) string {
		raw, err := base64.StdEncoding.DecodeString(strings.Split(secret, "\n")[1])
		reeftest.Must(t, err)
		copy(raw[at:], with)
		return base64.StdEncoding.EncodeToString(raw)
	}
	for text, want := range map[string]string{
		"": "not a minisign secret key", secret[:100]: "not a minisign secret key",
		edited(2, "Sc"): "has a password", edited(64, "12345678"): "damaged",
	} {
		_, err := ParseKey([]byte(text))
		reeftest.WantError(t, err, want)
	}
}
