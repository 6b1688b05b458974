package sandbox

import (
	"bytes"
	"errors"
	"os"
	"slices"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// mentionsMemory reports whether a line may be how V8 or Deno says, as it dies, that an allocation failed.
func mentionsMemory(line []byte) bool {
	line = bytes.ToLower(line)
	return slices.ContainsFunc([]string{"out of memory", "allocation failed", "memory allocation of", "could not allocate", "bad_alloc"},
		func(phrase string) bool { return bytes.Contains(line, []byte(phrase)) })
}

// crashed tells a fatal error from a program's own exit: it ends in a signal, or on Windows in an exception's code.
func crashed(state *os.ProcessState) bool { return state.ExitCode() < 0 || state.ExitCode() > 255 }

var failedAllocation = plaintext.Pattern(
	`(?m)^(Uncaught |Caused by: )?RangeError: (Array buffer allocation failed|WebAssembly\.\S+: (?i:could not allocate|out of) memory)`)

// RanOutOfMemory reports whether err is V8's own exception for a failed allocation. A service's "out of memory" is not.
func RanOutOfMemory(err error) bool {
	thrown, isThrown := errors.AsType[Exception](err)
	return isThrown && failedAllocation().MatchString(string(thrown))
}
