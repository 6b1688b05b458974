package syntax

import (
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// tree-sitter's own tree takes about 80 times the size of the code, so it is given a few statements at a time.
// A piece that was cut wrongly is slow to parse, so none past maxPiece is tried.
const minPiece, maxPiece = 32 << 10, 512 << 10

// parseInPieces gives what parse would. A cut is a guess until all the pieces before it have parsed as whole programs.
func (g grammar) parseInPieces(code string) ([]Node, *parseFailure) {
	cuts := guessCuts(code)
	pieces := make([][]Node, len(cuts))
	var group errgroup.Group
	var failed atomic.Bool
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i+1 < len(cuts) && cuts[i+1]-cuts[i] <= maxPiece; i++ {
		group.Go(func() error {
			if !failed.Load() {
				pieces[i], _ = g.parse(code[cuts[i]:cuts[i+1]])
			}
			if pieces[i] == nil {
				failed.Store(true)
			}
			return nil
		})
	}
	_ = group.Wait() // a failure leaves its piece nil, and the last piece is always nil
	good := slices.IndexFunc(pieces, func(piece []Node) bool { return piece == nil })
	if len(code)-cuts[good] > LargeFile {
		debug.FreeOSMemory() // or esbuild's garbage would stay beside tree-sitter's tree
	}
	rest, failure := g.parse(code[cuts[good]:])
	if failure != nil {
		failure.offset += cuts[good]
		return nil, failure
	} else if good == 0 {
		return rest, nil
	}
	return join(append(pieces[:good], rest), cuts), nil
}

// join makes one Program of those that were parsed from each cut on.
func join(pieces [][]Node, cuts []int) []Node {
	count := 1
	for _, piece := range pieces {
		count += len(piece) - 1
	}
	nodes := append(make([]Node, 0, count), pieces[0][0])
	for i, piece := range pieces {
		offset, before := uint32(cuts[i]), ID(len(nodes)-1)
		for _, node := range piece[1:] {
			node.Start, node.End, node.After = node.Start+offset, node.End+offset, node.After+before
			nodes = append(nodes, node)
		}
		nodes[0].End, nodes[0].After = piece[0].End+offset, ID(len(nodes))
	}
	return nodes
}

// declarations start with a reserved word that cannot go on with the statement before, as `else` or `in` could.
var declarations = []string{"export ", "function ", "class ", "const ", "var "}

// guessCuts returns 0, and places where a top-level declaration seems to start. It takes a brace in a string for a real one.
func guessCuts(code string) []int {
	cuts, depth := []int{0}, 0
	for i := 0; i < len(code)-minPiece; i++ {
		switch code[i] {
		case '{':
			depth++
		case '}':
			depth--
			fallthrough
		case ';':
			if depth == 0 && i >= cuts[len(cuts)-1]+minPiece &&
				slices.ContainsFunc(declarations, func(word string) bool { return strings.HasPrefix(code[i+1:], word) }) {
				cuts = append(cuts, i+1)
			}
		}
	}
	return cuts
}
