package modules

import "github.com/triggerfish/triggerfish/internal/scan/source"

// Format is how an imported file is taken.
type Format uint8

// The formats.
const (
	AsCode Format = iota // JSON too
	AsText
	AsBytes
	AsWasm
	AsAddon
)

// FormatOf decides by the import's `type` attribute, then by the file's extension.
// require runs a file of any other extension as JavaScript.
func FormatOf(name, typeAttribute string, require bool) Format {
	switch extension := source.Extension(name); {
	case typeAttribute == "text":
		return AsText
	case typeAttribute == "bytes":
		return AsBytes
	case extension == ".wasm":
		return AsWasm
	case extension == ".node":
		return AsAddon
	case source.IsCode(name) || extension == ".json" || extension == "" || require:
		return AsCode
	}
	return AsText
}
