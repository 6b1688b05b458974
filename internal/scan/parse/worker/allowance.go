package worker

import (
	"errors"
	"time"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

const (
	// maxMemory is for all the workers of a pool together, and so for the hungriest file.
	maxMemory = 1 << 30
	// baseMemory is for a worker and a small file. One that keeps more than idleMemory is replaced.
	baseMemory = 80 << 20
	idleMemory = 60 << 20
)

// Allowance is the memory that parsing a file may take. Files are parsed side by side
// while their allowances fit, and one that passes its own is parsed again with Most.
type Allowance struct {
	// Tree is for the result, as Size counts it.
	Tree   int
	memory int
}

// ErrNeedsMore says that a file passed an allowance smaller than Most, which is no fault.
var ErrNeedsMore = errors.New("the file needs a larger allowance")

// Most is the allowance that only a file with a fault passes.
func Most() Allowance { return Allowance{Tree: 128 << 20, memory: maxMemory} }

// Likely is enough for all but the densest text of a size.
func Likely(size int) Allowance {
	if memory := baseMemory + 160*size; memory < maxMemory {
		return Allowance{Tree: 64<<10 + 16*size, memory: memory}
	}
	return Most()
}

// Size is the memory that a tree takes, with about 8 bytes a node for its scopes.
func Size(tree *syntax.Tree) int {
	return len(tree.Code) + len(tree.SourceMap) + (syntax.NodeSize+8)*len(tree.Nodes)
}

// cpuBudget is counted in CPU time, so that a busy machine changes no verdict.
func cpuBudget(size int) time.Duration {
	return 2*time.Second + time.Duration(size)*2*time.Second/1_000_000
}
