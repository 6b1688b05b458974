package facts

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
)

// The kinds of Access.
const (
	EnvAccess    = "env"
	FileAccess   = "file"
	ConfigAccess = "config"
)

// Access is a use of an environment variable, a file or a setting.
type Access struct {
	Place
	// Name is empty when it is chosen at run time.
	Kind, Name string
}

func (p *Plugin) addAccesses(use heap.Use) {
	kind := FileAccess
	if name := use.Builtin.Name; name == builtins.Config {
		kind = ConfigAccess
	} else if strings.Contains(name, ".env") {
		kind = EnvAccess
	}
	names := []string{use.Name}
	if use.Operand != 0 {
		names = p.texts(use.Operand)
	}
	for _, name := range names {
		p.addAccess(placeOf(use), kind, name)
	}
}

func (p *Plugin) addAccess(place Place, kind, name string) {
	if strings.Contains(name, Hole) {
		name = ""
	}
	p.Accesses = append(p.Accesses, Access{place, kind, strings.TrimPrefix(name, modules.RootURL)})
}

// texts returns the texts that the author meant c to hold, or else one Hole.
func (p *Plugin) texts(c heap.Cell) (texts []string) {
	for _, v := range p.flow.Values(c) {
		if v.In(heap.Texts) {
			texts = append(texts, p.flow.Text(v).Value)
		}
	}
	if len(texts) == 0 {
		return []string{Hole}
	}
	return texts
}
