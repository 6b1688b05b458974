package manifest

import (
	"fmt"
	"net"
	"strings"

	"github.com/triggerfish/triggerfish/internal/agentcompat"
	"github.com/triggerfish/triggerfish/internal/plugin"
)

func (v *validator) noteOmitted(owner *Value, name, usual, path string) {
	if owner.Field(name) == nil {
		v.note(agentcompat.Refuses, owner.Place, fmt.Sprintf("Add `%s: %s`.", name, usual), "the agent's own loader requires `%s.%s`", path, name)
	}
}

// noteBareEndpoint knows that the agent takes the name before a colon for a URL's scheme, and what is no URL for a host.
func (v *validator) noteBareEndpoint(entry *Value, endpoint plugin.Endpoint) {
	text := entry.Plain.(string)
	if !strings.Contains(text, "://") && (strings.ContainsAny(text, "/?#@") || strings.Contains(text, ":") && net.ParseIP(endpoint.Host) == nil) {
		v.note(agentcompat.Refuses, entry.Place, fmt.Sprintf("Write %q.", endpoint.URL()), "the agent's own loader cannot use the endpoint %q, which has no scheme", text)
	}
}
