package lower

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Precision goes to the plugin's own code that mod.ts leads to: the manifest is read from that, and secrets start there.
// Its files share their copies, and so do its packages. Any other file has its own, so it cannot spend theirs.
const (
	ownCopies, packageCopies = 30_000, 10_000
	// What such a file may spend besides what its size allows.
	ownSurplus, ownSteps, packageSteps = 10_000, 300_000, 5_000
	// maxFavoured is how many of an own file's nodes earn it more. A larger file is a bundle.
	maxFavoured = 20_000
)

// newRoot returns the top level of a file with some nodes.
func (p *Program) newRoot(name string, nodes int) *heap.Activation {
	allowance, copies := solve.Allowance{Surplus: 200 + nodes/20, Steps: 1_000 + 10*nodes}, heap.NewCopies(50+nodes/16)
	switch {
	case !p.loading:
	case source.IsInstalled(name):
		copies = p.packageCopies
		allowance.Steps += packageSteps
	default:
		copies = p.ownCopies
		p.h.Allow(copies, 4*min(nodes, maxFavoured))
		allowance.Surplus += ownSurplus + min(nodes, maxFavoured)
		allowance.Steps += ownSteps + 20*min(nodes, maxFavoured)
	}
	return p.h.NewRoot(allowance, copies)
}

// NewHost returns an activation for the loader's own calls.
func (p *Program) NewHost() *heap.Activation { return p.newRoot("", 0) }
