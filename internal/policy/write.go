package policy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/triggerfish/triggerfish/internal/datadir/atomicfile"
	"github.com/triggerfish/triggerfish/internal/datadir/installed"
	"github.com/triggerfish/triggerfish/internal/datadir/yamlfile"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Draft reads the policy that waivers are to be added to. Its file need not be there yet.
func Draft(path string) (p *Policy, content []byte, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, nil, Error{fmt.Errorf("the policy %s is not a regular file, so no waiver can be added to it", path)}
	}
	if content, err = readFile(path); err != nil && !isAbsent(path) {
		return nil, nil, Error{fmt.Errorf("reading the policy: %w", err)}
	}
	p, err = Parse(path, path, content)
	return p, content, err
}

// With returns the policy as it would be with more waivers.
func (p *Policy) With(waivers []Waiver) *Policy {
	next := *p
	next.waivers = slices.Concat(p.waivers, waivers)
	return &next
}

// AddWaivers adds to the policy at path, in one step. The lock is kept in the data directory, to leave nothing in a repository.
func AddWaivers(ctx context.Context, path, dataDir string, waivers []Waiver) error {
	lock, err := installed.TakeLock(ctx, dataDir, ".policy.lock")
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	before, content, err := Draft(path)
	if err != nil {
		return err
	}
	text, err := withEntries(before, source.NewFile(path, content).Text, waivers)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(content, []byte("\uFEFF")) {
		text = "\uFEFF" + text
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// Replacing a file does not ask whether it may be written.
	if file, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		_ = file.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return atomicfile.Write(path, []byte(text))
}

// withEntries returns text with more waivers. It takes the first way of adding them that reads back as it should.
func withEntries(before *Policy, text string, waivers []Waiver) (string, error) {
	root, err := yamlfile.ParseOnly(before.name, []byte(text))
	if err != nil {
		return "", err
	}
	entries := make([]string, len(waivers))
	for i, waiver := range waivers {
		entries[i] = waiver.entry()
	}
	plain, want := strings.ReplaceAll(text, "\r\n", "\n"), before.With(waivers).waivers
	for _, add := range []func(*yaml.Node, string, []string) string{insertLines, encodeAgain} {
		next := add(root.Node, plain, entries)
		if strings.Contains(text, "\r\n") {
			next = strings.ReplaceAll(next, "\n", "\r\n")
		}
		var after *Policy
		if after, err = Parse(before.path, before.name, []byte(next)); err == nil &&
			slices.EqualFunc(after.waivers, want, func(a, b Waiver) bool { a.Line = b.Line; return a == b }) {
			return next, nil
		}
	}
	return "", errors.Join(fmt.Errorf("no waiver could be added to %s as it is written", before.name), err)
}

var plainValue = plaintext.Pattern(`^[A-Za-z][\w./@-]*$|^\d{4}-\d\d-\d\d$`)

// entry is the waiver on one line, in which nothing that a plugin chose is invisible.
func (w Waiver) entry() string {
	var pairs []string
	for pair := range slices.Chunk([]string{
		"plugin", w.Plugin, "package", w.Package, "rule", w.Rule, "file", w.File, "digest", w.Digest, "reason", w.Reason, "expires", w.Expires,
	}, 2) {
		if key, value := pair[0], pair[1]; plainValue().MatchString(value) && !strings.EqualFold(value, "null") {
			pairs = append(pairs, key+": "+value)
		} else if value != "" {
			pairs = append(pairs, fmt.Sprintf("%s: %q", key, value)) // YAML has all of Go's escapes
		}
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

func waiversKey(root *yaml.Node) int {
	for i := 0; i < len(root.Content); i += 2 {
		if root.Content[i].Value == "waivers" {
			return i
		}
	}
	return -1
}

var emptyList = plaintext.Pattern(`:\s*(\[\s*\]|null|~)`)

// insertLines leaves all other lines as they are. It is for a list that is empty, or has one entry to a dash.
func insertLines(root *yaml.Node, text string, entries []string) string {
	lines := slices.Collect(strings.Lines(text))
	if len(lines) > 0 && !strings.HasSuffix(text, "\n") {
		lines[len(lines)-1] += "\n"
	}
	indent := strings.Repeat(" ", max(root.Column-1, 0))
	end, dash := len(lines), indent+"  - "
	if key := waiversKey(root); key < 0 {
		lines, end = append(lines, indent+"waivers:\n"), end+1
	} else {
		start, list := min(root.Content[key].Line, len(lines)), root.Content[key+1]
		if len(list.Content) == 0 {
			lines[start-1] = emptyList().ReplaceAllString(lines[start-1], ":")
		} else {
			dash = strings.Repeat(" ", list.Column-1) + "- "
		}
		if key+2 < len(root.Content) {
			end = min(root.Content[key+2].Line-1, end)
		}
		// Blank lines and comments belong to what follows.
		for end > start && (strings.TrimSpace(lines[end-1]) + "#")[0] == '#' {
			end--
		}
	}
	return strings.Join(lines[:end], "") + dash + strings.Join(entries, "\n"+dash) + "\n" + strings.Join(lines[end:], "")
}

// encodeAgain is for any other layout. It keeps comments, but not spacing.
func encodeAgain(root *yaml.Node, text string, entries []string) string {
	var document, added yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 || yaml.Unmarshal([]byte("["+strings.Join(entries, ", ")+"]"), &added) != nil {
		return ""
	}
	document.Content[0], root.Kind, root.Tag = root, yaml.MappingNode, ""
	if waiversKey(root) < 0 {
		root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "waivers"}, &yaml.Node{})
	}
	list := root.Content[waiversKey(root)+1]
	list.Kind, list.Tag, list.Content = yaml.SequenceNode, "", append(list.Content, added.Content[0].Content...)
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if errors.Join(encoder.Encode(&document), encoder.Close()) != nil {
		return ""
	}
	return out.String()
}
