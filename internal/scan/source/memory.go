package source

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"
)

type memory map[string][]byte

func (m memory) locate(name string) (string, error) {
	if _, ok := m[name]; !ok {
		return "", fs.ErrNotExist
	}
	return name, nil
}

func (m memory) has(name string) bool {
	for file := range m {
		if rest, below := strings.CutPrefix(file, name); below && (rest == "" || rest[0] == '/') {
			return true
		}
	}
	return false
}

func (m memory) read(name string) ([]byte, error) {
	if len(m[name]) > MaxFileBytes {
		return nil, tooLarge(name)
	}
	return bytes.Clone(m[name]), nil
}

func (memory) close() {}

func underSkippedDir(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), IsSkippedDir)
}
