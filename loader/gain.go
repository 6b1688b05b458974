package loader

import (
	"fmt"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/loader/internal/egress"
)

// holdToTaint is for code that an agent may have written. Once the agent has seen classified data, the code may
// hold that data, so it keeps what its last version had, and gets what the config grants, and no more.
//
// It must come after the scan has read the code: what was read while the taint was PUBLIC holds no such data.
func (p *plugin) holdToTaint(last *plugin) error {
	taint := p.loader.session.level()
	if taint == manifest.Public {
		return nil
	}
	level, endpoints := manifest.Public, manifest.ParseEndpoints(p.settings.Host.Endpoints)
	if last != nil && !last.origin.installed {
		level, endpoints = last.classification, append(endpoints, manifest.ParseEndpoints(last.network.Endpoints)...)
	}
	var gains, grants, hosts []string
	if p.classification > level && p.grant.Classification == "" {
		gains, grants = append(gains, "the classification "+p.classification.String()), append(grants, "classification: "+p.classification.String())
	}
	for _, endpoint := range manifest.ParseEndpoints(p.manifest.DeclaredEndpoints) {
		if !endpoints.Allow(endpoint) {
			gains, hosts = append(gains, "the host "+endpoint.String()), append(hosts, fmt.Sprintf("%q", endpoint))
		}
	}
	if len(hosts) > 0 {
		grants = append(grants, "host: {endpoints: ["+strings.Join(hosts, ", ")+"]}")
	}
	if len(gains) > 0 {
		refusal := fmt.Errorf("no write-down: the session's taint is %s, so code from outside the data directory cannot gain %s. %s",
			taint, strings.Join(gains, " or "), p.howToGrant(grants))
		p.logDecision("LOAD", refusal)
		return fmt.Errorf("%w: %w", ErrRefused, refusal)
	}
	// No call can reach it any more, but its code runs as it loads.
	if p.classification < taint {
		p.network = egress.Policy{HowToDeclare: fmt.Sprintf("%s is classified %s, and was loaded when the taint was %s, so it has no hosts", p.name, p.classification, taint)}
	}
	return nil
}

func (p *plugin) howToGrant(grants []string) string {
	if !p.loader.policy.Agent().GetsSettings() {
		return "The operator's policy gives such code no grants, so it can be loaded only in a new session."
	}
	rename := ""
	if p.loader.isInstalled(p.name) {
		rename = " An installed plugin has this name, and keeps its grants: choose another name first."
	}
	return fmt.Sprintf("The user can grant that by adding `%s: {%s}` under `plugins` in triggerfish.yaml, and restarting the server.%s",
		p.name, strings.Join(grants, ", "), rename)
}
