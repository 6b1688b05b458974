package loader

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-sourcemap/sourcemap"

	"github.com/triggerfish/triggerfish/loader/internal/sandbox"
)

const (
	// A setting shorter than this, such as "en" or 10, would turn up in every message by chance.
	minSecretBytes = 4
	maxTextBytes   = 16 << 10
)

// explainer makes text from the sandbox fit for an author: positions in their own files, and no settings.
type explainer struct {
	// locate is nil unless a bundle runs.
	locate func(line, column int) (place string, ok bool)

	mu       sync.Mutex
	secrets  map[string]string
	redactor *strings.Replacer
}

// hide makes the explainer show a secret, in any of its usual spellings, as [label].
func (e *explainer) hide(secret, label string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	quoted := strconv.Quote(secret)
	spellings := []string{secret, url.QueryEscape(secret), url.PathEscape(secret), quoted[1 : len(quoted)-1], encodeURIComponent(secret)}
	// Output is logged line by line, and a key file has several.
	for _, spelling := range append(spellings, strings.Split(secret, "\n")...) {
		if spelling = strings.TrimSpace(spelling); len(spelling) >= minSecretBytes {
			e.secrets[spelling], e.redactor = "["+label+"]", nil
		}
	}
}

func encodeURIComponent(text string) string {
	return strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(url.QueryEscape(text))
}

func (e *explainer) redact(text string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.redactor == nil {
		var pairs []string
		longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
		for _, secret := range slices.SortedFunc(maps.Keys(e.secrets), longestFirst) {
			pairs = append(pairs, secret, e.secrets[secret])
		}
		e.redactor = strings.NewReplacer(pairs...)
	}
	return e.redactor.Replace(text)
}

func (e *explainer) text(text string) string {
	if strings.Contains(text, "\n    at ") {
		text = e.mapStack(text)
	}
	if strings.Contains(text, "run again with the --allow-") {
		text = regexp.MustCompile(`run again with the --allow-\w+ flag`).ReplaceAllString(text, "which sandboxed code does not have")
	}
	if strings.Contains(text, "but --no-npm is specified") || strings.Contains(text, "Requires import access") {
		text += "\nSandboxed code cannot import remote modules. A plugin can import a package that `triggerfish plugin lock` has pinned."
	}
	if text = e.redact(text); len(text) > maxTextBytes {
		text = strings.ToValidUTF8(text[:maxTextBytes], "") + "…"
	}
	return text
}

// error keeps the identity of an error that did not come from the sandbox, such as a context's.
func (e *explainer) error(err error) error {
	if _, thrown := errors.AsType[sandbox.Exception](err); thrown {
		return errors.New(e.text(err.Error()))
	}
	return err
}

// mapStack points the bundle's frames at the author's files, and drops the frames of Deno and the guest program.
func (e *explainer) mapStack(text string) string {
	position := regexp.MustCompile(`blob:null/[0-9a-f-]+:(\d+):(\d+)`)
	var kept []string
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, "    at ") && strings.Contains(line, "commonjs:") {
			line = strings.Replace(line, "commonjs:", "", 1) // such a file is compiled by itself, under its own name
		} else if strings.HasPrefix(line, "    at ") {
			match := position.FindStringSubmatch(line)
			if match == nil || e.locate == nil {
				continue
			}
			row, _ := strconv.Atoi(match[1])
			column, _ := strconv.Atoi(match[2])
			place, ok := e.locate(row, column)
			if !ok || strings.HasPrefix(place, "triggerfish:") {
				continue
			}
			line = strings.Replace(line, match[0], place, 1)
		}
		kept = append(kept, line)
	}
	return strings.Join(kept, "\n")
}

// locator reads positions in what withModuleURL returned. rename may move a position once more.
func locator(sourceMap []byte, rename func(file string, line int) (string, int)) func(line, column int) (string, bool) {
	parse := sync.OnceValues(func() (*sourcemap.Consumer, error) { return sourcemap.Parse("", sourceMap) })
	return func(line, column int) (string, bool) {
		consumer, err := parse()
		if err != nil {
			return "", false
		}
		file, _, line, column, ok := consumer.Source(line-1, column-1)
		if rename != nil {
			file, line = rename(file, line)
		}
		return fmt.Sprintf("%s:%d:%d", file, line, column+1), ok
	}
}
