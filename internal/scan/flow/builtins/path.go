package builtins

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
)

// The folders that a path may start with. Each has a Hole, since only the machine knows where it is.
const (
	HomeFolder      = heap.Hole + "~"
	PluginFolder    = heap.Hole + "~plugin"
	TemporaryFolder = heap.Hole + "~tmp"
)

// folderVariables are the environment's variables that name a folder, with its usual place.
var folderVariables = map[string]string{
	"HOME": HomeFolder, "USERPROFILE": HomeFolder, "ZDOTDIR": HomeFolder, "TRIGGERFISH_DATA_DIR": HomeFolder + "/.triggerfish",
	"XDG_CONFIG_HOME": HomeFolder + "/.config", "XDG_DATA_HOME": HomeFolder + "/.local/share", "XDG_CACHE_HOME": HomeFolder + "/.cache",
	"APPDATA": HomeFolder + "/AppData/Roaming", "LOCALAPPDATA": HomeFolder + "/AppData/Local",
	"TRIGGERFISH_POLICY": HomeFolder + "/.triggerfish/policy.yaml",
	"TMPDIR":             TemporaryFolder, "TMP": TemporaryFolder, "TEMP": TemporaryFolder,
}

// OwnPath returns the text of the path of one of the plugin's files.
func OwnPath(name string) string { return path.Join(PluginFolder, name) }

// PathOfURL returns the path of a file: URL, or any other text as it is.
func PathOfURL(text string) string {
	if inside, isOwn := strings.CutPrefix(text, modules.RootURL); isOwn {
		return PluginFolder + "/" + inside
	}
	return strings.TrimPrefix(text, "file://")
}

func givesFolder(folder string) behaviour {
	return behaviour{takes: "_", model: func(c *call) { giveAll(c, constant(c, folder)) }}
}

func userInfo(c *call) {
	user := newRecord(c, field{"homedir", constant(c, HomeFolder)})
	c.Store(only(c, user), heap.AnyName, c.Cell(heap.AnyText, heap.AnyNumber))
	give(c, user)
}

// makeTemporary is the behaviour of a function that makes a temporary file or folder.
var makeTemporary = behaviour{takes: "_df", model: func(c *call) {
	h, made := c.Heap(), constant(c, TemporaryFolder+"/"+heap.Hole)
	promise := c.NewPromise()
	c.Resolve(promise, made)
	h.Flow(made, c.Result)
	give(c, promise)
	c.Detached().CallBack(c.ArgsFrom(1), 0, c.Caught(0), made)
}}

// computesPath is the behaviour of a function of node:path. compute gets the texts of its arguments.
func computesPath(compute func(texts []string) string) behaviour {
	return static(func(c *call) {
		h, operands := c.Heap(), c.Cell()
		// Another system writes the path in another way, so it names no module for certain.
		h.Add(c.Result, heap.Spurious)
		c.TakeArgs()
		if c.Spread == 0 {
			foldPath(c, c.Args, compute)
			return
		}
		c.Indexed(c.BuildArray(c.Pieces(0)), func(s heap.Sequence) {
			h.Flow(s.Rest, operands)
			parts := s.Items
			if !s.Exact {
				h.Flow(c.Union(s.Items...), operands)
				parts = append(slices.Clip(c.Args), h.Only(heap.AnyText))
			}
			c.CoerceInto(operands, c.Result)
			foldPath(c, parts, compute)
		})
	})
}

func foldPath(c *call, operands []cell, compute func([]string) string) {
	h := c.Heap()
	if len(operands) == 0 {
		operands = []cell{h.Only(heap.AnyText)}
	}
	c.Fold(c.Result, operands, func(f *heap.Fold, values []value) value {
		texts := make([]string, len(values))
		for i, v := range values {
			// A loop that walks up or down a tree brings the result back, and could end anywhere.
			if text := h.Text(f.AsText(v)); text.Built && text.Site == c.Site && v.In(heap.Texts) {
				texts[i] = heap.Hole
			} else {
				texts[i] = text.Value
			}
		}
		return f.Build(compute(texts))
	})
}

// joinPath leaves ".." in, since it may lead out of a folder whose place is not known.
func joinPath(texts []string) (joined string) {
	for _, text := range texts {
		if joined != "" && text != "" {
			text = "/" + strings.TrimPrefix(text, "/")
			joined = strings.TrimSuffix(joined, "/")
		}
		joined += text
	}
	return cmp.Or(joined, ".")
}

func resolvePath(texts []string) string {
	start := 0
	for i, text := range texts {
		if strings.HasPrefix(text, "/") || strings.HasPrefix(text, HomeFolder) {
			start = i
		}
	}
	return joinPath(texts[start:])
}

func parentPath(texts []string) string {
	if texts[0] == heap.Hole {
		return heap.Hole
	}
	return texts[0] + "/.."
}

func lastElement(texts []string) string {
	if name := path.Base(texts[0]); len(texts) == 1 && name != ".." && !strings.Contains(name, heap.Hole) {
		return name
	}
	return heap.Hole
}

func urlToPath(texts []string) string { return PathOfURL(texts[0]) }

func pathToURL(c *call) { giveURL(c, c.Concatenate(constant(c, "file://"), c.Arg(0)), "href") }
