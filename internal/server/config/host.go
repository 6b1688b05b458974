package config

import (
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
	Endpoints           []string
	AllowPrivateNetwork bool
	Timeout             time.Duration
	Memory              int64 // bytes
	Services            map[string]Service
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

func (r *reader) host(fields []yamlfile.Field) (host Host, err error) {
	for _, f := range fields {
		switch f.Name {
		case "endpoints":
			host.Endpoints, err = r.endpoints(f)
		case "allow_private_network":
			host.AllowPrivateNetwork, err = f.Boolean()
		case "timeout":
			host.Timeout, err = r.duration(f)
		case "memory":
			host.Memory, err = r.memory(f)
		case "services":
			host.Services, err = r.services(f)
		default:
			err = f.Errorf("unknown key; use endpoints, allow_private_network, timeout, memory or services. " +
				"If this `host` is the plugin's own setting, add a key such as `host.timeout: 60s` beside it")
		}
		if err != nil {
			return host, err
		}
	}
	return host, nil
}

func (r *reader) endpoints(list yamlfile.Field) ([]string, error) {
	var endpoints []string
	for _, f := range list.Items() {
		text, err := r.text(f)
		if err != nil {
			return nil, err
		}
		if _, err := plugin.ParseEndpoint(text); err != nil {
			return nil, f.Errorf("must be an http or https URL, or a host name without wildcards")
		}
		endpoints = append(endpoints, text)
	}
	return endpoints, nil
}

func (r *reader) duration(f yamlfile.Field) (time.Duration, error) {
	text, err := r.text(f)
	if err != nil {
		return 0, err
	}
	duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || duration <= 0 {
		return 0, f.Errorf("must be a time with its unit, such as 500ms, 60s or 5m")
	}
	return duration, nil
}

func (r *reader) memory(f yamlfile.Field) (int64, error) {
	text, err := r.text(f)
	if err != nil {
		return 0, err
	}
	text = strings.ToUpper(text)
	digits := strings.TrimRight(text, "MGIB")
	units := map[string]float64{"M": 1 << 20, "G": 1 << 30}
	number, _ := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if size := number * units[strings.TrimRight(text[len(digits):], "IB")]; size >= minMemory && size <= maxMemory {
		return int64(size), nil
	}
	return 0, f.Errorf("must be a size from 16MB to 64GB, such as 256MB")
}

func (r *reader) services(section yamlfile.Field) (map[string]Service, error) {
	fields, err := section.Fields()
	if err != nil {
		return nil, err
	}
	services := map[string]Service{}
	for _, f := range fields {
		if services[f.Name], err = r.service(f); err != nil {
			return nil, err
		}
	}
	return services, nil
}

func (r *reader) service(section yamlfile.Field) (Service, error) {
	var service Service
	fields, err := section.Fields()
	if err != nil {
		return service, err
	}
	for _, f := range fields {
		switch f.Name {
		case "url":
			service.URL, err = r.url(f)
		case "credential":
			service.Credential, err = r.secret(f)
		case "classification":
			service.Classification, err = classification(f)
		default:
			err = f.Errorf("unknown key; use url, credential or classification")
		}
		if err != nil {
			return service, err
		}
	}
	if service.Credential == "" || service.Classification == "" {
		return service, section.Errorf("a service needs a credential and a classification")
	}
	return service, nil
}

func (r *reader) url(f yamlfile.Field) (string, error) {
	text, err := r.text(f)
	if err != nil {
		return "", err
	}
	if parsed, err := url.Parse(text); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", f.Errorf("must be an http or https URL")
	}
	return text, nil
}
