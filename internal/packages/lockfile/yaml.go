package lockfile

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxKeyPairs bounds the time to decode, since the library compares each key of a mapping with every other.
const maxKeyPairs = 1 << 30

// DecodeYAML decodes the last document of a package manager's file. pnpm pins itself in an earlier one.
func DecodeYAML(text string, into any) error {
	var last yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		last = document
	}
	if keyPairs(&last, map[*yaml.Node]int{}) > maxKeyPairs {
		return errors.New("it has too many keys")
	}
	return last.Decode(into)
}

func keyPairs(node *yaml.Node, counted map[*yaml.Node]int) (pairs int) {
	if node.Alias != nil {
		return counted[node.Alias]
	} else if node.Kind == yaml.MappingNode {
		pairs = len(node.Content) * len(node.Content) / 8
	}
	for _, child := range node.Content {
		pairs = min(pairs+keyPairs(child, counted), maxKeyPairs+1)
	}
	if node.Anchor != "" {
		counted[node] = pairs
	}
	return pairs
}
