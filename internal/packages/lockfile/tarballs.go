package lockfile

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
	"strings"
)

func withoutLogin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	} else if parsed.User == nil {
		return address
	}
	parsed.User = nil
	return parsed.String()
}

// ParseFresh is ParseDeno for what the user's Deno has just written. File writes those of its addresses that Deno could not
// guess, without what may be a credential. The others are left out, so that the lock serves with any mirror.
func ParseFresh(text string) (*Deno, error) {
	lock, err := ParseDeno(text)
	if err != nil {
		return nil, err
	}
	var file struct {
		NPM map[string]struct{ Tarball string }
	}
	lock.tarballs, err = map[string]string{}, json.Unmarshal([]byte(text), &file)
	for id, entry := range file.NPM {
		pin := lock.pin(id)
		address, _, _ := strings.Cut(withoutLogin(entry.Tarball), "?")
		if address != "" && !strings.HasSuffix(address, fmt.Sprintf("/%s/-/%s-%s.tgz", pin.Name, path.Base(pin.Name), pin.Version)) {
			lock.tarballs[pin.String()] = address
		}
	}
	return lock, err
}

// KeepTarballs takes the addresses of a lock that this one was made from.
func (d *Deno) KeepTarballs(earlier *Deno) {
	all := map[string]string{}
	maps.Copy(all, earlier.tarballs)
	maps.Copy(all, d.tarballs)
	d.tarballs = all
}
