package analyzer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/text/secret"
	"github.com/triggerfish/triggerfish/scoring"
)

const chosenAtRunTime, undeclared = "(chosen at run time)", " (undeclared)"

// Compare lists how next differs from previous, with what asks for more first. It never returns nil.
func Compare(previous, next *Result) []Change {
	c := comparison{more: []Change{}, next: next}
	// Nothing is taken as granted to a version whose manifest cannot be read.
	was := cmp.Or(previous.Manifest, &Manifest{Trust: plugin.Sandboxed})
	if now := next.Manifest; now != nil {
		c.changed("trust", was.Trust, now.Trust, now.Trust == plugin.Trusted, next.places["trust"])
		c.changed("classification", was.Classification, now.Classification, true, next.places["classification"])
	} else if previous.Manifest != nil {
		c.changed("trust", was.Trust, "(cannot be read)", true, Location{})
	}
	always, never := func(string) bool { return true }, func(string) bool { return false }
	granted := plugin.Declared(was)
	c.differ("host", hosts(previous), hosts(next), func(host string) bool { return isWider(host, granted, next.Manifest) })
	c.differ("setting", settings(previous), settings(next), never)
	c.differ("rule", firedRules(previous), firedRules(next), always)
	for _, kind := range []string{"env", "file", "config", "import"} {
		c.differ(kind, capabilities(previous, kind), capabilities(next, kind), never)
	}
	before, after := packageVersions(previous), packageVersions(next)
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		c.changed("package", before[name], after[name], false, Location{})
	}
	c.differ("use", criticalUses(previous), criticalUses(next), always)
	c.compareCode(previous)
	c.differ("tool", tools(previous), tools(next), never)
	c.compareTools(previous.Tools)
	c.changed("systemPrompt", previous.SystemPrompt, next.SystemPrompt, false, next.places["systemPrompt"])

	return append(c.more, c.others...)
}

type comparison struct {
	more, others []Change
	next         *Result
}

// things are what a plugin has of one kind, each with its place if it has one.
type things map[string]Location

func (c *comparison) changed(kind, from, to string, asksMore bool, at Location) {
	if from == to {
		return
	}
	change := Change{Kind: kind, From: secret.Mask(from), To: secret.Mask(to), AsksMore: asksMore, Location: cmp.Or(at, entryStart)}
	if asksMore {
		c.more = append(c.more, change)
	} else {
		c.others = append(c.others, change)
	}
}

func (c *comparison) differ(kind string, from, to things, asksMore func(added string) bool) {
	for _, name := range slices.Sorted(maps.Keys(to)) {
		if _, had := from[name]; !had {
			c.changed(kind, "", name, asksMore(name), to[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(from)) {
		if _, has := to[name]; !has {
			c.changed(kind, name, "", false, Location{})
		}
	}
}

func (c *comparison) compareTools(previous []Tool) {
	was := map[string]Tool{}
	for _, tool := range previous {
		was[tool.Name] = tool
	}
	for _, tool := range c.next.Tools {
		c.compareClaims(was[tool.Name], tool)
		if old, had := was[tool.Name]; had {
			name, at := tool.Name+": ", c.next.places["tool "+tool.Name]
			c.changed("toolDescription", name+old.Description, name+tool.Description, false, at)
			c.changed("toolParameters", name+string(old.InputSchema), name+string(tool.InputSchema), false, at)
		}
	}
}

// places finds, while the trees are at hand, where the things that Compare speaks of are written.
func (a *analysis) places() things {
	places := things{}
	note := func(name string, value *manifest.Value) {
		if value != nil {
			places[name] = value.Place.Span().Location()
		}
	}
	if a.Manifest == nil {
		return places
	}
	note("trust", a.Exports.Manifest.Field("trust"))
	note("classification", a.Exports.Manifest.Field("classification"))
	note("systemPrompt", a.Exports.Prompt)
	for i, entry := range a.Manifest.DeclaredEndpoints {
		places["host "+entry] = a.EndpointPlaces[i].Span().Location()
	}
	note("settings", a.Exports.Manifest.Field("settings"))
	for _, tool := range cmp.Or(a.Exports.Tools, &manifest.Value{}).Items {
		if name, named := cmp.Or(tool.Field("name"), &manifest.Value{}).Plain.(string); named {
			note("tool "+name, tool.Field("description"))
		}
	}
	return places
}

// hosts tells the undeclared from the declared, so that declaring one, which opens the sandbox to it, is a change.
func hosts(scan *Result) things {
	found := things{}
	if scan.Manifest != nil {
		defaults := plugin.Defaults(scan.Manifest)
		for _, entry := range scan.Manifest.DeclaredEndpoints {
			endpoint, err := plugin.ParseEndpoint(entry)
			if err != nil {
				found[entry] = scan.places["host "+entry]
				continue
			}
			for _, host := range endpoint.WithDefaults(defaults) {
				found[host.String()] = scan.places["host "+entry]
			}
		}
	}
	for _, capability := range scan.Capabilities {
		switch {
		case capability.Kind != "host" || capability.Declared:
		case capability.Name == "":
			found[chosenAtRunTime] = capability.Location
		default:
			found[capability.Name+undeclared] = capability.Location
		}
	}
	return found
}

// isWider reports whether a new host, as hosts names it, lets a plugin reach more than it was granted.
func isWider(host string, granted plugin.Endpoints, now *Manifest) bool {
	name, isUndeclared := strings.CutSuffix(host, undeclared)
	endpoint, err := plugin.ParseEndpoint(name)
	if host == chosenAtRunTime || isUndeclared && endpoint.IsFromSetting() {
		return now == nil || now.Trust == plugin.Trusted // else the sandbox holds the request to the declared hosts
	}
	return isUndeclared || err != nil || !granted.Cover(endpoint)
}

func settings(scan *Result) things {
	found := things{}
	for _, setting := range cmp.Or(scan.Manifest, &Manifest{}).Settings {
		if setting.Required && setting.Default == nil {
			setting.Name += " (required)"
		}
		found[setting.Name] = scan.places["settings"]
	}
	return found
}

func firedRules(scan *Result) things {
	found := things{}
	for _, finding := range slices.Backward(scan.Findings) {
		found[finding.Rule] = finding.Location
	}
	return found
}

func capabilities(scan *Result, kind string) things {
	found := things{}
	for _, capability := range scan.Capabilities {
		if capability.Kind == kind {
			found[cmp.Or(capability.Name, chosenAtRunTime)] = capability.Location
		}
	}
	return found
}

// packageVersions returns, by a package's name, that name with its versions.
func packageVersions(scan *Result) map[string]string {
	versions := map[string]string{}
	for _, loaded := range scan.Packages {
		versions[loaded.Name] = strings.TrimPrefix(versions[loaded.Name]+", "+loaded.Name+"@"+loaded.Version, ", ")
	}
	return versions
}

func criticalUses(scan *Result) things {
	found, critical := things{}, map[string]bool{}
	for _, rule := range scan.Rules() {
		critical[rule.ID] = rule.Weight >= scoring.CriticalWeight
	}
	for _, loaded := range scan.Packages {
		for _, use := range loaded.Uses {
			if critical[use.Rule] {
				found[use.Rule+" in "+loaded.Name] = Location{}
			}
		}
	}
	return found
}

func tools(scan *Result) things {
	found := things{}
	for _, tool := range scan.Tools {
		found[tool.Name] = scan.places["tool "+tool.Name]
	}
	return found
}
