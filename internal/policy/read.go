package policy

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/triggerfish/triggerfish/internal/datadir/yamlfile"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

type field = yamlfile.Field

// Parse reads the contents that the file at path has, or had. Results and errors call it name.
func Parse(path, name string, content []byte) (*Policy, error) {
	p, err := read(path, source.NewFile(name, content))
	if err != nil {
		return nil, Error{err}
	}
	return p, nil
}

func read(path string, file *source.File) (*Policy, error) {
	if len(file.Raw) > MaxBytes {
		return nil, fmt.Errorf("the policy %s is larger than the limit of %d MiB", file.Name, MaxBytes>>20)
	} else if fault := file.NotText(); fault != nil {
		return nil, fmt.Errorf("%s:%d: %s. %s", file.Name, file.Lines().Position(fault.Start).Line, fault.Reason, fault.Remedy)
	}
	absolute, absErr := filepath.Abs(path)
	root, err := yamlfile.ParseOnly(file.Name, []byte(file.Text))
	if err := cmp.Or(absErr, err); err != nil {
		return nil, err
	}
	p := &Policy{path: absolute, name: file.Name, weights: map[string]int{}}
	// Weights and waivers name rules, which may come later in the file.
	var later []func() error
	afterRules := func(read reader) reader {
		return func(f field) error { later = append(later, func() error { return read(f) }); return nil }
	}
	err = readKeys(root, map[string]reader{
		"allow_trusted":   allowList(&p.allowTrusted, scalar(pluginName)),
		"allow_hosts":     allowList(&p.allowHosts, scalar(plugin.ParseAllowedHost)),
		"deny_packages":   list(&p.denyPackages, scalar(parsePackage)),
		"packages":        choice(&p.strictPackages, "default", "strict"),
		"unreached_files": choice(&p.ignoreUnreached, "scan", "ignore"),
		"weights":         afterRules(p.readWeights),
		"rules":           list(&p.custom, p.readRule),
		"registries":      allowList(&p.registries, p.readRegistry),
		"agent":           p.readAgent,
		"waivers":         afterRules(list(&p.waivers, p.readWaiver)),
	})
	for ; err == nil && len(later) > 0; later = later[1:] {
		err = later[0]()
	}
	return p, err
}

// reader takes the value of one key.
type reader func(field) error

func readKeys(section field, readers map[string]reader) error {
	fields, err := section.Fields()
	err = cmp.Or(err, yamlfile.CheckSpacing(fields...))
	for ; err == nil && len(fields) > 0; fields = fields[1:] {
		switch f := fields[0]; {
		case readers[f.Name] != nil:
			err = readers[f.Name](f)
		case section.Node.Style&yaml.FlowStyle != 0 && f.IsNull():
			err = f.Errorf("unknown key; between braces, put a value that has a comma in quotes, and a space after each colon")
		default:
			err = f.Errorf("unknown key; the keys here are %s", strings.Join(slices.Sorted(maps.Keys(readers)), ", "))
		}
	}
	return err
}

// scalar makes a reader of single values from a parser of their text.
func scalar[T any](parse func(string) (T, error)) func(field) (T, error) {
	return func(f field) (value T, err error) {
		switch {
		case !strings.HasPrefix(f.Node.ShortTag(), "!!") || f.Node.Anchor != "" && f.IsNull():
			return value, f.Errorf("quote a value that starts with ! or &")
		case f.Node.Kind != yaml.ScalarNode:
			return value, f.Errorf("must be a single value; quote one that has a colon, or starts with [ or {")
		case f.IsNull() || strings.TrimSpace(f.Node.Value) == "":
			return value, f.Errorf("is empty")
		}
		if value, err = parse(f.Node.Value); err != nil {
			err = f.Errorf("%w", err)
		}
		return value, err
	}
}

// into reads a single value into target.
func into[T any](target *T, parse func(string) (T, error)) reader {
	return func(f field) (err error) {
		*target, err = scalar(parse)(f)
		return err
	}
}

func anyText(text string) (string, error) { return strings.TrimSpace(text), nil }

