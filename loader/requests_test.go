package loader_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/loader"
)

func TestRequestsAreLoggedWithoutSecrets(t *testing.T) {
	t.Parallel()
	undeclared := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("an undeclared endpoint was reached") })
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			w.Header().Set("Location", "http://me:pw@"+r.Host+"/new?"+r.URL.RawQuery+"&access_token=drawn")
			w.WriteHeader(http.StatusSeeOther)
		case "/away":
			http.Redirect(w, r, undeclared+"/?"+r.URL.RawQuery, http.StatusFound)
		case "/broken":
			panic(http.ErrAbortHandler)
		case "/missing":
			w.WriteHeader(http.StatusNotFound)
		}
	})
	plugin := source{name: "p", endpoint: url, top: fmt.Sprintf("const url = %q;", url), body: `const key = context.config.apiKey;
		await fetch(url + "/missing?q=" + key);
		await fetch(url + "/bot/" + key + "/send");
		await fetch(url + "/?" + new URLSearchParams({ q: key, text: "\u001b[2J\n\u202e" }));
		await fetch(url + "/moved?q=" + encodeURIComponent(key), { method: "POST" });
		await fetch(url + "/away?q=" + encodeURIComponent(key)).catch(() => {});
		await fetch(url + "/broken", { method: "POST" }).catch(() => {});
		return "done";`}
	const config = `plugins: {p: {apiKey: 'opén sesame/~+#42'}}`
	s := newSession(t, config, loader.Options{AllowPrivateNetwork: true, LogRequests: true})
	s.install(plugin)
	s.wantResult("p", "", "done")
	var got []string
	shorten := strings.NewReplacer(undeclared[len("http://"):], "OTHER", url[len("http://"):], "HOST", "plugins.p.", "", `"`, "")
	for _, match := range regexp.MustCompile(`msg=request plugin=p (.*?)( reason=.+)? took=\d.*s\n`).FindAllStringSubmatch(s.logged(), -1) {
		got = append(got, shorten.Replace(match[1]))
	}
	if want := []string{
		"method=GET url=http://HOST/missing?q=[apiKey] status=404",
		"method=GET url=http://HOST/bot/[apiKey]/send status=200",
		"method=GET url=http://HOST/?q=[apiKey]&text=%1B%5B2J%0A%E2%80%AE status=200",
		"method=POST url=http://HOST/moved?q=[apiKey] status=303",
		"method=GET url=http://[secret]@HOST/new?q=[apiKey]&access_token=[secret] status=200",
		"method=GET url=http://HOST/away?q=[apiKey] status=302",
		"method=GET url=http://OTHER/?q=[apiKey] status=refused",
		"method=POST url=http://HOST/broken status=failed",
	}; !slices.Equal(got, want) || strings.Contains(s.logged(), "sesame") || !strings.Contains(s.logged(), "status=failed reason=") {
		t.Errorf("got\n%s\nin\n%s", strings.Join(got, "\n"), s.logged())
	}

	quiet := newSession(t, config, loader.Options{AllowPrivateNetwork: true})
	quiet.install(plugin)
	quiet.wantResult("p", "", "done")
	if strings.Contains(quiet.logged(), "/missing") {
		t.Errorf("without LogRequests, the log is\n%s", quiet.logged())
	}
}

func TestTheLogSaysThatItLacksATrustedPluginsRequests(t *testing.T) {
	t.Parallel()
	url := serve(t, func(http.ResponseWriter, *http.Request) {})
	for _, trust := range []string{"trusted", "sandboxed"} {
		s := newSession(t, "plugins: {p: {trust: "+trust+"}}", loader.Options{AllowPrivateNetwork: true, LogRequests: true})
		s.install(source{name: "p", trust: "trusted", endpoint: url, body: fmt.Sprintf("return String((await fetch(%q)).status);", url)})
		s.wantResult("p", "", "200")
		said, logged := strings.Contains(s.logged(), "requests are not logged"), strings.Contains(s.logged(), "status=200")
		if said != (trust == "trusted") || logged == said {
			t.Errorf("%s: the log is\n%s", trust, s.logged())
		}
	}
}
