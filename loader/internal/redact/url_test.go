package redact

import (
	"strings"
	"testing"
)

func TestRedactURL(t *testing.T) {
	var r Redactor
	r.Hide(`o p/e"n+s&e`, "[odd]", false)
	r.Hide("half%41way", "[percent]", false)
	r.Hide("api_key", "[name]", true)
	token := "ghp_" + strings.Repeat("aB3xK9mQ2", 4)
	for url, want := range map[string]string{
		"/a%2Fb/50%off?q=a+b%20c&page=2&x=%4":       "/a%2Fb/50%off?q=a+b%20c&page=2&x=%4",
		"/o%20p/e%22n+s&e/%41":                      "/[odd]/%41",
		"/?q=%6f+p%2fe%22n%2Bs%26e&a=1":             "/?q=[odd]&a=1",
		"/half%41way":                               "/[percent]",
		"/?token=half%41way":                        "/?token=[percent]",
		"/?token=o%20p/e%22n+s&e&a=1":               "/?token=[odd]&a=1",
		"/?api_key=drawn&a=1":                       "/?[name]=[secret]&a=1",
		"/?a=1&%70assword=ab%26cd;e&token=&b=2":     "/?a=1&%70assword=[secret]&token=&b=2",
		"/#access_token=drawn":                      "/#access_token=[secret]",
		"/?next=%2Fin%3Ftoken%3Ddrawn%26a%3D1":      "/?next=%2Fin%3Ftoken%3D[secret]%26a%3D1",
		"/" + token + "/a":                          "/[secret]/a",
		"/" + strings.Replace(token, "_", "%5F", 1): "/[secret]",
	} {
		url, want = "https://a.test"+url, "https://a.test"+want
		if got := r.RedactURL(url); got != want {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
	if got := r.RedactURL("https://me:a%2Fb@a.test/@me"); got != "https://[secret]@a.test/@me" {
		t.Errorf("got %s", got)
	}
}
