package modules

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/agentcompat"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/room"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/scan/text/hidden"
)

// BundleOptions configures Bundle.
type BundleOptions struct {
	// SourceMap asks for a map back to the plugin's files.
	SourceMap bool
	// ToRun has each CommonJS file compiled by itself at run time, as Deno does. Such a bundle would not pass a scan.
	// Without it, a package that depends on sloppy mode or __dirname is an error.
	ToRun bool
	// KeepImports leaves packages as exact npm: and jsr: imports, and ends the code with their lock as a comment.
	KeepImports bool
}

// Bundle is a plugin as one module that is also valid as a mod.ts, with the files that went in, sorted.
type Bundle struct {
	Code, SourceMap []byte
	Files           []string
}

// bundler answers the imports of one bundle. Only what the scan read, and read as code, can go in as code.
type bundler struct {
	*Program
	BundleOptions

	// metaVariable stands for import.meta. Code that could guess it could declare it, and so have an import.meta that the scan never saw.
	metaVariable string

	mu   sync.Mutex
	used map[string]bool
	// kept are the imports of packages that stay imports.
	kept []Target
}

// Bundle joins mod.ts and its imports into one module.
func (p *Program) Bundle(options BundleOptions) (*Bundle, error) {
	if p.snapshot.Size() > syntax.LargeFile {
		defer room.ReturnGarbage()
	}
	b := &bundler{Program: p, BundleOptions: options, used: map[string]bool{}, metaVariable: "$meta" + rand.Text()}
	entry, err := b.file(source.Entry, AsCode)
	if err != nil {
		return nil, err
	}
	wanted := syntax.BundleOptions{SourceMap: options.SourceMap}
	if options.ToRun {
		wanted.MetaVariable = b.metaVariable
		if len(p.assets) > 0 {
			entry = b.withAssets()
		}
	}
	code, sourceMap, err := syntax.Bundle(entry, b.answer, wanted)
	files := slices.Sorted(maps.Keys(b.used))
	var texts []string
	for _, name := range files {
		if module := p.byName[name]; !module.Binary {
			texts = append(texts, module.Text)
		}
	}
	// esbuild writes "\u200B" as the raw character, for which the bundle would be rejected.
	if !options.ToRun && hidden.Any(string(code)) && !slices.ContainsFunc(texts, hidden.Any) {
		wanted.ASCII = true
		code, sourceMap, err = syntax.Bundle(entry, b.answer, wanted)
	}
	if !options.ToRun {
		code = append(code, p.inlinedComments(files)...)
	}
	if err == nil && len(b.kept) > 0 {
		var comment string
		comment, err = p.lockComment(b.kept)
		code = append(code, comment...)
	}
	if err == nil && !options.ToRun && !options.SourceMap {
		code = []byte(agentcompat.Respell(string(code), texts))
	}
	return &Bundle{code, sourceMap, files}, err
}

// support answers what generated code imports.
func (b *bundler) support(specifier string, importer *Module) (syntax.Answer, error) {
	switch specifier {
	case runtimeName:
		return syntax.Answer{Name: generatedFrom + runtimeName + ".ts", Content: runtimeCode}, nil
	case metaName:
		return syntax.Answer{Name: generatedFrom + metaName + ".ts", Content: strings.ReplaceAll(metaCode, "$meta", b.metaVariable)}, nil
	case importsName:
		return b.importsOf(importer), nil
	case ownMetaName:
		return metaOf(importer), nil
	case assetsName:
		return b.assetsModule(), nil
	}
	return b.file(source.Entry, AsCode)
}

func (b *bundler) answer(request syntax.Request) (syntax.Answer, error) {
	from, isGenerated := strings.CutPrefix(request.From, generatedFrom)
	importer := b.byName[from]
	if b.ToRun && (isGenerated && isReserved(request.Specifier) || request.Specifier == ownMetaName) {
		return b.support(request.Specifier, importer)
	}
	target, scanned := b.answers[from][importOf{request.Specifier, request.Require}]
	name := target.Builtin
	if !scanned {
		name = builtin(request.Specifier)
	}
	switch isImport := b.ToRun && !isGenerated && !request.Require && importer != nil; {
	case isImport && name == "node:module" && len(b.requires(importer, Local)) > 0:
		return b.moduleBuiltin(importer), nil
	case isImport && strings.HasPrefix(name, "node:fs") && importer.Package != nil && importer.Package.HasAssets:
		return fileSystemOf(importer, name), nil
	case name != "":
		return syntax.Answer{External: name, Builtin: true}, nil
	}
	mayLack := request.Require || request.Lazy && source.IsInstalled(from)
	switch {
	case !scanned:
	case target.Origin == Local:
		format := formatOf(target.File.Name, request.Type, request.Require, func() bool { return b.oddFiles[target.File] })
		if specifier := b.exactSpecifier(target); b.KeepImports && !request.Require && specifier != "" {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.kept = append(b.kept, target)
			return syntax.Answer{External: specifier}, nil
		} else if format != AsAddon || !mayLack {
			return b.file(target.File.Name, format)
		}
	case target.Origin == Inline || target.Origin == Remote && (!mayLack || !isBare(request.Specifier) && !request.Require):
		return syntax.Answer{External: request.Specifier}, nil
	}
	if mayLack {
		return absent(request), nil
	}
	return syntax.Answer{}, fmt.Errorf("%q is not a readable file of the plugin", request.Specifier)
}

