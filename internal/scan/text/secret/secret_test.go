package secret

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/text/sensitive"
)

const (
	hexDigits = "0123456789abcdef"
	capitals  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letters   = capitals + "abcdefghijklmnopqrstuvwxyz"
	base62    = letters + "0123456789"
)

// The tokens are drawn here, so that no scanner takes this file for a leak.
func drawer() func(alphabet string, length int) string {
	source := rand.New(rand.NewPCG(1, 2))
	return func(alphabet string, length int) string {
		text := make([]byte, length)
		for i := range text {
			text[i] = alphabet[source.IntN(len(alphabet))]
		}
		return string(text)
	}
}

func webTokenOf(claims, signature string) string {
	return "eyJhbGciOiJIUzI1NiJ9." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + "." + signature
}

func TestNearlyEveryTokenOfEachProviderIsFound(t *testing.T) {
	draw := drawer()
	for _, p := range sensitive.Providers {
		prefixes := strings.Fields(p.Tokens)
		if len(prefixes) == 0 {
			continue
		}
		alphabet := map[string]string{"AKIA": capitals + "234567", "SK": hexDigits,
			"key-": hexDigits, "dapi": hexDigits, "hf_": letters}[prefixes[0]]
		if alphabet == "" {
			alphabet = base62
		}
		for _, prefix := range prefixes {
			missed := 0
			for range 200 {
				token := prefix + draw(alphabet, p.TokenLength)
				if prefix == "re_" {
					token = token[:11] + "_" + token[11:]
				}
				if text := strings.Repeat(" ", missed) + `key: "` + token + `".`; Mask(text) != strings.Replace(text, token, masked, 1) {
					missed++
				}
			}
			if missed > 3 {
				t.Errorf("%s: %d of 200 are missed", prefix, missed)
			}
		}
	}
}

func TestForms(t *testing.T) {
	draw := drawer()
	header, line := "-----BEGIN RSA PRIVATE"+" KEY-----", func() string { return draw(base62+"+/", 64) }
	for _, c := range [][3]string{
		{header + "\n", line() + "\n" + line(), "\n-----END RSA PRIVATE KEY-----"},
		{header + "\r\nProc-Type: 4,ENCRYPTED\r\n\r\n", line() + "\r\n" + line() + "==", "\r\n-----END"},
		{`"` + header + `\n" + "`, line() + `\n" +` + "\n" + `"` + line(), `\n-----END`},
		{"postgres://shop:", "k8Tq2vLm", "@db.example/orders"},
		{"postgres://shop:", "k8#Tq?2vLm", "@db.example/orders"},
		{"redis://:", "hunter2", "@cache.example"},
		{"https://a:", "p%40ss-Word9x", "@\xff/"},
		{"Server=db.example;User Id=sa;Password=", "k8Tq2vLm!", ";"},
		{"https://hooks.slack.com/services/T0A1B2C3D/B0A1B2C3D/", draw(base62, 24), ""},
		{"https://api.telegram.example/bot7351902846:", "AA" + draw(base62, 33), "/getMe"},
		{`secretAccessKey: "`, draw(base62+"+/", 40), `"`},
		{`"a\n`, "ghp_" + draw(base62, 36), `"`},
		{"Bearer ", webTokenOf(`{"role":"service_role"}`, draw(base62, 43)), ""},
	} {
		if got := Mask(c[0] + c[1] + c[2]); got != c[0]+masked+c[2] {
			t.Errorf("got %q", got)
		}
	}
	for _, text := range []string{
		header, header + "\n...\n-----END RSA PRIVATE KEY-----", header + "\n\xff\n", "-----BEGIN PUBLIC KEY-----\n" + line() + line(),
		"ghp_" + strings.Repeat("x", 36), "sk-your-api-key-goes-here-0000000000000000",
		"AKIA" + "IOSFODNN7EXAMPLE", "sk_live_", "xoxb-1234567890-1234567890-abcdefghijklmnop",
		"pk_live_" + draw(base62, 40), "sb_publishable_" + draw(base62, 32), webTokenOf(`{"role":"anon"}`, draw(base62, 43)), draw(hexDigits, 64),
		"npm_package_dependencies_typescript_eslint_parser", "sk-learn-is-a-library-for-machine-learning",
		"hf_transformersAutoModelForCausalLanguage",
		"postgres://user:password@host/db", "postgres://postgres:postgres@localhost",
		"https://a:${PASS}@b.example", "https://a:\xff@b.example", "https://a:<pass>@b.example",
		"https://a:********@b.example", "mysql://root:DB_PASS@b.example", "https://a.example:8443/@me",
		"https://" + draw(hexDigits, 32) + "@o1.sentry.example/1",
		"http://a.example:8080?to=bo@b.example", "http://a.example:8080#bo@b.example",
		"http://a.example?to=mailto:bob1@b.example", "http://[2001:db8::1]:80?to=bo@b.example",
		"jdbc:sqlserver://a.example:1433;user=bo@corp", "docker://redis:7.2-alpine@sha256:" + draw(hexDigits, 64),
		"mysql://benutzer:MeinPasswort@b.example", "mysql://usuario:tu_contrase%C3%B1a@b.example",
		"mysql://nom:mot-de-passe@b.example", "mysql://用户:密码@b.example",
		"Server=b.example;Password=sua_senha;", "ASIA" + "NMARKETREPORT019", "ASIA" + "PACIFICSOUTHEAST", "ASIA" + "PACIFICOFFICE234",
		"let a=1;password=input.password;", "https://a.example/?password=\xff",
	} {
		if found := Find(text); found != nil {
			t.Errorf("%q: got %v", text, found)
		}
	}
}

func TestAPartOfAKnownSecretIsMasked(t *testing.T) {
	value, known := drawer()(base62, 40), Known{}
	known.Add(value)
	if got := known.Mask("run " + value[:12] + "… or é" + value[30:]); got != "run [secret]… or é[secret]" {
		t.Errorf("got %q", got)
	}
}
