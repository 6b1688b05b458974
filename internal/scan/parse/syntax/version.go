package syntax

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"runtime/debug"
	"sync"
)

//go:embed *.go *.c *.h
var ownSource embed.FS

// Version differs between any two builds that may parse a file differently. The build's record names the scanner's
// version and its libraries, but is the same for every edit of a checkout, so this package's source counts too.
var Version = sync.OnceValue(func() string {
	digest := sha256.New()
	if build, ok := debug.ReadBuildInfo(); ok {
		fmt.Fprint(digest, build)
	}
	files, _ := ownSource.ReadDir(".") // what is embedded can be read
	for _, file := range files {
		text, _ := ownSource.ReadFile(file.Name())
		digest.Write(text)
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:16])
})
