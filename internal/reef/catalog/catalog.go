package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/triggerfish/triggerfish/internal/datadir/jsonfile"
)

// maxEntries bounds memory, since "{}" is an entry of two bytes.
const maxEntries = 200_000

// Catalog is catalog.json.
type Catalog struct {
	// Entries are valid by Check. Parse sorts them by Compare.
	Entries     []Entry    `json:"entries"`
	Yanked      []Unlisted `json:"yanked,omitempty"`
	GeneratedAt string     `json:"generatedAt"`
	// Malformed holds as much as could be read of the entries that Parse left out.
	Malformed []Unlisted `json:"-"`
}

// Unlisted is a version that is not on offer.
type Unlisted struct {
	Entry
	Reason string `json:"reason"`
}

// Parse reads an untrusted catalog. A malformed entry does not hide the others.
func Parse(data []byte) (*Catalog, error) {
	var raw struct{ Entries, Yanked, GeneratedAt json.RawMessage }
	if err := jsonfile.Decode(data, &raw); err != nil {
		if bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) {
			return nil, errors.New("expected a JSON catalog, found HTML")
		}
		return nil, err
	}
	if !isArray(raw.Entries) {
		return nil, errors.New(`not a catalog: it has no "entries" array`)
	}
	c := &Catalog{Entries: []Entry{}}
	_ = json.Unmarshal(raw.GeneratedAt, &c.GeneratedAt) // only a signed catalog needs it
	seen := map[string]bool{}
	err := errors.Join(
		eachElement(raw.Entries, func(entry Entry, err error) {
			entry = Normalize(entry)
			if err == nil {
				err = Check(entry)
			}
			if err == nil && seen[ID(entry)] {
				err = errors.New("an earlier entry has the same name and version")
			}
			if err != nil {
				c.Malformed = append(c.Malformed, Unlisted{entry, err.Error()})
				return
			}
			seen[ID(entry)] = true
			c.Entries = append(c.Entries, entry)
		}),
		eachElement(raw.Yanked, func(yanked Unlisted, _ error) {
			c.Yanked = append(c.Yanked, Unlisted{Normalize(yanked.Entry), cmp.Or(yanked.Reason, "no reason was given")})
		}),
	)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(c.Entries, Compare)
	return c, nil
}

func isArray(value json.RawMessage) bool { return bytes.HasPrefix(value, []byte("[")) }

// eachElement decodes the elements of an array one by one. Any other value has none.
func eachElement[T any](array json.RawMessage, visit func(T, error)) error {
	if !isArray(array) {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(array))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for count := 0; decoder.More(); count++ {
		if count == maxEntries {
			return fmt.Errorf("the catalog has more than the limit of %d entries", maxEntries)
		}
		var element T
		err := decoder.Decode(&element)
		visit(element, jsonfile.Explain(err))
	}
	return nil
}

// Date is when the catalog was made.
func (c *Catalog) Date() (time.Time, error) {
	date, err := time.Parse(time.RFC3339, c.GeneratedAt)
	if err != nil {
		return date, errors.New("its generatedAt is not an RFC 3339 time")
	}
	return date, nil
}

// Versions returns the named plugin's entries, from old to new.
func (c *Catalog) Versions(name string) []Entry {
	// The empty version sorts before every valid one.
	start, _ := slices.BinarySearchFunc(c.Entries, Entry{Name: name}, Compare)
	return leadingPlugin(c.Entries[start:], name)
}

func leadingPlugin(entries []Entry, name string) []Entry {
	if end := slices.IndexFunc(entries, func(e Entry) bool { return e.Name != name }); end >= 0 {
		return entries[:end]
	}
	return entries
}

// Find returns the last of the named plugin's entries with a version, or with any if that is empty.
// Reason is empty only if there is no such entry.
func Find(entries []Unlisted, name, version string) Unlisted {
	for _, entry := range slices.Backward(entries) {
		if entry.Name == name && (version == "" || entry.Version == version) {
			return entry
		}
	}
	return Unlisted{}
}
