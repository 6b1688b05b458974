package syntax

// #include <stdlib.h>
// #include "flatten.h"
import "C"

import (
	"slices"
	"strings"
	"sync"
	"unsafe"

	treesitter "github.com/tree-sitter/go-tree-sitter"
	javascript "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

// maxDepth bounds the recursion of everything that walks a tree. One level of
// nesting in the source is a few levels here, and so is each link of a chain
// such as a + b + c.
const maxDepth = 30_000

type grammar struct {
	language unsafe.Pointer
	symbols  []C.Symbol
}

var (
	useLibcAllocator  = sync.OnceFunc(func() { C.use_libc_allocator() })
	typeScriptGrammar = sync.OnceValue(func() grammar { return newGrammar(typescript.LanguageTypescript()) })
	javaScriptGrammar = sync.OnceValue(func() grammar { return newGrammar(javascript.Language()) })
)

func newGrammar(pointer unsafe.Pointer) grammar {
	useLibcAllocator()
	kinds := map[string]Kind{}
	for kind, names := range namedKinds {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = Kind(kind)
		}
	}
	language := treesitter.NewLanguage(pointer)
	symbols := make([]C.Symbol, language.NodeKindCount())
	for id := range symbols {
		name := language.NodeKindForId(uint16(id))
		if language.NodeKindIsNamed(uint16(id)) {
			symbols[id] = C.Symbol{role: roleOf(kinds[name]), kind: C.uint8_t(kinds[name])}
		} else {
			symbols[id] = C.Symbol{role: C.ROLE_TOKEN, op: C.uint8_t(operators[name]), flags: C.uint16_t(keywords[name])}
		}
	}
	return grammar{pointer, symbols}
}

func roleOf(kind Kind) C.uint8_t {
	switch {
	case kind == unexpected:
		return C.ROLE_UNEXPECTED
	case kind == dropped:
		return C.ROLE_DROP
	case kind == unwrapped:
		return C.ROLE_UNWRAP
	case kind <= Meta:
		return C.ROLE_LEAF
	}
	return C.ROLE_BRANCH
}

// parseFailure is where in the compiled code a grammar gave up.
type parseFailure struct {
	offset  int
	tooDeep bool
}

func (g grammar) parse(code string) ([]Node, *parseFailure) {
	flat := C.flatten(g.language, &g.symbols[0], C.uint32_t(len(g.symbols)),
		(*C.char)(unsafe.Pointer(unsafe.StringData(code))), C.uint32_t(len(code)), maxDepth)
	defer C.free(unsafe.Pointer(flat.nodes))
	if flat.outcome != C.FLAT_OK {
		return nil, &parseFailure{int(flat.offset), flat.outcome == C.FLAT_TOO_DEEP}
	}
	return slices.Clone(unsafe.Slice((*Node)(unsafe.Pointer(flat.nodes)), flat.count)), nil
}
