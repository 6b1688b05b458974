package plugin

import (
	"fmt"
	"slices"
)

// Level is a classification. Higher levels are more sensitive.
type Level int

// The classification levels, in rising order.
const (
	Public Level = iota
	Internal
	Confidential
	Restricted
)

// Levels are the classifications in rising order, and LevelNames their names.
var (
	Levels     = []Level{Public, Internal, Confidential, Restricted}
	LevelNames = []string{"PUBLIC", "INTERNAL", "CONFIDENTIAL", "RESTRICTED"}
)

// ParseLevel reads a level's name.
func ParseLevel(name string) (Level, error) {
	index := slices.Index(LevelNames, name)
	if index < 0 {
		return Public, fmt.Errorf("%q is not a classification: use PUBLIC, INTERNAL, CONFIDENTIAL or RESTRICTED", name)
	}
	return Level(index), nil
}

func (l Level) String() string { return LevelNames[l] }
