package analyzer

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// compareCode is for a plugin that goes on asking for trust. No sandbox holds it to what the scan saw, so any change may do anything.
func (c *comparison) compareCode(previous *Result) {
	if previous != c.next && asksForTrust(previous) && asksForTrust(c.next) {
		c.changed("code", codeDigest(previous), codeDigest(c.next), true, c.next.places["trust"])
	}
}

func asksForTrust(scan *Result) bool {
	return modules.Of(scan) != nil && scan.Manifest != nil && scan.Manifest.Trust == plugin.Trusted
}

// codeDigest covers the files that mod.ts can load, whatever their line endings, and which import leads to which.
func codeDigest(scan *Result) string {
	digest, files := sha256.New(), scan.ScannedFiles
	if bundle, err := modules.Of(scan).Bundle(modules.BundleOptions{}); err == nil {
		digest.Write(bundle.Code)
		if !slices.ContainsFunc(scan.Capabilities, func(c Capability) bool { return c.Kind == "import" && c.Name == "" }) {
			files = bundle.Files
		}
	}
	for _, name := range files {
		content, _ := modules.Of(scan).ReadFile(name) // one that cannot be read is a finding
		fmt.Fprintf(digest, "%q %s\n", name, policy.Digest(source.NewFile(name, content)))
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:16])
}

// compareClaims is for the annotations by which a client may call a tool without asking its user. A new tool's claim is new too.
func (c *comparison) compareClaims(previous, next Tool) {
	words := []string{"", next.Name + ": not destructive", next.Name + ": read-only"}
	was, now := claimOf(previous), claimOf(next)
	c.changed("toolClaim", words[was], words[now], now > was, c.next.places["tool "+next.Name])
}

// claimOf is 2 for a tool that says that it only reads, 1 for one that says that it destroys nothing, and else 0.
func claimOf(tool Tool) int {
	hints := struct{ ReadOnlyHint, DestructiveHint bool }{DestructiveHint: true}
	_ = json.Unmarshal(tool.Annotations, &hints) // a tool without annotations has MCP's defaults
	switch {
	case hints.ReadOnlyHint:
		return 2
	case !hints.DestructiveHint:
		return 1
	}
	return 0
}
