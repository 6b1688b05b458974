package secret_test

import (
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/text/secret"
	"github.com/triggerfish/triggerfish/internal/scan/text/sensitive"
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

func TestProviderPrefixIsTheLongest(t *testing.T) {
	for _, provider := range sensitive.Providers {
		for prefix := range strings.FieldsSeq(provider.Tokens) {
			if got := secret.ProviderPrefix(prefix + "0000"); got != prefix {
				t.Errorf("got %q, want %q: list the longer prefix first", got, prefix)
			}
		}
	}
	if got := secret.ProviderPrefix("unknown_0000"); got != "" {
		t.Errorf("got %q", got)
	}
}
