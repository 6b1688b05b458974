package lower

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Precision goes to the plugin's own code that mod.ts leads to: the manifest is read from that, and secrets start there.
// A file's allowance depends on that file alone, so no other can spend it.
const (
	// What such a file may spend besides what its size allows.
	entryCopies, ownCopies, packageCopies = 30_000, 4_000, 50
	ownSurplus, ownSteps, packageSteps    = 10_000, 300_000, 5_000
	// maxFavoured is how many of an own file's nodes earn it more. A larger file is a bundle.
	maxFavoured = 20_000
)

// newRoot returns the top level of a file with some nodes.
func (p *Program) newRoot(name string, nodes int) *heap.Activation {
	allowance, copies := solve.Allowance{Surplus: 200 + nodes/20, Steps: 1_000 + 10*nodes}, 50+nodes/16
	switch favoured := min(nodes, maxFavoured); {
	case !p.loading:
	case source.IsInstalled(name):
		copies += packageCopies
		allowance.Steps += packageSteps
	default:
		copies = ownCopies + 4*favoured
		if name == source.Entry {
			copies = entryCopies + 4*favoured
		}
		allowance.Surplus += ownSurplus + favoured
		allowance.Steps += ownSteps + 20*favoured
	}
	return p.h.NewRoot(allowance, copies)
}

// NewHost returns an activation for the loader's own calls.
func (p *Program) NewHost() *heap.Activation { return p.newRoot("", 0) }
