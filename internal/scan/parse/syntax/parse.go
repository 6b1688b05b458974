package syntax

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// LargeFile is the size from which collecting garbage is much of the work of parsing.
const LargeFile = 2 << 20

// TooDeep is the error for code that nests beyond what can be read.
func TooDeep() *source.Fault {
	return &source.Fault{Reason: "the code is nested too deeply", Remedy: "Flatten it: 1,000 levels of nesting are always accepted."}
}

// Parse compiles a file's text with esbuild and parses the output. A JSON file
// becomes a CommonJS module. Some inputs make esbuild overflow the
// stack or run for ever; package worker contains that.
func Parse(name, text string) (*Tree, *source.Fault) {
	r, tree, err := read(name, text, optionsFor(name), keepPositions)
	if err == nil && hasAnonymousDefault(tree.Code) {
		r.options.Format = api.FormatESModule // which gives it a name
		tree, err = r.compile()
	}
	if err == nil {
		tree, err = r.parse(tree, text)
	}
	if err != nil || !r.denoMayKeepImport(tree) {
		return tree, err
	}
	r.options.TsconfigRaw = keepingImports(r.options.TsconfigRaw)
	if tree, err = r.compile(); err != nil {
		return nil, err
	}
	return r.parse(tree, text)
}

// parse gives nodes to a tree that has only its code. text is the author's.
func (r reading) parse(tree *Tree, text string) (_ *Tree, err *source.Fault) {
	var failure *parseFailure
	tree.Nodes, failure = javaScriptGrammar().parseInPieces(maskImportPhases(tree.Code))
	if failure != nil && !failure.tooDeep {
		// Neither grammar takes attributes on a re-export.
		r.options.Supported["import-attributes"] = false
		if tree, err = r.compile(); err != nil {
			return nil, err
		}
		code := maskRarities(maskImportPhases(tree.Code))
		tree.Nodes, failure = javaScriptGrammar().parseInPieces(code)
		if failure != nil && !failure.tooDeep {
			tree.Nodes, failure = typeScriptGrammar().parseInPieces(code)
		}
	}
	offset := 0
	switch {
	case failure == nil:
		misread := tree.keywordAsName()
		if misread == 0 {
			return tree, nil
		}
		err = &source.Fault{Reason: "`yield` or `await` is used as a name", Remedy: "Rename it: in a module, these words are reserved."}
		offset = int(tree.Nodes[misread].Start)
	case failure.tooDeep:
		err, offset = TooDeep(), failure.offset
	default:
		err = &source.Fault{Reason: "the scanner cannot parse this code, although it may be valid", Remedy: "Write the statement another way."}
		offset = failure.offset
	}
	err.Start = NewLocator(tree, text).offset(offset)
	err.End = tokenEnd(text, err.Start)
	return nil, err
}

func optionsFor(name string) api.TransformOptions {
	options := api.TransformOptions{
		Platform:         api.PlatformNeutral,                                  // the browser platform would replace process.env.NODE_ENV
		Supported:        map[string]bool{"using": false, "decorators": false}, // the grammars know only part of these
		Charset:          api.CharsetUTF8,
		MinifyWhitespace: true, // indentation grows with the square of the nesting
		LegalComments:    api.LegalCommentsNone,
		Sourcemap:        api.SourceMapExternal,
		SourcesContent:   api.SourcesContentExclude,
		LogLevel:         api.LogLevelSilent,
	}
	if loaderFor(name) == api.LoaderJSON {
		options.Format = api.FormatCommonJS
	}
	return options
}

//go:embed *.go *.c *.h
var ownSource embed.FS

// Version differs between any two builds that may parse a file differently. The build's record names the scanner's
// version and its libraries, but is the same for every edit of a checkout, so this package's source counts too.
var Version = sync.OnceValue(func() string {
	digest := sha256.New()
	if build, ok := debug.ReadBuildInfo(); ok {
		fmt.Fprint(digest, build)
	}
	files, _ := ownSource.ReadDir(".") // what is embedded can be read
	for _, file := range files {
		text, _ := ownSource.ReadFile(file.Name())
		digest.Write(text)
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:16])
})
