package config

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/triggerfish/triggerfish/internal/datadir/yamlfile"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
)

// These bound what anchors that repeat or contain each other can expand to.
const (
	maxValues = 100_000
	maxDepth  = 32
)

// Settings is the part of a plugin's entry that may hold secrets, with ${NAME} expanded.
type Settings struct {
	// Values become the plugin's context.config.
	Values map[string]any
	Host   Host
	// Secrets are the texts that must not be shown.
	Secrets map[string]Secret
}

// Settings reads the named plugin's settings and `host` section. Without an entry they are empty.
// lookUp resolves the NAME of a `secret:NAME`, and may be nil.
func (f *File) Settings(name string, lookUp func(name string) (string, error)) (Settings, error) {
	return f.entries[name].read(&reader{lookUp: lookUp})
}

// Check returns what Settings would find wrong, short of looking up a secret.
func (f *File) Check(name string) error {
	_, err := f.entries[name].read(&reader{dryRun: true})
	if errors.Is(err, errNotLookedUp) {
		return nil
	}
	return err
}

// ListsEndpoints reports whether the named plugin's entry has host.endpoints, be it an empty list.
// It is also true if the section cannot be read, so that Settings gets to say why.
func (f *File) ListsEndpoints(name string) bool {
	fields, err := f.entries[name].hostFields()
	return err != nil || slices.ContainsFunc(fields, func(f yamlfile.Field) bool { return f.Name == "endpoints" && !f.IsNull() })
}

func (e entry) read(r *reader) (Settings, error) {
	r.secrets = map[string]Secret{}
	settings := Settings{Secrets: r.secrets}
	fields, err := e.hostFields()
	if err == nil {
		settings.Host, err = r.host(fields)
	}
	if err == nil {
		r.hosts = plugin.ParseEndpoints(settings.Host.Endpoints)
		settings.Values, err = r.object(e.settings)
	}
	return settings, err
}

// reader expands one entry's values, and collects its secrets.
type reader struct {
	lookUp  func(name string) (string, error)
	dryRun  bool
	secrets map[string]Secret
	// hosts are the entry's host.endpoints.
	hosts  plugin.Endpoints
	values int
}

func (r *reader) object(fields []yamlfile.Field) (map[string]any, error) {
	object := make(map[string]any, len(fields))
	for _, f := range fields {
		var err error
		if object[f.Name], err = r.value(f); err != nil {
			return nil, err
		}
	}
	return object, nil
}

// value returns f as JSON would hold it.
func (r *reader) value(f yamlfile.Field) (any, error) {
	r.values++
	if r.values > maxValues || f.Depth > maxDepth {
		return nil, f.Errorf("is past the limit of %d values, nested %d levels deep", maxValues, maxDepth)
	}
	switch f.Node.Kind {
	case yaml.MappingNode:
		fields, err := f.Fields()
		if err != nil {
			return nil, err
		}
		return r.object(fields)
	case yaml.SequenceNode:
		list := make([]any, len(f.Node.Content))
		for i, item := range f.Items() {
			var err error
			if list[i], err = r.value(item); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	switch f.Node.ShortTag() {
	case "!!null":
		return nil, nil
	case "!!bool":
		return f.Boolean()
	}
	text, err := r.secret(f)
	if number, ok := asNumber(f.Node); ok {
		return number, err
	}
	return text, err
}

// identifier matches what only looks like a number: 007, or a telephone number.
var identifier = plaintext.Pattern(`^([-+]?0[\d_]|\+\d{7})`)

// asNumber also leaves as text what JSON or JavaScript would change: .inf, or twenty digits.
func asNumber(node *yaml.Node) (json.Number, bool) {
	var number float64
	if tag := node.ShortTag(); tag != "!!int" && tag != "!!float" || identifier().MatchString(node.Value) ||
		node.Decode(&number) != nil || math.IsNaN(number) || math.Abs(number) >= 1<<53 {
		return "", false
	}
	if json.Valid([]byte(node.Value)) {
		return json.Number(node.Value), true
	}
	return json.Number(strconv.FormatFloat(number, 'f', -1, 64)), true
}
