package sandbox

import (
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

//go:embed guest/*.ts
var guest embed.FS

// PythonRunner is the Python side of the Python program.
//
//go:embed guest/runner.py
var PythonRunner string

// Program is one of the entry modules in guest/.
type Program string

// The programs that a process can run.
const (
	Plugin     Program = "plugin.ts"
	TypeScript Program = "typescript.ts"
	Python     Program = "python.ts"
)

var compiled sync.Map // Program to []byte

// JavaScript returns the program as one module. Left to Deno, which has no
// cache here, stripping the types would take longer than the rest of its start.
func (p Program) JavaScript() ([]byte, error) {
	if code, ok := compiled.Load(p); ok {
		return code.([]byte), nil
	}
	entry, err := resolveGuest(syntax.Request{Specifier: string(p)})
	if err != nil {
		return nil, err
	}
	code, _, err := syntax.Bundle(entry, resolveGuest, syntax.BundleOptions{})
	if err == nil {
		compiled.Store(p, code)
	}
	return code, err
}

func resolveGuest(request syntax.Request) (syntax.Answer, error) {
	if strings.HasPrefix(request.Specifier, "node:") {
		return syntax.Answer{External: request.Specifier}, nil
	}
	name := path.Join("guest", request.Specifier)
	content, err := guest.ReadFile(name)
	return syntax.Answer{Name: name, Content: string(content)}, err
}

// patchedModules are the modules that guest/confine.ts changes, each with the named exports that it replaces.
var patchedModules = map[string]string{
	"http":           "",
	"https":          "",
	"module":         "",
	"os":             "cpus,getPriority,homedir,tmpdir,uptime,userInfo",
	"process":        "chdir,constrainedMemory,cwd,getBuiltinModule,getegid,geteuid,umask",
	"worker_threads": "Worker",
}

// facade has a module patched when it is first imported. It exports the replaced
// functions anew, since Deno's named exports do not follow the default export.
const facade = `import m from "unpatched:%[1]s";export * from "unpatched:%[1]s";` +
	`globalThis[Symbol.for("triggerfish.patch")]?.("%[1]s",m);export default m;export const{%[2]s}=m`

// importMap returns the URL of an import map that puts a facade before each patched module.
func importMap() string {
	imports := map[string]string{}
	for name, exports := range patchedModules {
		imports["node:"+name] = dataURL("text/javascript", fmt.Appendf(nil, facade, name, exports))
		imports["unpatched:"+name] = "node:" + name
	}
	content, _ := json.Marshal(map[string]any{"imports": imports}) // strings always encode
	return dataURL("application/json", content)
}
