package registry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/triggerfish/triggerfish/internal/atomicfile"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/internal/reef/installed"
)

const cacheLifetime = time.Hour

// Listing is a registry's catalog, and how it was come by.
type Listing struct {
	*catalog.Catalog
	// Cached tells that the registry was not asked.
	Cached bool
	// Down is why a stale copy stands in, if one does.
	Down     error
	Warnings []string
}

// Catalog returns the registry's catalog. A site's is kept in the data
// directory, and used for an hour, or for as long as the site is down.
func (r *Registry) Catalog(ctx context.Context, dataDir string, refresh bool) (Listing, error) {
	if r.base == nil {
		fresh, _, err := r.fetchCatalog(ctx)
		return Listing{Catalog: fresh}, err
	}
	// The file is the registry's own bytes, and its modification time is when they were fetched.
	path := filepath.Join(dataDir, "cache", "reef", installed.Checksum([]byte(r.String()))+".json")
	var fetched time.Time
	if info, err := os.Stat(path); err == nil {
		fetched = info.ModTime()
	}
	if !refresh && time.Since(fetched).Abs() < cacheLifetime {
		if cached, err := readCache(path); err == nil {
			return Listing{Catalog: cached, Cached: true}, nil
		}
	}
	fresh, data, err := r.fetchCatalog(ctx)
	if errors.As(err, new(downError)) {
		if stale, cacheErr := readCache(path); cacheErr == nil {
			warning := fmt.Sprintf("the registry is down, so using the stale catalog cached at %s (%v)", fetched.Format(time.RFC3339), err)
			return Listing{Catalog: stale, Down: err, Warnings: []string{warning}}, nil
		}
	}
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{Catalog: fresh}
	if err = installed.MakeDataDir(dataDir); err == nil {
		err = atomicfile.Write(path, data)
	}
	if err != nil {
		listing.Warnings = []string{fmt.Sprintf("the catalog could not be cached: %v", err)}
	}
	return listing, nil
}

func (r *Registry) fetchCatalog(ctx context.Context) (*catalog.Catalog, []byte, error) {
	data, err := r.Read(ctx, catalog.Path, catalog.MaxCatalogSize)
	if err != nil {
		return nil, nil, err
	}
	parsed, err := catalog.Parse(data)
	if err != nil {
		return nil, nil, fmt.Errorf("reading %s: %w", r.locate(catalog.Path), err)
	}
	return parsed, data, nil
}

func readCache(path string) (*catalog.Catalog, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return catalog.Parse(data)
}
