package syntax

import (
	"slices"
	"strings"
)

// pieceSize is how much code tree-sitter is given at least. Its tree takes about 70 times that, and is slower once it outgrows the cache.
const pieceSize = 32 << 10

// parseInPieces is parse, for a few statements at a time. A cut is a guess until the piece before it has parsed as a whole program.
func (g grammar) parseInPieces(code string) ([]Node, *parseFailure) {
	var pieces [][]Node
	for from, count := 0, 1; ; {
		to := from + guessCut(code[from:])
		piece, failure := g.parse(code[from:to])
		if failure != nil && to < len(code) {
			to = len(code)
			piece, failure = g.parse(code[from:])
		}
		if failure != nil {
			failure.offset += from
			return nil, failure
		} else if from == 0 && to == len(code) {
			return piece, nil
		}
		shift(piece, from, count-1)
		if count += len(piece) - 1; from == 0 {
			pieces = append(pieces, piece[:1])
		}
		pieces[0][0].End, pieces[0][0].After = piece[0].End, piece[0].After
		if pieces, from = append(pieces, piece[1:]), to; from == len(code) {
			return slices.Concat(pieces...), nil
		}
	}
}

// shift moves nodes to where some bytes and some nodes come before them.
func shift(nodes []Node, bytes, before int) {
	for i := range nodes {
		node := &nodes[i]
		node.Start, node.End, node.After = node.Start+uint32(bytes), node.End+uint32(bytes), node.After+ID(before)
	}
}

// declarations start with a reserved word that cannot go on with the statement before, as `else` or `in` could.
var declarations = []string{"export ", "function ", "class ", "const ", "var "}

// guessCut returns the first place past pieceSize where a top-level declaration seems to start, or else the end.
func guessCut(code string) int {
	if len(code) < 2*pieceSize {
		return len(code)
	}
	depth := 0
	for i := range len(code) {
		switch code[i] {
		case '{':
			depth++
			continue
		case '}':
			depth--
		case ';':
		default:
			continue
		}
		if i >= pieceSize && depth == 0 && slices.ContainsFunc(declarations, func(word string) bool { return strings.HasPrefix(code[i+1:], word) }) {
			return i + 1
		}
	}
	return len(code)
}
