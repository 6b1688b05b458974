package loader

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/go-sourcemap/sourcemap"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/program"
	"github.com/triggerfish/triggerfish/internal/scan/text/hidden"
	"github.com/triggerfish/triggerfish/loader/internal/redact"
	"github.com/triggerfish/triggerfish/loader/internal/sandbox"
)

const maxTextBytes = 16 << 10

var (
	permissionHint = plaintext.Pattern(`run again with the --allow-\w+ flag`)
	bundlePosition = plaintext.Pattern(`blob:null/[0-9a-f-]+:(\d+):(\d+)`)
)

// explainer makes text from the sandbox fit for an author: positions in their own files, and no settings.
type explainer struct {
	redact.Redactor
	// locate is nil unless a bundle runs.
	locate func(line, column int) (place string, ok bool)
}

func (e *explainer) text(text string) string {
	if strings.Contains(text, "\n    at ") {
		text = e.mapStack(text)
	}
	text = permissionHint().ReplaceAllString(text, "which sandboxed code does not have")
	if strings.Contains(text, "but --no-npm is specified") || strings.Contains(text, "Requires import access") {
		text += "\nSandboxed code cannot import remote modules. " +
			"A plugin can import a package that `" + program.Name() + " plugin lock` has pinned."
	}
	return plaintext.Cut(hidden.Reveal(e.Redact(text)), maxTextBytes)
}

// error keeps the identity of an error that did not come from the sandbox, such as a context's.
func (e *explainer) error(err error) error {
	if _, thrown := errors.AsType[sandbox.Exception](err); thrown {
		return errors.New(e.text(err.Error()))
	}
	return err
}

// mapStack points the bundle's frames at the author's files, and drops the frames of Deno and the guest program.
func (e *explainer) mapStack(text string) string {
	var kept []string
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, "    at ") && strings.Contains(line, "commonjs:") {
			line = strings.Replace(line, "commonjs:", "", 1) // such a file is compiled by itself, under its own name
		} else if strings.HasPrefix(line, "    at ") {
			match := bundlePosition().FindStringSubmatch(line)
			if match == nil || e.locate == nil {
				continue
			}
			row, _ := strconv.Atoi(match[1])
			column, _ := strconv.Atoi(match[2])
			place, ok := e.locate(row, column)
			if !ok || strings.HasPrefix(place, "triggerfish:") {
				continue
			}
			line = strings.Replace(line, match[0], place, 1)
		}
		kept = append(kept, line)
	}
	return strings.Join(kept, "\n")
}

// locator reads positions in what withModuleURL returned. rename may move a position once more.
func locator(sourceMap []byte, rename func(file string, line int) (string, int)) func(line, column int) (string, bool) {
	parse := sync.OnceValues(func() (*sourcemap.Consumer, error) { return sourcemap.Parse("", sourceMap) })
	return func(line, column int) (string, bool) {
		consumer, err := parse()
		if err != nil {
			return "", false
		}
		file, _, line, column, ok := consumer.Source(line-1, column-1)
		if rename != nil {
			file, line = rename(file, line)
		}
		return fmt.Sprintf("%s:%d:%d", file, line, column+1), ok
	}
}
