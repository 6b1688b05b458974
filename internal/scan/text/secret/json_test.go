package secret

import (
	"strings"
	"testing"
)

// drawnKey is put together here, so that no scanner takes this file for a leak.
const drawnKey = "Zk3Vq8Lw2Xn7" + "Tb5Rc9Hy4Jd6"

func TestCredentialsInJSONAreFound(t *testing.T) {
	for text, want := range map[string]string{
		`{"password": "hunter2"}`:                                         `"hunter2"`,
		`{"db": {"port": 5432, "DB_PASSWORD": "swordfish"}}`:              `"swordfish"`,
		`{"user": "ada", "password": "Sunshine"}`:                         `"Sunshine"`,
		`{"pass": "qkzv mwpl rtbd xhgn", "host": "smtp.example"}`:         `"qkzv mwpl rtbd xhgn"`,
		`{"host": "db.internal", "password": "super-secret-phrase"}`:      `"super-secret-phrase"`,
		`{"password": "CorrectHorseBattery9"}`:                            `"CorrectHorseBattery9"`,
		`{"token": "ya29.KEY"}`:                                           `"ya29.KEY"`,
		`{"password": 84921733}`:                                          `84921733`,
		`[{"a": [true, null], "clientSecret": "Tr0ub4dor&3"}]`:            `"Tr0ub4dor&3"`,
		`{"api_key": "9f86d081-884c-4d65-9a2f-eaa0c55ad015"}`:             `"9f86d081-884c-4d65-9a2f-eaa0c55ad015"`,
		`{"x-api-key": "k8tq2vlm9"}`:                                      `"k8tq2vlm9"`,
		`{"headers": {"Authorization": "Bearer KEY"}}`:                    `"Bearer KEY"`,
		`{"tokens": ["", "KEY"]}`:                                         `"KEY"`,
		`{"apiKeys": {"production": "KEY"}}`:                              `"KEY"`,
		`{"mapsKey": "KEY"}`:                                              `"KEY"`,
		`{"password": {"type": "string", "default": "k8Tq2vLm"}}`:         `"k8Tq2vLm"`,
		`{"pa\u0073sword": "k8Tq2vLm", "then the text breaks off": [1, 2`: `"k8Tq2vLm"`,
	} {
		text, want = strings.Replace(text, "KEY", drawnKey, 1), strings.Replace(want, "KEY", drawnKey, 1)
		found := InJSON("settings.json", text)
		if len(found) != 1 || text[found[0].Start:found[0].End] != want || strings.Contains(found[0].What, strings.Trim(want, `"`)) {
			t.Errorf("in %s found %+v", text, found)
		}
	}
}

func TestLookAlikesInJSONAreNoCredentials(t *testing.T) {
	for _, text := range []string{
		`{"username": "Username", "password": "Password", "apiKey": "API key", "token": "Token", "secret": "Secret"}`,
		`{"user": "Korisnik", "password": "Lozinka", "newPassword": "Mot de passe", "oldPassword": "密码至少8位"}`,
		`{"apiKey": "API-Schlüssel", "pwd": "/run/secrets/db", "auth": "aws.auth#sigv4"}`,
		`{"password": "Min. 8 characters", "errors": {"password": "is too short"}, "forgotPassword": "Forgot?"}`,
		`{"properties": {"password": {"type": "string", "format": "password", "minLength": 8}}, "required": ["password"]}`,
		`{"user": "string", "password": "string", "token": "required", "hasPassword": true, "secret": null, "maxTokens": 4096}`,
		`{"author": "ada99", "keywords": ["oauth2", "token"], "dependencies": {"js-tokens": "^4.0.0", "generate-password": "1.7.1"}}`,
		`{"exports": {"./secret": "./dist/secret.js"}, "bin": {"token": "cli2.js"}, "scripts": {"token": "node t.js"}}`,
		`{"password": "", "apiKey": "your-api-key", "token": "<token>", "secret": "changeme", "pwd": "xxxxxxxx", "pass": "123456"}`,
		`{"password": "${DB_PASSWORD}", "token": "{{ token }}", "apiKey": "secret:weather", "secret": "APP_SECRET_V2"}`,
		`{"token": "https://a.example/oauth2/token", "tokenUrl": "KEY", "passwordHint": "k8Tq2vLm", "auth": "oauth2"}`,
		`{"publicKey": "KEY", "apiKey": "pk_live_KEY", "nextPageToken": "KEY", "credentials": {"clientId": "KEY"}}`,
		`{"key": "9f86d081-884c-4d65-9a2f-eaa0c55ad015", "token": "markup.heading.1", "eos_token": "</s>", "ACCESS_TOKEN": "access_token"}`,
		`{"node_modules/cookie": {"integrity": "sha512-KEY"}, "Credentials": {"Expiration": "2011-07-15T23:28:33.359Z"}}`,
		`{"credentials": "goToWebinarOAuth2Api", "result_key": "IAMPolicyAssignments", "output_token": "Jobs[-1].JobId"}`,
		``, `"password"`, `}`,
	} {
		text = strings.ReplaceAll(text, "KEY", drawnKey)
		for _, found := range InJSON("data.json", text) {
			t.Errorf("took %s for %s", text[found.Start:found.End], found.What)
		}
	}
}

func TestATranslationMayHaveAWordInLowerCase(t *testing.T) {
	const word = `{"password": "lozinka"}`
	for name, want := range map[string]int{"locales/app.json": 0, "hr.json": 0, "pt-BR.json": 0, "db.json": 1} {
		if got := len(InJSON(name, word)); got != want {
			t.Errorf("found %d in %s", got, name)
		}
	}
	if len(InJSON("hr.json", `{"password": "k8Tq2vLm"}`)) != 1 {
		t.Error("a translation's name hid a password")
	}
}
