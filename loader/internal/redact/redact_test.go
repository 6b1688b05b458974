package redact_test

import (
	"encoding/base64"
	"encoding/hex"
	"io"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/loader/internal/redact"
)

const key = `k3y/0f "the" w<a>rehouse+é`

func hiding(text string, wholeWord bool) *redact.Redactor {
	r := &redact.Redactor{}
	r.Hide(text, "[key]", wholeWord)
	return r
}

func TestEachSpellingIsHidden(t *testing.T) {
	for _, spelling := range []string{
		key, `K3Y/0F "THE" W<A>REHOUSE+é`, url.QueryEscape(key), url.PathEscape(key), url.QueryEscape(url.QueryEscape(key)),
		`k3y\/0f \"the\" w<a>rehouse+é`, `k3y/0f \"the\" w\u003ca\u003erehouse+é`, `k3y/0f &#34;the&#34; w&lt;a&gt;rehouse+é`,
		hex.EncodeToString([]byte(key)),
	} {
		if got := hiding(key, false).Redact("a " + spelling + " b"); got != "a [key] b" {
			t.Errorf("%s became %s", spelling, got)
		}
	}
	for _, user := range []string{"", ":", "a:", "ab:"} {
		basic := base64.StdEncoding.EncodeToString([]byte(user + key + ":"))
		if got := hiding(key, false).Redact(basic); !strings.Contains(got, "[key]") || len(got) > len("YWI6[key]xx==") {
			t.Errorf("after %q, the base64 became %s", user, got)
		}
	}
}

func TestAShortTextIsHiddenOnlyAsAWord(t *testing.T) {
	if got, want := hiding("main", true).Redact("main domain %20main Main"), "[key] domain %20[key] Main"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// pieces gives one of its texts at each read.
type pieces []string

func (p *pieces) Read(to []byte) (int, error) {
	if len(*p) == 0 {
		return 0, io.EOF
	}
	size := copy(to, (*p)[0])
	*p = (*p)[1:]
	return size, nil
}

func TestAStreamIsRedactedAsItsWholeTextIs(t *testing.T) {
	random, r := rand.New(rand.NewPCG(1, 2)), hiding(key, false)
	parts := []string{key, key[:9], key[9:], url.QueryEscape(key), "\n", "x", strings.Repeat("filler ", 30)}
	for range 300 {
		var text string
		for range random.IntN(12) {
			text += parts[random.IntN(len(parts))]
		}
		var from pieces
		for rest := text; rest != ""; {
			size := 1 + random.IntN(min(len(rest), 40))
			from, rest = append(from, rest[:size]), rest[size:]
		}
		var got strings.Builder
		if err := r.Copy(&got, &from); err != nil || got.String() != r.Redact(text) {
			t.Fatalf("%q became %q, %v", text, got.String(), err)
		}
	}
}

func TestAPausedStreamGoesOnUpToThePossibleStartOfASecret(t *testing.T) {
	from, service := io.Pipe()
	plugin, to := io.Pipe()
	go func() { _ = to.CloseWithError(hiding(key, false).Copy(to, from)) }()
	_, _ = io.WriteString(service, "so far "+key[:9])
	first := make([]byte, 100)
	size, _ := plugin.Read(first)
	go func() {
		_, _ = io.WriteString(service, key[9:]+".")
		_ = service.Close()
	}()
	if rest, _ := io.ReadAll(plugin); string(first[:size]) != "so far " || string(rest) != "[key]." {
		t.Errorf("got %q and then %q", first[:size], rest)
	}
}
