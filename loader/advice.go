package loader

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
)

// This file tells an agent what it lacks, and what its user can do about that. It decides nothing.

// writeDown is the refusal of code that is classified below the taint, or that has hosts and only its own word for its label.
type writeDown struct {
	*grant
	taint plugin.Level
}

func (w writeDown) Error() string {
	if w.label < w.taint {
		return fmt.Sprintf("no write-down: %s is classified %s, and the session's taint is %s", w.name, w.label, w.taint)
	}
	return fmt.Sprintf("no write-down: the session's taint is %s, and nobody has vouched that the hosts of %s may get such data",
		w.taint, w.name)
}

// withRemedy adds to a refusal by the taint what the user can do about it.
func (l *Loader) withRemedy(refusal error) error {
	refused, isOurs := errors.AsType[writeDown](refusal)
	if !isOurs {
		return refusal
	}
	const restart = "A new session starts when the user quits the client"
	if obstacle := l.obstacleToEntry(refused.grant); obstacle != "" {
		return fmt.Errorf("%w. %s. %s", refusal, restart, obstacle)
	}
	lines := []string{"classification: " + max(refused.label, refused.taint).String()}
	if !refused.served {
		lines = append(lines, endpointLines(refused.endpoints)...)
	}
	return fmt.Errorf("%w. %s. Or, if the plugin and its hosts are fit for such data, %s", refusal, restart, howToAdd(refused.name, lines))
}

// obstacleToEntry says why no entry of the config can serve a plugin, if none can.
func (l *Loader) obstacleToEntry(g *grant) string {
	switch {
	case g.origin != fromAgent:
		return ""
	case !l.policy.Agent().GetsSettings():
		return "The operator's policy gives code that an agent wrote nothing from triggerfish.yaml (agent.settings)."
	case l.isInstalled(g.name):
		return "An installed plugin has this name, and keeps its entry in triggerfish.yaml: choose another name."
	}
	return ""
}

// warnings says what a plugin that has loaded counts on and lacks.
func (l *Loader) warnings(scan *analyzer.Result, t *tenant) (warnings []string) {
	missing := map[string]bool{}
	for _, read := range scan.Capabilities {
		if read.Kind != "config" || read.Name == "" || t.settings.Values[read.Name] != nil {
			continue
		}
		missing[read.Name] = true
		if !read.Optional {
			warnings = append(warnings, fmt.Sprintf("%s:%d reads the setting %s, but gets no plugins.%s.%[3]s from triggerfish.yaml",
				read.File, read.Line, read.Name, t.name))
		}
	}
	if t.origin != fromAgent {
		return warnings
	}
	if t.offline {
		warnings = append(warnings, "It has no network, and cannot be called: "+l.withRemedy(l.session.current().admit(t.grant)).Error())
	}
	if len(t.standInKeys) > 0 {
		warnings = append(warnings, "It has stand-ins for "+strings.Join(t.standInKeys, ", ")+". The host puts the real value into "+
			"Authorization, a header that is named as a key or a token, or a query parameter, and nowhere else.")
	}
	if advice := l.adviseEntry(t.grant, scan.Manifest.DeclaredEndpoints, slices.Sorted(maps.Keys(missing))); advice != "" {
		warnings = append(warnings, advice)
	}
	return warnings
}

// adviseEntry gives the lines that would let an agent's plugin have the settings that it reads and the hosts that it declares.
func (l *Loader) adviseEntry(g *grant, declared, missing []string) string {
	granted := plugin.ParseEndpoints(g.endpoints)
	isGranted := func(entry string) bool { return granted.Allow(plugin.ParseEndpoints([]string{entry})[0]) }
	ungranted := slices.DeleteFunc(slices.Clone(declared), isGranted)
	held := l.config.Load().SettingNames(g.name)
	if len(missing) == 0 && len(ungranted) == 0 && (g.served || !l.config.Load().Holds(g.name)) {
		return ""
	}
	if obstacle := l.obstacleToEntry(g); obstacle != "" {
		return "It gets no settings. " + obstacle
	}
	var lines []string
	for _, name := range missing {
		if !slices.Contains(held, name) {
			lines = append(lines, yamlKey(name)+`: "..."`)
		}
	}
	advice := "It reaches only the hosts of its entry, and gets only the settings there."
	if !g.served {
		advice = "Code that an agent wrote gets an entry's settings only if the entry lists the hosts that it may reach."
	}
	if !g.served || len(ungranted) > 0 {
		lines = append(lines, endpointLines(slices.Concat(g.endpoints, ungranted))...)
		if len(held) > 0 {
			advice += " The entry already has " + strings.Join(held, ", ") + ", which the plugin could then send to these hosts."
		}
	}
	return advice + " To give it more, " + howToAdd(g.name, lines)
}

func endpointLines(endpoints []string) []string {
	var origins []string
	for _, endpoint := range plugin.ParseEndpoints(endpoints) {
		if quoted := toJSON(endpoint.URL()); !slices.Contains(origins, quoted) {
			origins = append(origins, quoted)
		}
	}
	return []string{"host:", "  endpoints: [" + strings.Join(origins, ", ") + "]"}
}

func howToAdd(name string, lines []string) string {
	return "the user can add these lines to triggerfish.yaml; then call plugin_reload, or plugin_install if it is not loaded:\n" +
		"plugins:\n  " + name + ":\n    " + strings.Join(lines, "\n    ")
}

var plainKey = plaintext.Pattern(`^[A-Za-z_][\w-]*$`)

// yamlKey keeps a name from the plugin's code from adding lines of its own.
func yamlKey(name string) string {
	if plainKey().MatchString(name) {
		return name
	}
	return toJSON(name)
}
