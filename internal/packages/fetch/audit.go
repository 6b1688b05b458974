package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/advisory"
)

// Audit has the user's npm ask its registry for the advisories against some releases.
func (s *Session) Audit(ctx context.Context, releases []advisory.Release) ([]advisory.Advisory, error) {
	if err := s.checkAllowed(); err != nil {
		return nil, err
	} else if _, err := exec.LookPath("npm"); err != nil {
		return nil, errors.New("that needs npm, which is not on the PATH")
	}
	dir, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer dir.remove()
	manifest, lock := advisory.Project(releases)
	if err := cmp.Or(dir.writeJSON("package.json", manifest), dir.writeJSON("package-lock.json", lock)); err != nil {
		return nil, err
	}
	npm := func(args ...string) ([]byte, error) {
		args = append(args, "--prefix", string(dir), "--cache", dir.path("npm"), "--no-update-notifier", "--logs-max=0")
		return dir.run(ctx, "npm", args, auditError)
	}
	output, err := npm("audit", "--json", "--audit-level=none", "--package-lock", "--fetch-retries=0")
	if err != nil {
		return nil, err
	}
	found, err := advisory.Read(output, releases)
	if err != nil || len(found) > 0 {
		return found, err
	}
	// An npm that is set to be offline asks nobody, and reports that all is well.
	offline, err := npm("config", "get", "offline")
	if err == nil && strings.TrimSpace(string(offline)) != "false" {
		err = errors.New("npm is set to be offline")
	}
	return nil, err
}

func auditError(output []byte, stderr string) error {
	var said struct{ Message string }
	if json.Unmarshal(output, &said) != nil || said.Message == "" {
		return npmError(output, stderr)
	}
	return fmt.Errorf("npm audit failed: %s", firstLine(said.Message))
}
