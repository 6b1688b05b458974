package syntax

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Request is one import that the bundler met.
type Request struct {
	From, Specifier string
	Require         bool
	// Lazy is set for a require or an import(), which may never run.
	Lazy bool
	// Type is the import's `type` attribute.
	Type string
}

// Answer says what an import leads to: a file, or else a specifier that stays an import.
type Answer struct {
	Name, Content string
	Text, Bytes   bool
	// Generated code is JavaScript, whatever its name. Its imports are From that file.
	Generated bool
	From      string
	// ImportsCommonJS makes the default of such an import its module.exports, as in Deno.
	ImportsCommonJS bool

	External string
	Builtin  bool
}

const (
	fileNamespace    = "plugin"
	builtinNamespace = "builtin"
	// esbuild follows Node's rules for CommonJS only in a file whose name ends so.
	nodeSuffix = " as .mjs"
)

// BundleOptions configures Bundle.
type BundleOptions struct {
	SourceMap bool
	// ASCII escapes all other characters in strings and names.
	ASCII bool
	// MetaVariable, if set, stands for import.meta. It is the bundle's own, but in a file that declares that name.
	MetaVariable string
}

// Bundle joins entry and all that it imports into one readable ES module.
// Nothing comes from the disk: resolve answers every import.
func Bundle(entry Answer, resolve func(Request) (Answer, error), wanted BundleOptions) (code, sourceMap []byte, err error) {
	options := api.BuildOptions{
		EntryPoints:       []string{entry.Name},
		Bundle:            true,
		Format:            api.FormatESModule,
		Platform:          api.PlatformNeutral,
		Supported:         map[string]bool{"decorators": false},
		Charset:           api.CharsetUTF8,
		TreeShaking:       api.TreeShakingFalse, // the bundle must earn the same verdict as its sources
		IgnoreAnnotations: true,
		LegalComments:     api.LegalCommentsEndOfFile,
		TsconfigRaw:       "{}",
		Outfile:           "mod.js",
		SourcesContent:    api.SourcesContentExclude,
		LogLevel:          api.LogLevelSilent,
		Plugins:           []api.Plugin{snapshotPlugin(entry, resolve, false)},
	}
	if wanted.ASCII {
		options.Charset = api.CharsetASCII
	}
	if name := wanted.MetaVariable; name != "" {
		options.Define, options.Banner = map[string]string{"import.meta": name}, map[string]string{"js": "const " + name + " = import.meta;"}
	}
	if wanted.SourceMap {
		options.Sourcemap = api.SourceMapExternal
	}
	result := api.Build(options)
	if len(result.Errors) > 0 {
		options.Plugins = []api.Plugin{snapshotPlugin(entry, resolve, true)}
		result = api.Build(options)
	}
	if len(result.Errors) > 0 {
		return nil, nil, bundleError(result.Errors)
	}
	for _, file := range result.OutputFiles {
		if strings.HasSuffix(file.Path, ".map") {
			sourceMap, err = withPlainSources(file.Contents)
		} else {
			code = file.Contents
		}
	}
	return code, sourceMap, err
}

// SameProgram reports whether two bundles differ only in comments and in how their names and literals are spelled.
func SameProgram(a, b string) bool {
	options := api.TransformOptions{MinifyWhitespace: true, LegalComments: api.LegalCommentsNone}
	first, second := api.Transform(a, options), api.Transform(b, options)
	return len(first.Errors)+len(second.Errors) == 0 && bytes.Equal(first.Code, second.Code)
}

func (a Answer) resolved() api.OnResolveResult {
	result := api.OnResolveResult{Path: a.Name, Namespace: fileNamespace, PluginData: a}
	if a.ImportsCommonJS {
		result.Path += nodeSuffix
	}
	return result
}

