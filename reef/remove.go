package reef

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/datadir/installed"
	"github.com/triggerfish/triggerfish/internal/plugin"
)

// maxNamedFiles is how many files a LocalWorkError names in its text.
const maxNamedFiles = 10

// LocalWorkError is a removal that would lose what no registry can give back.
type LocalWorkError struct {
	// Lost are the files and folders at the top of the plugin's directory that would be lost. A folder's name ends in "/".
	Lost   []string
	reason string
}

func (e *LocalWorkError) Error() string {
	lost := strings.Join(e.Lost[:min(len(e.Lost), maxNamedFiles)], ", ")
	if len(e.Lost) > maxNamedFiles {
		lost += fmt.Sprintf(" and %d more", len(e.Lost)-maxNamedFiles)
	}
	return fmt.Sprintf("%s. Removing it would lose %s, so it needs --force", e.reason, cmp.Or(lost, "what its directory holds"))
}

// Remove deletes a plugin that is as a registry served it, and refuses any other with a *LocalWorkError.
// If its directory is a link, only the link goes.
func Remove(ctx context.Context, name string, options Options) error {
	return remove(ctx, name, options, false)
}

// ForceRemove is Remove for any plugin, whatever is lost.
func ForceRemove(ctx context.Context, name string, options Options) error {
	return remove(ctx, name, options, true)
}

func remove(ctx context.Context, name string, options Options, force bool) error {
	dataDir, err := options.dataDir()
	if err != nil {
		return err
	}
	store, err := installed.Lock(ctx, dataDir)
	if err != nil {
		return err
	}
	defer func() { _ = store.Close() }()
	names, err := installed.Names(dataDir)
	if err != nil {
		return err
	}
	// Whatever List shows can be removed, even under a name that is not valid.
	if !slices.Contains(names, name) {
		return notInstalled(dataDir, name)
	}
	if !force {
		if err := checkNothingIsLost(ctx, name, installed.Dir(dataDir, name)); err != nil {
			return err
		}
	}
	return store.Remove(name)
}

func checkNothingIsLost(ctx context.Context, name, dir string) error {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return err
	}
	state, err := inspect(ctx, dir)
	if err != nil || state.absent || state.localWork == "" {
		return err
	}
	return &LocalWorkError{Lost: state.ownFiles, reason: fmt.Sprintf("%s was not removed: it %s", name, state.localWork)}
}

func notInstalled(dataDir, name string) error {
	return cmp.Or(plugin.CheckName(name), fmt.Errorf("%s is not installed in %s", name, installed.Root(dataDir)))
}
