package config

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/yamlfile"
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

func (r *reader) host(section yamlfile.Field) (Host, error) {
	var host Host
	if section.Node.Kind == yaml.ScalarNode && !section.IsNull() {
		return host, section.Errorf("`host` is reserved for the loader's own section, so a plugin's setting needs another name")
	}
	fields, err := section.Fields()
	if err != nil {
		return host, err
	}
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
			err = f.Errorf("unknown key; use endpoints, allow_private_network, timeout, memory or services")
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
		if _, err := manifest.ParseEndpoint(text); err != nil {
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