func pluginName(name string) (string, error) { return name, plugin.CheckName(name) }

func choice(isSecond *bool, first, second string) reader {
	return func(f field) error {
		chosen, err := f.OneOf(first, second)
		*isSecond = chosen == second
		return err
	}
}

func list[List ~[]T, T any](target *List, read func(field) (T, error)) reader {
	return func(f field) error {
		if f.Node.Kind != yaml.SequenceNode && !f.IsNull() {
			return f.Errorf("must be a list: write [a, b], or lines that start with a dash and a space")
		}
		*target = List{}
		for _, item := range f.Items() {
			value, err := read(item)
			if err != nil {
				return err
			}
			*target = append(*target, value)
		}
		return nil
	}
}

// allowList does not guess whether a key with no value allows everything or nothing.
func allowList[List ~[]T, T any](target *List, read func(field) (T, error)) reader {
	return func(f field) error {
		if f.IsNull() {
			return f.Errorf("is empty: write [] to allow none, or leave the key out to allow any")
		}
		return list(target, read)(f)
	}
}

// parsePackage leaves Range empty for a name alone.
func parsePackage(entry string) (lockfile.Specifier, error) {
	specifier, err := lockfile.Specifier{Name: entry}, error(nil)
	if name := packageName(entry); name != "" {
		specifier = lockfile.Specifier{Name: name, Range: entry[len(name)+1:]}
		_, err = plugin.ParseVersion(specifier.Range)
	}
	if err != nil || !lockfile.ValidName(specifier.Name) {
		return specifier, fmt.Errorf("%q is not a package: write its name, or its name and one exact version, as in left-pad@1.3.0", entry)
	}
	return specifier, nil
}

func (p *Policy) readAgent(section field) error {
	return readKeys(section, map[string]reader{
		"install": func(f field) (err error) {
			p.agent.install, err = f.OneOf(installAny, installInstalled, installNone)
			return err
		},
		"paths": allowList(&p.agent.paths, scalar(p.directory)),
		"hosts": allowList(&p.agent.hosts, scalar(plugin.ParseAllowedHost)),
		"settings": func(f field) error {
			gets, err := f.Boolean()
			p.agent.noSettings = !gets
			return err
		},
	})
}

// directory takes a relative path to start at the policy's own directory.
func (p *Policy) directory(path string) (string, error) {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(p.path), path)
	}
	return filepath.Clean(path), nil
}

func (p *Policy) readRegistry(entry field) (registry Registry, err error) {
	if entry.Node.Kind != yaml.MappingNode {
		return registry, entry.Errorf("must be an entry such as {url: \"https://reef.example\"}")
	}
	err = readKeys(entry, map[string]reader{"url": into(&registry.Location, p.location), "key": into(&registry.Key, publicKey)})
	switch {
	case err != nil:
	case registry.Location == "":
		err = entry.Errorf("has no url")
	case slices.ContainsFunc(p.registries, func(r Registry) bool { return SameRegistry(r.Location, registry.Location) }):
		err = entry.Errorf("that registry is listed already")
	}
	return registry, err
}

// location does not quote a URL, which may hold a password.
func (p *Policy) location(text string) (string, error) {
	if !strings.Contains(text, "://") {
		return p.directory(text)
	}
	if site, err := url.Parse(text); err == nil && site.Scheme == "file" && site.Host == "" {
		return p.directory(filepath.FromSlash(site.Path))
	} else if err == nil && (site.Scheme == "https" || site.Scheme == "http") {
		if _, err := plugin.EndpointOf(site); err == nil {
			return (&url.URL{Scheme: site.Scheme, Host: site.Host, Path: site.Path}).String(), nil
		}
	}
	return "", fmt.Errorf("must be a URL that starts with https://, or a directory")
}

func publicKey(text string) (string, error) {
	const keyBytes = 42
	if key, err := base64.StdEncoding.DecodeString(text); err != nil || len(key) != keyBytes || string(key[:2]) != "Ed" {
		return "", fmt.Errorf("must be a minisign public key: the 56 characters, starting with RW, on the second line of its file")
	}
	return text, nil
}
