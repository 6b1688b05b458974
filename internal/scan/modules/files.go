package modules

import (
	"errors"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// search is how a name is looked for.
type search struct {
	require bool
	// lenient also takes what TypeScript and bundlers would. It is tried only where Deno finds nothing, so it hides nothing.
	lenient bool
}

var (
	requiredExtensions = []string{".js", ".json", ".node"}
	impliedExtensions  = []string{".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json"}
	compiledFrom       = map[string][]string{".js": {".ts", ".tsx"}, ".jsx": {".tsx"}, ".mjs": {".mts"}, ".cjs": {".cts"}}
)

// relative follows a path, which for an import is a URL.
func (r *Resolver) relative(dir, specifier string, how search) Target {
	if !how.require {
		if end := strings.IndexAny(specifier, "?#"); end >= 0 {
			specifier = specifier[:end]
		}
		if decoded, err := url.PathUnescape(specifier); err == nil {
			specifier = decoded
		}
	}
	return r.path(dir, specifier, how)
}

func (r *Resolver) path(dir, relative string, how search) Target {
	name, inside := r.snapshot.Join(dir, relative)
	if !inside {
		return Target{Origin: Outside}
	}
	if last := relative[strings.LastIndexByte(relative, '/')+1:]; last != "" && last != "." && last != ".." {
		if target := r.file(name, how); target.Origin != Missing {
			return target
		}
	}
	if !how.require && !how.lenient {
		return Target{Origin: Missing}
	}
	return r.directory(name, how)
}

// file tries name as it is, then with the extensions that may be left out.
func (r *Resolver) file(name string, how search) Target {
	candidates, extensions := []string{name}, []string(nil)
	if how.lenient {
		for _, extension := range compiledFrom[path.Ext(name)] {
			candidates = append(candidates, strings.TrimSuffix(name, path.Ext(name))+extension)
		}
		extensions = impliedExtensions
	} else if how.require {
		extensions = requiredExtensions
	}
	for _, extension := range extensions {
		candidates = append(candidates, name+extension)
	}
	return r.firstOf(candidates...)
}

func (r *Resolver) firstOf(names ...string) Target {
	for _, name := range names {
		file, err := r.read(name)
		if err == nil {
			return Target{Origin: Local, File: file}
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return Target{Origin: Unusable, Fault: source.AsFault(name, err)}
		}
	}
	return Target{Origin: Missing}
}

// directory finds the main file of dir.
func (r *Resolver) directory(dir string, how search) Target {
	var mains []string
	if found := r.packageIn(dir); found != nil && found.fault != nil {
		return Target{Origin: Unusable, Fault: found.fault}
	} else if found != nil {
		if main := strings.TrimSpace(found.main); main != "" {
			mains = append(mains, main, path.Join(main, "index"))
		}
		if how.lenient && found.module != "" {
			mains = append(mains, found.module)
		}
	}
	for _, main := range append(mains, "index") {
		name, inside := r.snapshot.Join(dir, main)
		if !inside {
			return Target{Origin: Outside}
		}
		var target Target
		switch {
		case name == dir:
			continue
		case how.lenient || how.require && path.Base(name) != "index":
			target = r.file(name, how)
		case how.require:
			target = r.firstOf(name+".js", name+".json", name+".node")
		case path.Base(name) == "index":
			target = r.firstOf(name + ".js")
		default:
			target = r.firstOf(name, name+".js")
		}
		if target.Origin != Missing {
			return target
		}
	}
	return Target{Origin: Missing}
}
