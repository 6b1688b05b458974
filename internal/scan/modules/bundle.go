package modules

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/hidden"
	"github.com/triggerfish/triggerfish/internal/scan/room"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/scan/syntax"
)

// Bundle joins mod.ts and its imports into one module, and names the files that went in.
// Only what the scan read, and read as code, can go in as code.
func (p *Program) Bundle(withMap bool) (code, sourceMap []byte, files []string, err error) {
	if p.snapshot.Size() > syntax.LargeFile {
		defer room.ReturnGarbage()
	}
	var mu sync.Mutex
	used := map[string]bool{}
	answerWith := func(name string, format Format) (syntax.Answer, error) {
		module, err := p.Named(name)
		switch {
		case err != nil:
			return syntax.Answer{}, fmt.Errorf("%s was not scanned", name)
		case module.Fault != nil:
			return syntax.Answer{}, module.Fault
		case format == AsWasm || format == AsAddon:
			return syntax.Answer{}, fmt.Errorf("%s cannot be bundled: only code, JSON, text and bytes can", name)
		case format == AsCode && !module.parsed:
			return syntax.Answer{}, fmt.Errorf("%s was not scanned as code", name)
		}
		mu.Lock()
		defer mu.Unlock()
		used[name] = true
		if format == AsBytes {
			return syntax.Answer{Name: name, Content: string(module.Raw), Bytes: true}, nil
		}
		return syntax.Answer{Name: name, Content: module.Text, Text: format == AsText}, nil
	}
	entry, err := answerWith(source.Entry, AsCode)
	if err != nil {
		return nil, nil, nil, err
	}
	resolve := func(request syntax.Request) (syntax.Answer, error) {
		switch target := p.Resolve(request.From, request.Specifier, request.Require); target.Origin {
		case Local:
			return answerWith(target.File.Name, FormatOf(target.File.Name, request.Type, request.Require))
		case Builtin:
			return syntax.Answer{External: builtinSpecifier(request.Specifier), Builtin: true}, nil
		case Remote, Inline:
			return syntax.Answer{External: request.Specifier}, nil
		}
		return syntax.Answer{}, fmt.Errorf("%q is not a readable file of the plugin", request.Specifier)
	}
	code, sourceMap, err = syntax.Bundle(entry, resolve, syntax.BundleOptions{SourceMap: withMap})
	files = slices.Sorted(maps.Keys(used))
	// esbuild writes "\u200B" as the raw character, for which the bundle would be rejected.
	if hasHidden(string(code)) && !slices.ContainsFunc(files, func(name string) bool { return hasHidden(p.byName[name].Text) }) {
		code, sourceMap, err = syntax.Bundle(entry, resolve, syntax.BundleOptions{SourceMap: withMap, ASCII: true})
	}
	return code, sourceMap, files, err
}

func hasHidden(text string) bool {
	for range hidden.Runs(text) {
		return true
	}
	return false
}

func builtinSpecifier(specifier string) string {
	_, name := Scheme(specifier)
	return "node:" + name
}
