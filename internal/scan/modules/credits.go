package modules

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// credit is what a bundle says of a package that is inlined in it.
type credit struct {
	// exact is empty for a copy that does not say what it is.
	exact lockfile.Specifier
	// notices are texts, by the directory whose files they are for.
	notices map[string][]string
}

var noticeName = plaintext.Pattern(`(?i)(^|[._-])(licen[cs]es?|copying|copyright|notices?|third.?party.?notices?)([._-]|$)`)

// usualNotices are looked for beside a copy that no archive lists the files of.
var usualNotices = strings.Fields("LICENSE LICENSE.md LICENSE.txt LICENSE-MIT LICENCE LICENCE.md License license license.md COPYING NOTICE")

const maxNoticeBytes = 256 << 10

// ReadCredits reads the licence notices of the packages whose files were read. Call it once all of those have been.
func (p *Program) ReadCredits() {
	p.credits = map[string]*credit{}
	for _, module := range p.All() {
		if root, rest := innermostRoot(module.Name); root != "" && p.credits[root] == nil {
			p.credits[root] = p.readCredit(root, module.archiveWith(rest))
		}
	}
}

// innermostRoot returns the directory of the package that a file is in, or "", with the rest of its name.
func innermostRoot(name string) (root, rest string) {
	for root, rest := range roots(name) {
		return root, rest
	}
	return "", ""
}

// archiveWith returns the module's package if that has it by this name. It has not if the module is of another package inside the archive.
func (m *Module) archiveWith(name string) *Package {
	if m.Package != nil {
		if size, found := m.Package.archive.Size(name); found && size == int64(len(m.Raw)) {
			return m.Package
		}
	}
	return nil
}

func (p *Program) readCredit(root string, owner *Package) *credit {
	manifest := cmp.Or(p.packageJSONs[root], &packageJSON{})
	found := &credit{notices: map[string][]string{}}
	add := func(name string, raw []byte) {
		if dir := path.Dir(path.Join(root, name)); len(raw) <= maxNoticeBytes {
			found.notices[dir] = append(found.notices[dir], asComment(source.NewFile(name, raw).Text))
		}
	}
	var licence string
	if json.Unmarshal(manifest.fields["license"], &licence) == nil && licence != "" {
		add(PackageJSON, []byte("License: "+licence))
	}
	if owner == nil {
		if lockfile.ValidRelease(manifest.name, manifest.version) {
			found.exact = lockfile.Specifier{Registry: lockfile.NPM, Name: manifest.name, Range: manifest.version}
		}
		for _, name := range usualNotices {
			if file, err := p.read(path.Join(root, name)); err == nil {
				add(name, file.Raw)
			}
		}
		return found
	}
	found.exact = lockfile.Specifier{Registry: owner.Registry, Name: owner.Name, Range: owner.Version}
	names := slices.DeleteFunc(slices.Collect(owner.archive.Names()), func(name string) bool { return !isNotice(name) })
	slices.Sort(names)
	for _, name := range names {
		if size, _ := owner.archive.Size(name); size <= maxNoticeBytes {
			add(name, p.readArchive(owner, name))
		}
	}
	return found
}

func isNotice(name string) bool {
	isProse := !source.IsCode(name) && !slices.Contains([]string{".json", ".map"}, source.Extension(name))
	return isProse && noticeName().MatchString(path.Base(name))
}

// asComment keeps a text from ending its comment, or from hiding anything in it.
func asComment(text string) string {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || plaintext.Hidden(r)) {
			return -1
		}
		return r
	}, text)
	return strings.TrimSpace(strings.ReplaceAll(text, "*/", "* /"))
}

var (
	firstComment = plaintext.Pattern(`^(?:#!.*\n)?(?:\s*["']use strict["'];?)?\s*((?://.*\n)+|/\*(?s:.*?)\*/)`)
	copyright    = plaintext.Pattern(`(?i)copyright|©|SPDX-License`)
	legalComment = plaintext.Pattern(`^/[/*]!|@license|@preserve`) // esbuild keeps these itself
)

// headerNotice returns the notice at the top of a file. It is all there is for JSR, of which only modules are fetched.
func headerNotice(module *Module) []string {
	match := firstComment().FindStringSubmatch(module.Text)
	if match == nil || !module.parsed || !copyright().MatchString(match[1]) || legalComment().MatchString(match[1]) {
		return nil
	}
	return []string{asComment(strings.TrimSuffix(strings.TrimPrefix(match[1], "/*"), "*/"))}
}

// inlinedComments credits the packages that some files are of. A notice is for the files of its directory, and those below.
func (p *Program) inlinedComments(files []string) string {
	type noticeOf struct{ id, text string }
	comments, written := map[string][]string{}, map[noticeOf]bool{}
	for _, name := range files {
		root, _ := innermostRoot(name)
		found := p.credits[root]
		if found == nil {
			continue
		}
		id := inlinedID(found.exact)
		notices := []string{inlinedMark + id}
		for dir := range p.snapshot.Upwards(path.Dir(name)) {
			notices = append(notices, found.notices[dir]...)
		}
		for _, notice := range append(notices, headerNotice(p.byName[name])...) {
			if !written[noticeOf{id, notice}] {
				written[noticeOf{id, notice}], comments[id] = true, append(comments[id], notice)
			}
		}
	}
	var text strings.Builder
	for _, id := range slices.Sorted(maps.Keys(comments)) {
		text.WriteString(strings.Join(comments[id], "\n\n") + "\n*/\n")
	}
	return text.String()
}
