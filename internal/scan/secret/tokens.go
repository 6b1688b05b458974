package secret

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// A provider's tokens begin with one of its prefixes, and go on for at least length characters.
type provider struct {
	what     string
	prefixes []string
	length   int
}

func of(what, prefixes string, length int) provider {
	return provider{what, strings.Fields(prefixes), length}
}

// providers has a longer prefix before a shorter one that it begins with.
var providers = []provider{
	of("an Anthropic key", "sk-ant-", 32),
	of("an OpenRouter key", "sk-or-", 32),
	of("an API key", "sk-", 32), // OpenAI's form, which many have taken up
	of("a Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_", 20),
	of("a webhook's signing secret", "whsec_", 24),
	of("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 30),
	of("a GitLab token", "glpat- gldt- glrt- glptt-", 20),
	of("a Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", 20),
	of("an AWS access key", "AKIA ASIA", 16),
	of("a Google key", "AIza GOCSPX- ya29.", 28),
	of("an npm token", "npm_", 36),
	of("a PyPI token", "pypi-AgE", 40),
	of("a RubyGems key", "rubygems_", 40),
	of("a Docker Hub token", "dckr_pat_ dckr_oat_", 24),
	of("a Hugging Face token", "hf_", 30),
	of("an NVIDIA key", "nvapi-", 60),
	of("a Groq key", "gsk_", 40),
	of("an xAI key", "xai-", 60),
	of("a Perplexity key", "pplx-", 40),
	of("a Replicate token", "r8_", 30),
	of("a Pinecone key", "pcsk_", 40),
	of("a Tavily key", "tvly-", 28),
	of("a LangSmith key", "lsv2_pt_ lsv2_sk_", 32),
	of("a SendGrid key", "SG.", 60),
	of("a Brevo key", "xkeysib-", 60),
	of("a Mailgun key", "key-", 32),
	of("a Resend key", "re_", 32),
	of("a Twilio key", "SK", 32),
	of("a Shopify token", "shpat_ shpss_ shpca_ shppa_", 32),
	of("a Square token", "sq0atp- sq0csp-", 22),
	of("a Supabase key", "sbp_ sb_secret_", 28),
	of("a PlanetScale token", "pscale_tkn_ pscale_pw_ pscale_oauth_", 32),
	of("a Neon key", "napi_", 40),
	of("a DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", 60),
	of("a Netlify token", "nfp_", 32),
	of("a Databricks token", "dapi", 32),
	of("a Vault token", "hvs. hvb.", 24),
	of("a Doppler token", "dp.pt. dp.st. dp.sa.", 36),
	of("a 1Password token", "ops_eyJ", 60),
	of("a Tailscale key", "tskey-", 28),
	of("a Pulumi token", "pul-", 40),
	of("a Grafana token", "glsa_ glc_", 32),
	of("a Sentry token", "sntrys_ sntryu_", 40),
	of("a New Relic key", "NRAK-", 27),
	of("a Postman key", "PMAK-", 50),
	of("an Atlassian token", "ATATT3", 60),
	of("a Linear key", "lin_api_", 36),
	of("a Notion token", "ntn_ secret_", 40),
	of("a Figma token", "figd_", 36),
	of("a HubSpot token", "pat-na1- pat-eu1-", 36),
	of("a Mapbox token", "sk.eyJ", 60),
	of("an age key", "AGE-SECRET-KEY-1", 58),
}

// minToken is the length of the shortest, an AWS access key. What is longer than maxToken is a payload, whatever it begins with.
const minToken, maxToken = 20, 1000

var (
	telegramToken = plaintext.Pattern(`^AA[\w-]{32,33}$`)
	suffixedToken = plaintext.Pattern(`^(?:[0-9a-f]{32}-us\d\d?|pat\w{14}\.[0-9a-f]{64}|\w{14}\.atlasv1\.[\w-]{60,}|[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38})$`)
)

func tokens(text string) (found []Secret) {
	// Any token covers one of the bytes that are looked at.
	for at := minToken - 1; at < len(text); at += minToken {
		start, end := wordAround(text, at, len(text))
		if end-start >= minToken {
			if start > 0 && text[start-1] == '\\' { // the n of an escaped line break
				start++
			}
			word := strings.TrimRight(text[start:end], ".")
			if what := tokenKind(word, text[max(0, start-9):start]); what != "" {
				found = append(found, Secret{what, start, start + len(word)})
			}
		}
		at = end
	}
	return found
}

// wordAround returns the run of a token's characters at an offset, as far as reach to either side.
func wordAround(text string, at, reach int) (start, end int) {
	start, end = at, at
	for end < min(len(text), at+reach) && isTokenByte(text[end]) {
		end++
	}
	for end > at && start > max(0, at-reach) && isTokenByte(text[start-1]) {
		start--
	}
	return start, end
}

func isTokenByte(b byte) bool { return plaintext.IsWord(b) || b == '.' }

func tokenKind(word, before string) string {
	if !strings.ContainsAny(word, "0123456789_-") && !strings.HasPrefix(word, "A") && !strings.HasPrefix(word, "hv") {
		return "" // most long words are identifiers
	}
	if p, body := providerOf(word); p != nil {
		if len(body) >= p.length && p.fits(body) && isRandom(body) {
			return p.what
		}
		return ""
	}
	switch {
	case strings.HasPrefix(word, "eyJ"):
		return webToken(word)
	case len(word) < 34 || !isRandom(word):
	case strings.HasPrefix(word, "AA") && len(before) == 9 && strings.Trim(before, "0123456789") == ":" && telegramToken().MatchString(word):
		return "a Telegram bot's token"
	case strings.ContainsAny(word, ".-") && suffixedToken().MatchString(word):
		return "an API token"
	}
	return ""
}

func providerOf(word string) (*provider, string) {
	for i, p := range providers {
		for _, prefix := range p.prefixes {
			if body, ok := strings.CutPrefix(word, prefix); ok {
				return &providers[i], body
			}
		}
	}
	return nil, ""
}

// fits holds a token whose prefix could begin any word to its exact form.
func (p *provider) fits(body string) bool {
	switch p.prefixes[0] {
	case "AKIA":
		return len(body) == p.length && body == strings.ToUpper(body) && !strings.ContainsAny(body, "_-.")
	case "SK", "key-", "dapi":
		return len(body) <= p.length+2 && strings.Trim(body, "0123456789abcdef-") == ""
	case "re_":
		return body[8] == '_'
	}
	return true
}

// webToken passes over a JSON Web Token that is unsigned, is Supabase's key for browsers, or is the usual sample.
func webToken(word string) string {
	parts := strings.Split(word, ".")
	if len(parts) != 3 || len(parts[2]) < 40 || !isRandom(parts[2]) {
		return ""
	}
	var claims struct{ Role, Sub any }
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	if json.Unmarshal(payload, &claims) != nil || claims.Role == "anon" || claims.Sub == "1234567890" {
		return ""
	}
	return "a signed web token"
}

var publicPrefixes = strings.Fields("pk_ pk- pk. pub_ pub- phc_ sb_publishable_ public_ public-")

// IsKey reports whether the word around an offset has the form of a key, be it a secret, a placeholder or one that is meant to be public.
func IsKey(text string, at int) bool {
	start, end := wordAround(text, at, maxToken)
	word := text[start:end]
	if len(word) >= maxToken {
		return false
	} else if p, body := providerOf(word); p != nil && len(body) >= p.length && p.fits(body) {
		return true
	}
	return slices.ContainsFunc(publicPrefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) }) ||
		strings.HasPrefix(word, "eyJ") && strings.Count(word, ".") == 2 || strings.HasPrefix(word, "AAAA") && strings.Contains(text[max(0, start-20):start], "ssh-")
}
