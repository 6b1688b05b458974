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
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/packages/store"
	"github.com/triggerfish/triggerfish/internal/plaintext"
)

var algorithms = map[string]crypto.Hash{"sha1": crypto.SHA1, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512}

// withNPM has npm put archives in an empty cache, and stores those that have their pin's digest.
// It returns what became of each archive that arrived, and npm's own failure.
func (s scratch) withNPM(ctx context.Context, to store.Store, pins []lockfile.Pin) (outcomes map[lockfile.Pin]error, err error) {
	args := []string{"cache", "add", "--json", "--prefix", string(s), "--cache", s.path("npm"), "--fetch-retries=1",
		"--fetch-retry-mintimeout=200", "--ignore-scripts", "--no-update-notifier", "--logs-max=0", "--"}
	for _, pin := range pins {
		args = append(args, pin.String())
	}
	_, failure := s.run(ctx, "npm", args, npmError)
	archives, err := s.cachedArchives()
	arrived := map[lockfile.Pin]string{}
	for _, pin := range pins {
		if path, cached := archives[pin.String()]; cached {
			arrived[pin] = path
		}
	}
	return storeEach(arrived, func(pin lockfile.Pin, path string) error { return storeArchive(to, pin, path) }), cmp.Or(err, failure)
}

// cachedArchives returns the file that npm got for each name@version. Going by the digest alone would let
// a lockfile pass one package off as another.
func (s scratch) cachedArchives() (map[string]string, error) {
	archives := map[string]string{}
	return archives, s.files("npm/_cacache/index-v5", func(path string, _ int64) error {
		index, err := os.ReadFile(path)
		if err != nil {
			return machine.Failure(err)
		}
		for line := range bytes.Lines(index) {
			var entry struct{ Key, Integrity string }
			_, record, _ := bytes.Cut(line, []byte("\t"))
			_ = json.Unmarshal(record, &entry) // the first line is empty
			name, isArchive := strings.CutPrefix(entry.Key, "pacote:tarball:")
			if algorithm, sum := (lockfile.Pin{Integrity: entry.Integrity}).Digest(); isArchive && algorithm != "" {
				archives[name] = s.path(fmt.Sprintf("npm/_cacache/content-v2/%s/%x/%x/%x", algorithm, sum[:1], sum[1:2], sum[2:]))
			}
		}
		return nil
	})
}

func storeArchive(to store.Store, pin lockfile.Pin, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return machine.Failure(err)
	}
	defer func() { _ = file.Close() }()
	algorithm, sum := pin.Digest()
	hash := algorithms[algorithm].New()
	size, err := io.Copy(hash, file)
	if err != nil {
		return machine.Failure(err)
	} else if !bytes.Equal(sum, hash.Sum(nil)) {
		return errWrongDigest
	}
	return to.Put(pin, func(add store.AddFile) error { return store.Untar(io.NewSectionReader(file, 0, size), add) })
}

var credentials = plaintext.Pattern(`//[^/\s@]+@`)

// firstLine keeps a program's complaint short, and a password out of it.
func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return credentials().ReplaceAllString(line[:min(len(line), 400)], "//")
}

// npmMachineFault is how Node words a system call that the machine refused, other than one on the network. It has no name for EDQUOT,
// and a directory that could not be made shows as a missing file.
var npmMachineFault = plaintext.Pattern(
	`\b(ENOSPC|EROFS|EACCES|EPERM|EDQUOT|EFBIG|EIO|EMFILE|ENFILE|ENOMEM|ENOENT|EEXIST): |Unknown system error -(69|122)\b`)

func npmError(output []byte, stderr string) error {
	var said struct {
		Error struct{ Code, Summary string }
	}
	_ = json.Unmarshal(output, &said) // npm may fail before it knows to write JSON
	err := fmt.Errorf("npm failed with %s: %s", cmp.Or(said.Error.Code, "an error"), firstLine(cmp.Or(said.Error.Summary, stderr)))
	switch {
	case npmMachineFault().MatchString(said.Error.Summary + "\n" + stderr):
		return scratchFailure(err)
	case said.Error.Summary == "":
		return fmt.Errorf("npm failed: %s", firstLine(stderr))
	case said.Error.Code == "EINTEGRITY":
		return errWrongDigest
	case slices.Contains([]string{"E404", "E403", "ETARGET", "ENOVERSIONS", "Z_DATA_ERROR"}, said.Error.Code):
		return err
	}
	return registryError{error: err}
}
