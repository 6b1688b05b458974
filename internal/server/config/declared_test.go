package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

func TestCheckFindsWhatALoadWouldShortOfASecret(t *testing.T) {
	site := plugin.Setting{Parameter: plugin.Parameter{Name: "site", Type: "string", Required: true}, Schema: []byte(`{"maxLength": 4}`)}
	m := &plugin.Manifest{DeclaredEndpoints: []string{"{site}.a.example"}, Settings: []plugin.Setting{site}}
	for entry, want := range map[string]string{
		"":                            "<nil>",
		"enabled: true":               "p needs settings",
		"enabled: true, site: longer": "plugins.p.site: site must have a length",
		"enabled: true, site: a/":     "plugins.p.site: it fills the endpoint",
		"enabled: true, site: 'secret:a', host: {endpoints: ['{site}.b.example']}": "<nil>",
	} {
		file, err := load(t, "plugins: {p: {"+entry+"}}")
		if err == nil {
			err = file.Check("p", m)
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
}

func TestALabelOfAGrantedHostIsNoSecret(t *testing.T) {
	t.Setenv("SITE", "acme")
	for endpoint, want := range map[string]Secrecy{"acme.jira.example": Ordinary, "{site}.jira.example": Ordinary, "a.example": FromVariable} {
		_, settings, err := weather(t, `plugins: {weather: {site: "${SITE}", host: {endpoints: ["`+endpoint+`"]}}}`)
		if got := settings.Secrets["acme"].Secrecy; err != nil || got != want {
			t.Errorf("%s: got %v, %v", endpoint, got, err)
		}
	}
}
