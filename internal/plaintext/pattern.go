package plaintext

import (
	"regexp"
	"sync"
)

// Pattern compiles an expression at its first use. A small scan takes so little time that compiling them all would show.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
