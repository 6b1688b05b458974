package secret_test

import (
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/text/secret"
)

func TestNamesCredential(t *testing.T) {
	for want, names := range map[bool]string{
		true: "api_key apiKey APIKEY key token botToken GITHUB_PAT client_secret password DB_PASS pwd Authorization cookie SENTRY_DSN " +
			"access_code session_id privateKey credentials",
		false: "base_url keyword monkey author passenger max_tokens token_url password_file key_prefix project_key publishable_key " +
			"auth_type use_auth region path",
	} {
		for name := range strings.FieldsSeq(names) {
			if secret.NamesCredential(name) != want {
				t.Errorf("%s: want %t", name, want)
			}
		}
	}
}
