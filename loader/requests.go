package loader

import (
	"errors"
	"slices"
	"time"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/loader/internal/egress"
)

// logRequests has the tenant's requests logged, or says that they cannot be.
func (t *tenant) logRequests() {
	if t.trusted {
		t.log.Info("requests are not logged, since a trusted plugin makes them itself")
	}
	t.network.Observe = t.logRequest
}

func (t *tenant) logRequest(hop egress.Hop) {
	outcome := []any{"status", hop.Status}
	if errors.Is(hop.Err, egress.ErrRefused) {
		outcome = []any{"status", "refused"} // the FETCH decision gives the reason
	} else if hop.Err != nil {
		outcome = []any{"status", "failed", "reason", t.explainer.text(hop.Err.Error())}
	}
	url := plaintext.Line(plaintext.Cut(t.explainer.RedactURL(hop.URL), maxTextBytes))
	request := []any{"method", t.explainer.text(hop.Method), "url", url}
	t.log.Info("request", slices.Concat(request, outcome, []any{"took", hop.Time.Round(time.Millisecond)})...)
}
