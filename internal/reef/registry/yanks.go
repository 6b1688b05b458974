package registry

import (
	"context"
	"io/fs"
	"os"
	"sync"

	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/internal/reef/installed"
)

// Yanks tells what is known of yanked versions without the network: from a directory's catalog, or a site's cached one.
// It is safe for concurrent use.
type Yanks struct {
	DataDir string
	Policy  *policy.Policy

	mu sync.Mutex
	// known spares reading one catalog for each of its plugins.
	known map[string]knownYanks
}

type knownYanks struct {
	file   fs.FileInfo
	yanked []catalog.Unlisted
}

// Reason returns why an installed version was yanked, or "" if it is not known to be.
func (y *Yanks) Reason(ctx context.Context, name string, record *installed.Record) string {
	if record == nil || record.Source != installed.SourceReef || record.Version == "" {
		return ""
	}
	// The agent's own client does not record the registry.
	source, err := Under(y.Policy, Chosen(record.Registry))
	if err != nil {
		return ""
	}
	if yanked := catalog.Find(y.in(ctx, source), name, record.Version); yanked != nil {
		return yanked.Reason
	}
	return ""
}

func (y *Yanks) in(ctx context.Context, source *Registry) []catalog.Unlisted {
	y.mu.Lock()
	defer y.mu.Unlock()
	path := source.locate(catalog.Path)
	if source.IsSite() {
		path = source.cachePath(y.DataDir)
	}
	file, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if last, ok := y.known[path]; ok && os.SameFile(last.file, file) && last.file.ModTime().Equal(file.ModTime()) {
		return last.yanked
	}
	var listing *catalog.Catalog
	if source.uploadPauses = nil; source.IsSite() {
		listing, err = source.readCache(y.DataDir)
	} else {
		listing, _, err = source.fetchCatalog(ctx, y.DataDir)
	}
	if err != nil {
		return nil
	}
	if y.known == nil {
		y.known = map[string]knownYanks{}
	}
	y.known[path] = knownYanks{file, listing.Yanked}
	return listing.Yanked
}
