package cli

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/datadir"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/report"
	"github.com/triggerfish/triggerfish/internal/server/config"
)

func (r *reefRun) sayWhatItCanDo(scan *analyzer.Result) error {
	m := scan.Manifest
	var tools []string
	for _, tool := range scan.Tools {
		tools = append(tools, tool.Name)
	}
	trust := m.Trust
	if trust == plugin.Trusted {
		trust += ", if you grant it: no sandbox, and any host"
	}
	r.say("What it can do:")
	r.say("  tools           %s", cmp.Or(strings.Join(tools, ", "), "none"))
	r.say("  classification  %s", m.Classification)
	r.say("  trust           %s", trust)
	r.say("  endpoints       %s", cmp.Or(strings.Join(origins(m.DeclaredEndpoints), ", "), "none"))
	if scan.SystemPrompt != "" {
		r.say("  systemPrompt    %s", scan.SystemPrompt)
	}
	if len(scan.Capabilities) > 0 {
		r.say("Its code uses:")
	}
	if err := report.Capabilities(r.text, scan.Capabilities); err != nil || len(scan.Packages) == 0 {
		return err
	}
	r.say("Its packages:")
	for _, loaded := range scan.Packages {
		r.say("  %s", report.Package(loaded))
	}
	return nil
}

// origins leaves out the paths, which would promise a limit that the sandbox does not hold a plugin to.
func origins(declared []string) (list []string) {
	for _, endpoint := range plugin.ParseEndpoints(declared) {
		if !slices.Contains(list, endpoint.URL()) {
			list = append(list, endpoint.URL())
		}
	}
	return list
}

// sayHowToEnable prints the lines of triggerfish.yaml that newly installed plugins need.
func (r *reefRun) sayHowToEnable(scans []*analyzer.Result) error {
	if len(scans) == 0 {
		return nil
	}
	dataDir, err := datadir.Default()
	if err != nil {
		return err
	}
	path, pronoun, subject := config.DefaultPath(dataDir), "it", "It is"
	if len(scans) > 1 {
		pronoun, subject = "them", "They are"
	}
	r.say("")
	if file, err := config.Load(path); err != nil {
		r.warn(err.Error())
	} else {
		scans = slices.DeleteFunc(scans, func(scan *analyzer.Result) bool { return file.Grant(scan.Manifest.Name).Enabled })
	}
	if len(scans) == 0 {
		r.say("%s enabled in %s", subject, path)
		return nil
	}
	r.say("To enable %s, add this to %s:", pronoun, path)
	r.say("")
	r.say("plugins:")
	for _, scan := range scans {
		r.sayEntry(scan)
	}
	return nil
}

func (r *reefRun) sayEntry(scan *analyzer.Result) {
	name := scan.Manifest.Name
	key, _ := yaml.Marshal(name) // quotes a name such as "no" or "null", and cannot fail on a string
	r.say("  %s:", strings.TrimSpace(string(key)))
	r.say("    enabled: true")
	// The rest are comments: pasting the lines must not lift the sandbox, or name a variable that is unset.
	if scan.Manifest.Trust == plugin.Trusted {
		r.say("    # trust: trusted  # it asks for this, which lifts the sandbox")
	}
	for _, capability := range scan.Capabilities {
		if capability.Kind == "config" && isSettingName(capability.Name) {
			r.say("    # %s: ${%s}", capability.Name, variableName(name+"_"+capability.Name))
		}
	}
}

// isSettingName is false for the keys that grant something, which a plugin must not get suggested as settings.
func isSettingName(key string) bool {
	odd := strings.ContainsFunc(key, func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return key != "" && !odd && !slices.Contains([]string{"enabled", "trust", "classification"}, strings.ToLower(key))
}

func variableName(words string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r > unicode.MaxASCII {
			return '_'
		}
		return unicode.ToUpper(r)
	}, words)
}
