package registry

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/triggerfish/triggerfish/internal/datadir/installed"
	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/program"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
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
	return catalog.Find(y.in(ctx, source), name, record.Version).Reason
}

// Check refuses the plugin in dir if its version is known to be yanked. A model may read the error, so it has none of the registry's words.
func (y *Yanks) Check(ctx context.Context, dir string) error {
	name := filepath.Base(dir)
	record, err := installed.ReadRecord(dir)
	if y.Reason(ctx, name, record) == "" {
		return machine.Classify(err)
	}
	another := program.Name() + " plugin install " + name + " --refresh"
	if record.Registry != "" && !Same(Chosen(""), record.Registry) {
		another += " --registry " + quoted(record.Registry)
	}
	return fmt.Errorf("%s was yanked from its registry, so it does not load; `%s plugin list` shows why. "+
		"The user can update it with `%s`, or keep it as a local plugin with `%s plugin install %s --yes`",
		name, program.Name(), another, program.Name(), quoted(dir))
}

func quoted(word string) string {
	word, _ = syntax.Quote(word, syntax.LangBash) // it fails only for a NUL, which no path has
	return word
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
	source.uploadPauses = nil
	if source.IsSite() {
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
