package manifest

import (
	"fmt"
	"net"
	"strings"
)

// AgentRefuses is the ID of a note on something that we accept, and the agent's own loader, scanner or client does not.
const AgentRefuses = "agent-refuses"

func (v *validator) noteOmitted(owner *Value, name, usual, path string) {
	if owner.Field(name) == nil {
		v.note(AgentRefuses, owner.Place, fmt.Sprintf("Add `%s: %s`.", name, usual), "the agent's own loader requires `%s.%s`", path, name)
	}
}

// noteBareEndpoint knows that the agent takes the name before a colon for a URL's scheme, and what is no URL for a host.
func (v *validator) noteBareEndpoint(entry *Value, endpoint Endpoint) {
	text := entry.Plain.(string)
	if !strings.Contains(text, "://") && (strings.ContainsAny(text, "/?#@") || strings.Contains(text, ":") && net.ParseIP(endpoint.Host) == nil) {
		v.note(AgentRefuses, entry.Place, fmt.Sprintf("Write %q.", endpoint.URL()), "the agent's own loader cannot use the endpoint %q, which has no scheme", text)
	}
}