func (b *bundler) file(name string, format Format) (syntax.Answer, error) {
	module, err := b.Named(name)
	switch {
	case err != nil:
		return syntax.Answer{}, fmt.Errorf("%s was not scanned", name)
	case module.Fault != nil:
		return syntax.Answer{}, module.Fault
	case format == AsAddon:
		return syntax.Answer{}, fmt.Errorf("%s is native code, and cannot be bundled", name)
	case !b.ToRun && module.Package != nil && module.Package.HasAssets:
		return syntax.Answer{}, fmt.Errorf("%s reads files of its own, and cannot be inlined", module.Package)
	case format == AsCode && !module.parsed:
		return syntax.Answer{}, fmt.Errorf("%s was not scanned as code", name)
	case format == AsCode && !b.ToRun && module.Package != nil && b.needsLoader(module):
		return syntax.Answer{}, fmt.Errorf("%s works only as CommonJS, and cannot be inlined", name)
	}
	b.mu.Lock()
	b.used[name] = true
	b.mu.Unlock()
	switch {
	case format == AsWasm:
		return b.wasmModule(module)
	case format == AsBytes:
		return syntax.Answer{Name: name, Content: string(module.Raw), Bytes: true}, nil
	case format == AsText:
		return syntax.Answer{Name: name, Content: module.Text, Text: true}, nil
	case b.ToRun && b.isScript(module):
		if answer, ok := b.asScript(module); ok {
			return answer, nil
		}
	}
	text, err := b.textOf(module)
	if module.script.commonJS && b.manners[name].kind == "module" && source.Extension(name) == ".js" && source.IsInstalled(name) {
		text += "\nexport {};" // esbuild would take a file that looks for `module`, as UMD does, for CommonJS
	}
	return syntax.Answer{Name: name, Content: text, ImportsCommonJS: !module.script.commonJS && b.importsCommonJS(name)}, err
}

func (b *bundler) importsCommonJS(name string) bool {
	for asked, target := range b.answers[name] {
		if target.Origin == Local && !asked.require && b.byName[target.File.Name] != nil && b.byName[target.File.Name].script.commonJS {
			return true
		}
	}
	return false
}

// entered returns the package that an import asks for by name, or nil.
func (p *Program) entered(target Target) *Package {
	if target.Origin != Local || target.entered == nil || p.byName[target.File.Name] == nil {
		return nil
	}
	for root := range roots(target.File.Name) {
		if root == target.entered.dir {
			return p.byName[target.File.Name].Package
		}
		break // further out, it is a dependency that the archive bundles
	}
	return nil
}

// exactSpecifier returns the npm: or jsr: specifier that can only mean target, or "".
func (p *Program) exactSpecifier(target Target) string {
	if entered := p.entered(target); entered != nil {
		return entered.Registry + ":" + entered.String() + target.subpath[1:]
	}
	return ""
}

// lockComment pins what some imports of packages lead to.
func (p *Program) lockComment(kept []Target) (string, error) {
	lock, needs := lockfile.NewDeno(), map[lockfile.Pin]map[string]lockfile.Pin{}
	// A dependency that this scan did not reach is pinned too, since a later scanner may.
	var include func(*lockfile.Package)
	include = func(locked *lockfile.Package) {
		if needs[locked.Pin] == nil {
			needs[locked.Pin] = map[string]lockfile.Pin{}
			for _, name := range slices.Sorted(maps.Keys(locked.Needs)) {
				needs[locked.Pin][name] = locked.Needs[name].Pin
				include(locked.Needs[name])
			}
		}
	}
	var pending []string
	for _, target := range kept {
		entered := p.entered(target)
		lock.Specifiers[entered.Registry+":"+entered.String()], pending = entered.Version, append(pending, target.File.Name)
	}
	reached := map[string]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if name := pending[0]; !reached[name] && p.byName[name] != nil {
			reached[name] = true
			for _, target := range p.answers[name] {
				if target.Origin == Local {
					pending = append(pending, target.File.Name)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(reached)) {
		owner := p.byName[name].Package
		if owner == nil {
			return "", fmt.Errorf("a package loads %s, which is in no pinned archive, so clients could not fetch it", name)
		}
		include(owner.locked)
		for asked, target := range p.answers[name] {
			if needed := p.entered(target); needed != nil && target.Wanted.Name != "" {
				lock.Specifiers[target.Wanted.String()] = needed.Version
			} else if as, _ := lockfile.SplitName(asked.specifier); needed != nil && needed != owner && lockfile.ValidName(as) {
				needs[owner.Pin][as] = needed.Pin
			}
		}
	}
	for pin, needed := range needs {
		lock.Add(pin, needed)
	}
	return lock.Comment(), nil
}
