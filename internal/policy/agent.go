package policy

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// The values of agent.install.
const (
	installAny       = "any"
	installInstalled = "installed"
	installNone      = "none"
)

// Agent is what an agent may do through its tools. Its errors are for the agent, so they do not name the file.
type Agent struct {
	install    string
	paths      []string
	hosts      hosts
	noSettings bool
}

// Agent returns the section of that name.
func (p *Policy) Agent() Agent { return p.agent }

// CheckInstall refuses to load a plugin at an agent's request, from the data directory or from elsewhere.
func (a Agent) CheckInstall(isInstalled bool) error {
	switch {
	case a.install == installNone:
		return errors.New("the operator's policy lets an agent install no plugin (agent.install: none)")
	case a.install == installInstalled && !isInstalled:
		return errors.New("the operator's policy lets an agent load only the plugins that the user has installed (agent.install: installed)")
	}
	return nil
}

// CheckPath refuses a directory that an agent names. Outside its paths, the answer does not tell whether the directory is there.
func (a Agent) CheckPath(dir string) error {
	if a.paths == nil {
		return nil
	}
	// A scan reads by the cleaned path, in which ".." does not follow a link.
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	for err != nil && absolute != filepath.Dir(absolute) {
		absolute = filepath.Dir(absolute)
		resolved, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil || !slices.ContainsFunc(a.paths, func(top string) bool { return Inside(resolved, top) }) {
		return fmt.Errorf("the operator's policy lets an agent read plugins only below [%s] (agent.paths)", strings.Join(a.paths, ", "))
	}
	return nil
}

// GetsSettings reports whether a plugin that an agent wrote gets the settings and grants that the config has for its name.
func (a Agent) GetsSettings() bool { return !a.noSettings }

// IsAmongAgentPaths reports whether the policy's own file lies where it says that an agent works.
func (p *Policy) IsAmongAgentPaths() bool { return slices.ContainsFunc(p.agent.paths, p.IsBelow) }
