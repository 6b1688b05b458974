package plugin

import "testing"

func TestParseEndpoint(t *testing.T) {
	for entry, want := range map[string]string{
		"https://API.example:443/v1": "api.example",
		"ws://api.example:80":        "http://api.example",
		"api.example:8443":           "api.example:8443",
		"bücher.example":             "xn--bcher-kva.example",
		"*.example":                  "",
		"ftp://api.example":          "",
		"api.example:70000":          "",
		"":                           "",
	} {
		if got, err := ParseEndpoint(entry); (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%q: got %q, %v; want %q", entry, got, err, want)
		}
	}
}

func TestAllowedNeedsHostPortAndNoStepDown(t *testing.T) {
	declared := []string{"api.example", "http://plain.example:8080", "*.example"}
	for target, want := range map[Endpoint]bool{
		{"api.example", 443, true}:     true,
		{"api.example", 443, false}:    false,
		{"api.example", 8443, true}:    false,
		{"sub.api.example", 443, true}: false,
		{"plain.example", 8080, true}:  true,
	} {
		if got := Allowed(declared, target); got != want {
			t.Errorf("%s: got %t", target, got)
		}
	}
}

func TestCheckName(t *testing.T) {
	for name, valid := range map[string]bool{"a": true, "my-tool2": true, "": false, "2a": false, "a_b": false, "a/../b": false,
		"index": false} {
		if err := CheckName(name); (err == nil) != valid {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