// snapshotPlugin compiles every file twice if it is careful, which few bundles need.
func snapshotPlugin(entry Answer, resolve func(Request) (Answer, error), careful bool) api.Plugin {
	onResolve := func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		if args.Kind == api.ResolveEntryPoint {
			return entry.resolved(), nil
		}
		require := args.Kind == api.ResolveJSRequireCall
		answer, err := resolve(Request{
			From: cmp.Or(args.PluginData.(string), args.Importer), Specifier: args.Path, Type: args.With["type"],
			Require: require, Lazy: require || args.Kind == api.ResolveJSDynamicImport,
		})
		switch {
		case err != nil:
			return api.OnResolveResult{}, err
		case answer.Builtin && require:
			return api.OnResolveResult{Path: answer.External, Namespace: builtinNamespace}, nil
		case answer.External != "":
			return api.OnResolveResult{Path: answer.External, External: true}, nil
		}
		return answer.resolved(), nil
	}
	onLoad := func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		if args.Namespace == builtinNamespace {
			// esbuild's own stand-in for require throws under Deno, and reads as a computed import.
			shim := fmt.Sprintf("import builtin from %q; module.exports = builtin;", args.Path)
			return api.OnLoadResult{Contents: &shim, Loader: api.LoaderJS, PluginData: ""}, nil
		}
		file, isAnswered := args.PluginData.(Answer)
		if !isAnswered { // esbuild has matched a pattern against the disk, past resolve
			return api.OnLoadResult{}, errors.New("a name that is put together in the call of import() or require() cannot be bundled here")
		}
		loader := loaderFor(file.Name)
		switch {
		case file.Generated:
			loader = api.LoaderJS
		case file.Text:
			loader = api.LoaderText
		case file.Bytes:
			loader = api.LoaderBinary
		case careful || source.Extension(file.Name) == "":
			file.Content, loader = forBundle(file.Name, file.Content)
		default:
			file.Content = withoutMapComments(file.Content)
		}
		file.Content, _ = regroup(file.Content, api.TransformOptions{Loader: loader})
		return api.OnLoadResult{Contents: &file.Content, Loader: loader, PluginData: cmp.Or(file.From, file.Name)}, nil
	}
	return api.Plugin{Name: "snapshot", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: ".*"}, onResolve)
		build.OnLoad(api.OnLoadOptions{Filter: ".*"}, onLoad)
	}}
}

// forBundle returns a file in the dialect that the scan read it in, and in a form that esbuild can bundle.
func forBundle(name, text string) (string, api.Loader) {
	r, compiled, err := read(name, text, api.TransformOptions{
		Platform:       api.PlatformNeutral,
		Supported:      map[string]bool{"import-defer": false},
		Sourcefile:     name,
		Sourcemap:      api.SourceMapInline,
		SourcesContent: api.SourcesContentExclude,
		LegalComments:  api.LegalCommentsInline,
	}, keepMeaning)
	switch {
	case err != nil:
		return withoutMapComments(text), loaderFor(name) // the bundler will say what is wrong
	case r.options.TsconfigRaw == legacyDecorators:
		return compiled.Code, api.LoaderJS // a build cannot set that for one file
	}
	return r.text, r.options.Loader
}

func withPlainSources(sourceMap []byte) ([]byte, error) {
	var fields struct {
		Version  int      `json:"version"`
		Sources  []string `json:"sources"`
		Names    []string `json:"names"`
		Mappings string   `json:"mappings"`
	}
	if err := json.Unmarshal(sourceMap, &fields); err != nil {
		return nil, err
	}
	for i, name := range fields.Sources {
		fields.Sources[i] = strings.TrimSuffix(strings.TrimPrefix(name, fileNamespace+":"), nodeSuffix)
	}
	return json.Marshal(fields)
}

func bundleError(messages []api.Message) error {
	var all []error
	for _, message := range messages {
		text := message.Text
		if at := message.Location; at != nil {
			text = fmt.Sprintf("%s:%d: %s", at.File, at.Line, text)
		}
		all = append(all, errors.New(strings.NewReplacer(fileNamespace+":", "", nodeSuffix, "").Replace(text)))
	}
	return errors.Join(all...)
}
