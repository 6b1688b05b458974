package sandbox

import (
	"encoding/json"
	"fmt"
)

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
