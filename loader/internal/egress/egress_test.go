package egress

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/server/config"
)

func granted(entries ...string) (list plugin.Endpoints) {
	for _, entry := range entries {
		endpoint, _ := plugin.ParseGrant(entry)
		list = append(list, endpoint)
	}
	return list
}

func open(entries ...string) Policy {
	return Policy{Endpoints: granted(entries...), PrivateNetworks: config.AllNetworks}
}

func newClient(t *testing.T, policy Policy) *Client {
	t.Helper()
	client, err := New(policy)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

// serve starts a server that counts its requests, redirects to ?to=, and else echoes credentials.
func serve(t *testing.T) (url string, requests *atomic.Int32) {
	requests = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, r.Header.Get("Authorization")+r.Header.Get("Cookie")+r.Referer())
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestRefusedRequestsReachNoServer(t *testing.T) {
	declared, _ := serve(t)
	other, requests := serve(t)
	byName := strings.Replace(other, "127.0.0.1", "localhost", 1)
	for name, c := range map[string]struct {
		policy            Policy
		method, url, want string
	}{
		"no endpoints":     {open(), "GET", other, "undeclared endpoint"},
		"another port":     {open(declared), "GET", other + "/?key=hunter2", "undeclared endpoint"},
		"another name":     {open(other), "GET", byName, "undeclared endpoint"},
		"as user info":     {open(declared), "GET", declared + "@" + strings.TrimPrefix(other, "http://"), "undeclared endpoint"},
		"by redirect":      {open(declared), "GET", declared + "/?to=" + other, "redirect to " + other},
		"down from https":  {open(strings.Replace(other, "http", "https", 1)), "GET", other, "undeclared endpoint"},
		"a tunnel":         {open(other), "CONNECT", other, "CONNECT"},
		"a file":           {open(declared), "GET", declared + "/?to=file://" + t.TempDir(), `scheme "file"`},
		"loopback":         {Policy{Endpoints: granted(other)}, "GET", other, "--allow-private-network"},
		"loopback by name": {Policy{Endpoints: granted(byName)}, "GET", byName, "--allow-private-network"},
	} {
		_, err := newClient(t, c.policy).Do(t.Context(), Request{Method: c.method, URL: c.url, Header: http.Header{}})
		if !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
	if n := requests.Load(); n != 0 {
		t.Errorf("the server got %d requests", n)
	}
}

func TestCredentialsFollowARedirectOnlyWithinItsOrigin(t *testing.T) {
	first, _ := serve(t)
	second, _ := serve(t)
	client := newClient(t, open(first, second))
	for to, want := range map[string]string{first: "tokencrumb", second: ""} {
		header := http.Header{"Authorization": {"token"}, "Cookie": {"crumb"}}
		response, err := client.Do(t.Context(), Request{Method: "GET", URL: first + "/?to=" + to, Header: header})
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if string(got) != want {
			t.Errorf("%s got %q, want %q", to, got, want)
		}
	}
}

func TestHTTPSChecksTheCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	policy := open(strings.TrimPrefix(server.URL, "https://"))
	request := Request{Method: "GET", URL: server.URL, Header: http.Header{}}
	if _, err := newClient(t, policy).Do(t.Context(), request); err == nil ||
		!strings.Contains(err.Error(), "NODE_EXTRA_CA_CERTS or DENO_CERT") {
		t.Errorf("got %v", err)
	}

	client := newClient(t, policy)
	client.roots = server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	response, err := client.Do(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	if response.Proto != "HTTP/2.0" {
		t.Errorf("got %s", response.Proto)
	}
}
