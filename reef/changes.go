package reef

import "github.com/triggerfish/triggerfish/analyzer"

// Change is one difference between two versions of a plugin.
type Change struct {
	// Kind is that of an analyzer.Change, "registry" or "key".
	Kind string
	// From is empty for something new, and To for something dropped.
	From, To string
	// AsksMore is as in an analyzer.Change. It also marks a change of registry, where a plugin's own directory is "local:" and
	// its path, and the loss of the key that the plugin was installed under.
	AsksMore bool
}

func compare(previous, next *analyzer.Result) (changes []Change) {
	for _, change := range analyzer.Compare(previous, next) {
		changes = append(changes, Change{change.Kind, change.From, change.To, change.AsksMore})
	}
	return changes
}
