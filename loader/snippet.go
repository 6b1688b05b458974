package loader

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/loader/internal/egress"
	"github.com/triggerfish/triggerfish/loader/internal/sandbox"
)

const maxSnippetBytes = 16 << 20

// Snippet is code for the inline SDK.
type Snippet struct {
	// File names the code in errors. Its extension, .ts or .py, gives the language. It is not read.
	File string
	// Code is UTF-8, or UTF-16 with a byte-order mark.
	Code []byte
	// Name selects the entry under `plugins` in the config. It defaults to File's name without the extension.
	Name string
	// Classification is the highest label that the snippet may emit, PUBLIC by default. The config's overrides it.
	Classification string
	// Endpoints are where the snippet's own requests may go, written as in declaredEndpoints.
	Endpoints []string
	// Services looks a service up, in place of the config's host.services. The snippet sees its error.
	Services func(ctx context.Context, name string) (Service, error)
}

// Service is a system that a snippet reaches as the user.
type Service struct {
	// URL is where query_as_user posts to.
	URL string
	// Credential is the user's own, and is sent as a bearer token.
	Credential string
	// Classification is what using the service raises the taint to.
	Classification string
}

// Emission is what a snippet passed to emitData.
type Emission struct {
	Classification string          `json:"classification"`
	Payload        json.RawMessage `json:"payload"`
	Source         string          `json:"source"`
}

// RunSnippet runs a snippet in a fresh sandbox, between the same hooks as a tool call, and returns what it emitted.
// If the snippet fails, that is what it had emitted until then. TypeScript is scanned first; Python is not.
func (l *Loader) RunSnippet(ctx context.Context, snippet Snippet) ([]Emission, error) {
	s, err := l.newSDK(ctx, snippet)
	if err != nil {
		return nil, err
	}
	source, err := snippet.text()
	if err != nil {
		return nil, err
	}
	call := ToolCall{Plugin: s.name, Tool: "inline", Classification: s.classification.String(), Input: json.RawMessage("{}")}
	if err := s.beforeCall(ctx, call, nil); err != nil {
		return nil, err
	}
	var failure error
	switch strings.ToLower(filepath.Ext(snippet.File)) {
	case ".ts":
		failure = s.runTypeScript(ctx, snippet.File, source)
	case ".py":
		failure = s.runPython(ctx, snippet.File, source)
	default:
		failure = fmt.Errorf("%s is neither a .ts nor a .py file", snippet.File)
	}
	l.session.raise(s.highestLabel)
	if err := s.afterCall(ctx, call, toJSON(s.emitted), failure); err != nil {
		return nil, err
	}
	return s.emitted, failure
}

func (l *Loader) newSDK(ctx context.Context, snippet Snippet) (*sdk, error) {
	for _, endpoint := range snippet.Endpoints {
		if _, err := manifest.ParseEndpoint(endpoint); err != nil {
			return nil, err
		}
	}
	name := cmp.Or(snippet.Name, strings.TrimSuffix(filepath.Base(snippet.File), filepath.Ext(snippet.File)))
	settings, err := l.settings(ctx, name)
	if err != nil {
		return nil, err
	}
	t, err := l.newTenant(name, cmp.Or(snippet.Classification, manifest.Public.String()), settings,
		egress.Policy{Endpoints: snippet.Endpoints, HowToDeclare: "allow it with --endpoint, or host.endpoints in triggerfish.yaml"})
	if err != nil {
		return nil, err
	}
	s := &sdk{tenant: t, services: snippet.Services}
	if s.services == nil {
		s.services = s.configuredService
	}
	return s, nil
}

func (s Snippet) text() (string, error) {
	if len(s.Code) > maxSnippetBytes {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", s.File, maxSnippetBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), s.Code)
	if err != nil || !utf8.Valid(text) {
		return "", fmt.Errorf("%s is in an unknown encoding: save it as UTF-8", s.File)
	}
	return string(text), nil
}

func (s *sdk) runTypeScript(ctx context.Context, file, source string) error {
	if strings.HasPrefix(source, "#!") {
		source = "//" + source
	}
	module := "export default async function snippet(sdk) {\n" + source + "\n}\n"
	lastLine := strings.Count(strings.TrimRight(source, "\r\n"), "\n") + 1
	inSnippet := func(_ string, line int) (string, int) { return file, min(max(line-1, 1), lastLine) }

	scan, err := s.loader.options.Scanner.ScanFiles(ctx, "inline", map[string][]byte{"mod.ts": []byte(module)})
	if err != nil {
		return err
	}
	// A snippet has no manifest, so of a scan's results only the findings apply.
	findings := slices.Clone(scan.Findings)
	for i := range findings {
		at := &findings[i].Location
		_, at.EndLine = inSnippet(at.File, at.EndLine)
		at.File, at.Line = inSnippet(at.File, at.Line)
	}
	if !scan.OK {
		return &RejectedError{Scan: &analyzer.Result{Path: filepath.Dir(file), Score: scan.Score, ScannedFiles: []string{file}, Findings: findings}}
	}
	bundle, err := scan.Bundle(analyzer.BundleOptions{SourceMap: true})
	if err != nil {
		return err
	}
	s.explainer.locate = locator(bundle.SourceMap, inSnippet)
	return s.run(ctx, sandbox.Config{Program: sandbox.TypeScript}, map[string]any{"code": withModuleURL(bundle.Code, "/"+filepath.Base(file))})
}

// run starts a program that has the SDK, and calls its run operation. The process is gone when it returns.
func (s *sdk) run(ctx context.Context, c sandbox.Config, args map[string]any) error {
	c.Notices, c.Requests = map[string]sandbox.Notice{"emit": s.emit}, s.requests()
	process, err := s.start(ctx, c)
	if err != nil {
		return err
	}
	defer process.Stop()
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	args["verdicts"] = s.verdicts()
	if err := process.Call(ctx, "run", args, nil); err != nil {
		return fmt.Errorf("the snippet failed: %w", s.explainer.error(err))
	}
	return nil
}
