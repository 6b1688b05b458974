package syntax

import "unsafe"

// NodeSize is the bytes that a Node takes.
const NodeSize = int(unsafe.Sizeof(Node{}))

// Fields is a tree as it lies in memory, which only the same build can read: its nodes, its code and its source map.
// The two share that memory, since it may be tens of megabytes.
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
