package reeftest

// The modules export add(a, b). WasmAdder also has a memory, and the global "a-b", which is 7.
const (
	wasmStart = "\x00asm\x01\x00\x00\x00" + "\x01\x07\x01\x60\x02\x7f\x7f\x01\x7f"
	WasmAdder = wasmStart + "\x03\x02\x01\x00" + "\x05\x03\x01\x00\x01" + "\x06\x06\x01\x7f\x00\x41\x07\x0b" +
		"\x07\x16\x03\x03add\x00\x00\x06memory\x02\x00\x03a-b\x03\x00" + "\x0a\x09\x01\x07\x00\x20\x00\x20\x01\x6a\x0b"
)

// WasmCaller returns a WebAssembly module whose add(a, b) calls a function that it imports.
func WasmCaller(module, name string) string {
	sized := func(text string) string { return string(rune(len(text))) + text }
	return wasmStart + "\x02" + sized("\x01"+sized(module)+sized(name)+"\x00\x00") + "\x03\x02\x01\x00" +
		"\x07\x07\x01\x03add\x00\x01" + "\x0a\x0a\x01\x08\x00\x20\x00\x20\x01\x10\x00\x0b"
}
