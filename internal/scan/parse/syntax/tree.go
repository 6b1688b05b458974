// Package syntax turns source text into trees and bundles. It is the only
// importer of esbuild and tree-sitter.
package syntax

import (
	"iter"
	"strings"
	"unsafe"
)

// ID numbers a node in its Tree. The root is 0, which also stands for "no such child".
type ID uint32

// Node is one construct of the compiled code. Its layout is shared with flatten.c.
type Node struct {
	Kind  Kind
	Op    Op
	Flags Flags
	// Start and End are byte offsets in Tree.Code.
	Start, End uint32
	// After is the first node that is not a descendant.
	After ID
}

// Tree is the JavaScript that esbuild made of one file, parsed. Nodes are in
// pre-order, without punctuation or parentheses; see Kind for each one's children.
type Tree struct {
	Code  string
	Nodes []Node
	// SourceMap leads from Code back to the file.
	SourceMap []byte
}

// Kind returns what n is.
func (t *Tree) Kind(n ID) Kind { return t.Nodes[n].Kind }

// Op returns n's operator.
func (t *Tree) Op(n ID) Op { return t.Nodes[n].Op }

// Has reports whether n carries one of the keywords.
func (t *Tree) Has(n ID, keywords Flags) bool { return t.Nodes[n].Flags&keywords != 0 }

// Text returns n as esbuild printed it.
func (t *Tree) Text(n ID) string { return t.Code[t.Nodes[n].Start:t.Nodes[n].End] }

// Children yields n's children in order.
func (t *Tree) Children(n ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for child := n + 1; child < t.Nodes[n].After && yield(child); {
			child = t.Nodes[child].After
		}
	}
}

// Child returns n's child at index, or 0.
func (t *Tree) Child(n ID, index int) ID {
	for child := range t.Children(n) {
		if index == 0 {
			return child
		}
		index--
	}
	return 0
}

// Last returns n's last child, or 0.
func (t *Tree) Last(n ID) (last ID) {
	for child := range t.Children(n) {
		last = child
	}
	return last
}

// Find returns n's first child of a kind, or 0.
func (t *Tree) Find(n ID, kind Kind) ID {
	for child := range t.Children(n) {
		if t.Kind(child) == kind {
			return child
		}
	}
	return 0
}

// Elements yields the children of an Array or ArrayPattern with their indexes, counting holes.
func (t *Tree) Elements(n ID) iter.Seq2[int, ID] {
	return func(yield func(int, ID) bool) {
		index, from := 0, t.Nodes[n].Start
		for child := range t.Children(n) {
			index += strings.Count(t.Code[from:t.Nodes[child].Start], ",")
			from = t.Nodes[child].End
			if !yield(index, child) {
				return
			}
		}
	}
}

// NodeSize is the bytes that a Node takes.
const NodeSize = int(unsafe.Sizeof(Node{}))

// Fields is a tree as it lies in memory, which only the same build can read: its nodes, its code and its source map.
// The Fields and the Tree share that memory, since it may be tens of megabytes.
type Fields [3][]byte

// Fields returns the memory of t. Nothing may write to it.
func (t *Tree) Fields() Fields {
	nodes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(t.Nodes))), len(t.Nodes)*NodeSize)
	return Fields{nodes, unsafe.Slice(unsafe.StringData(t.Code), len(t.Code)), t.SourceMap}
}

// Tree undoes Tree.Fields. The nodes must start an allocation, so that they are aligned.
func (f Fields) Tree() *Tree {
	nodes := unsafe.Slice((*Node)(unsafe.Pointer(unsafe.SliceData(f[0]))), len(f[0])/NodeSize)
	return &Tree{Nodes: nodes, Code: unsafe.String(unsafe.SliceData(f[1]), len(f[1])), SourceMap: f[2]}
}
