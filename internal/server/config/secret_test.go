package config

import "testing"

func TestWhichSettingsAreSecret(t *testing.T) {
	for name, value := range map[string]string{
		"TEAM": "north-team", "SITE": "https://wiki.example/rest/api/v2", "HOOK": "https://wiki.example/T0AB/x81Kq0", "DB_PASSWORD": "tangerine",
	} {
		t.Setenv(name, value)
	}
	for _, c := range []struct {
		setting, text string
		want          Secrecy
	}{
		{"folder: Inbox/Later", "Inbox/Later", Ordinary},
		{"api_key: abcd", "abcd", Credential},
		{"auth: {value: abcd}", "abcd", Credential},
		{"pin: 4711", "4711", Credential},
		{`login: "${DB_PASSWORD}"`, "tangerine", Credential},
		{`login: "${TEAM}:${DB_PASSWORD}"`, "north-team", FromVariable},
		{"link: postgres://app:Zq8vLm2xTp@db.internal/app", "Zq8vLm2xTp", Credential},
		{"authorization: Bearer abcd", "abcd", Credential},
		{`team: "${TEAM}"`, "north-team", FromVariable},
		{`site: "${SITE}"`, "https://wiki.example/rest/api/v2", Ordinary},
		{`site: "${HOOK}"`, "https://wiki.example/T0AB/x81Kq0", FromVariable},
	} {
		_, settings, err := weather(t, "plugins:\n  weather:\n    host: {endpoints: [https://wiki.example]}\n    "+c.setting)
		if got, hidden := settings.Secrets[c.text]; err != nil || !hidden || got.Secrecy != c.want {
			t.Errorf("%s: got %v, %v, want %d for %q", c.setting, settings.Secrets, err, c.want, c.text)
		}
	}
}
