package fetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	_ "crypto/sha1" // old packages have no other digest
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/packages/store"
)

var algorithms = map[string]crypto.Hash{"sha1": crypto.SHA1, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512}

// withNPM has npm put archives in an empty cache, and stores each file there that has a pin's digest.
// It returns the archives that were refused, and npm's own failure.
func (s scratch) withNPM(ctx context.Context, to store.Store, pins []lockfile.Pin) (refused map[lockfile.Pin]error, err error) {
	args := []string{"cache", "add", "--json", "--prefix", string(s), "--cache", s.path("npm"), "--fetch-retries=1", "--fetch-retry-mintimeout=200",
		"--ignore-scripts", "--no-update-notifier", "--logs-max=0", "--"}
	wanted := map[string][]lockfile.Pin{}
	for _, pin := range pins {
		algorithm, _ := pin.Digest()
		args, wanted[algorithm] = append(args, pin.String()), append(wanted[algorithm], pin)
	}
	output, failure := s.run(ctx, "npm", args...)
	if exit, ok := errors.AsType[exitError](failure); ok {
		failure = npmError(output, exit)
	}
	refused = map[lockfile.Pin]error{}
	err = s.files("npm", func(path string, _ int64) error {
		file, err := os.Open(path)
		if err != nil {
			return machine.Failure(err)
		}
		defer func() { _ = file.Close() }()
		whole := func() io.Reader { return io.NewSectionReader(file, 0, maxScratch) }
		for algorithm, pins := range wanted {
			hash := algorithms[algorithm].New()
			if _, err := io.Copy(hash, whole()); err != nil {
				return machine.Failure(err)
			}
			for _, pin := range pins {
				if _, sum := pin.Digest(); bytes.Equal(sum, hash.Sum(nil)) {
					refused[pin] = to.Put(pin, func(add store.AddFile) error { return store.Untar(whole(), add) })
				}
			}
		}
		return nil
	})
	return refused, cmp.Or(err, failure)
}

var credentials = regexp.MustCompile(`//[^/\s@]+@`)

// firstLine keeps a program's complaint short, and a password out of it.
func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return credentials.ReplaceAllString(line[:min(len(line), 400)], "//")
}

func npmError(output []byte, exit exitError) error {
	var said struct {
		Error struct{ Code, Summary string }
	}
	if json.Unmarshal(output, &said) != nil || said.Error.Summary == "" {
		return fmt.Errorf("npm failed: %s", firstLine(exit.stderr))
	}
	err := fmt.Errorf("npm failed with %s: %s", cmp.Or(said.Error.Code, "an error"), firstLine(said.Error.Summary))
	switch {
	case said.Error.Code == "EINTEGRITY":
		return errWrongDigest
	case slices.Contains([]string{"E404", "E403", "ETARGET", "ENOVERSIONS", "Z_DATA_ERROR"}, said.Error.Code):
		return err
	}
	return registryError{error: err}
}
