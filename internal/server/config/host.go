package config

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/triggerfish/triggerfish/internal/datadir/yamlfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
)

const (
	minMemory = 16 << 20
	maxMemory = 64 << 30
)

// Host is what the operator tells the loader about a plugin. Limits that were left out are zero.
type Host struct {
	// Endpoints may be templates, which the entry's own settings fill.
	Endpoints plugin.Endpoints
	// PrivateNetworks are the ranges of allow_private_network.
	PrivateNetworks []netip.Prefix
	Timeout         time.Duration
	Memory          int64 // bytes
	Services        map[string]Service
}

// Service is a system that an inline snippet may reach as the user.
type Service struct {
	// URL is empty for a service that only hands out its credential.
	URL, Credential, Classification string
}

var hostKeys = []string{"endpoints", "allow_private_network", "timeout", "memory", "services"}

// giveHostToPlugin makes `host` a setting if it is the plugin's own. Only then is a key such as `host.timeout` ours:
// elsewhere it has always been a setting.
func (e *entry) giveHostToPlugin() {
	var ours, theirs []yamlfile.Field
	for _, f := range e.settings {
		if key, isDotted := strings.CutPrefix(f.Name, "host."); isDotted && slices.Contains(hostKeys, key) {
			f.Name = key
			ours = append(ours, f)
		} else {
			theirs = append(theirs, f)
		}
	}
	if e.host != nil && isOwnSetting(*e.host, len(ours) > 0) {
		theirs = append(theirs, *e.host)
		e.settings, e.hostKeys, e.host = theirs, ours, nil
	}
}

// isOwnSetting tells a plugin's own `host` from the loader's section, which has one of our keys unless those are written out beside it.
func isOwnSetting(host yamlfile.Field, oursAreBeside bool) bool {
	if host.Node.Kind != yaml.MappingNode {
		return !host.IsNull()
	}
	fields, _ := host.Fields() // reading it as ours reports what is wrong
	hasOther := slices.ContainsFunc(fields, func(f yamlfile.Field) bool { return !slices.Contains(hostKeys, f.Name) })
	hasOurs := slices.ContainsFunc(fields, func(f yamlfile.Field) bool {
		return slices.Contains(hostKeys, strings.ToLower(strings.TrimSpace(f.Name)))
	})
	return hasOther && (oursAreBeside || !hasOurs)
}

func (e entry) hostFields() ([]yamlfile.Field, error) {
	if e.host == nil {
		return e.hostKeys, nil
	}
	return e.host.Fields()
}

func (r *reader) host(fields []yamlfile.Field) (host Host) {
	for _, f := range fields {
		var err error
		switch f.Name {
		case "endpoints":
			host.Endpoints = r.endpoints(f)
		case "allow_private_network":
			host.PrivateNetworks = r.privateNetworks(f)
		case "timeout":
			host.Timeout, err = time.ParseDuration(strings.ReplaceAll(r.text(f), " ", ""))
			if err != nil || host.Timeout <= 0 {
				err = f.Errorf("must be a time with its unit, such as 500ms, 60s or 5m")
			}
		case "memory":
			host.Memory = r.memory(f)
		case "services":
			host.Services = map[string]Service{}
			for _, section := range r.fields(f) {
				host.Services[section.Name] = r.service(section)
			}
		default:
			err = f.Errorf("unknown key; use endpoints, allow_private_network, timeout, memory or services. " +
				"If this `host` is the plugin's own setting, add a key such as `host.timeout: 60s` beside it")
		}
		r.fail(err)
	}
	return host
}

func (r *reader) memory(f yamlfile.Field) int64 {
	text := strings.ToUpper(r.text(f))
	digits := strings.TrimRight(text, "MGIB")
	units := map[string]float64{"M": 1 << 20, "G": 1 << 30}
	number, _ := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if size := number * units[strings.TrimRight(text[len(digits):], "IB")]; size >= minMemory && size <= maxMemory {
		return int64(size)
	}
	r.fail(f.Errorf("must be a size from 16MB to 64GB, such as 256MB"))
	return 0
}

func (r *reader) service(section yamlfile.Field) (service Service) {
	for _, f := range r.fields(section) {
		var err error
		switch f.Name {
		case "url":
			service.URL = r.url(f)
		case "credential":
			service.Credential = r.secret(f)
		case "classification":
			service.Classification, err = classification(f)
		default:
			err = f.Errorf("unknown key; use url, credential or classification")
		}
		r.fail(err)
	}
	if service.Credential == "" || service.Classification == "" {
		r.fail(section.Errorf("a service needs a credential and a classification"))
	}
	return service
}

func (r *reader) url(f yamlfile.Field) string {
	text := r.text(f)
	if parsed, err := url.Parse(text); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		r.fail(f.Errorf("must be an http or https URL"))
	}
	return text
}
