package flow

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/lower"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/room"
)

// MaxSize is the memory that one analysis may take, in bytes.
const MaxSize = 900 << 20

// Options configures Analyze.
type Options struct {
	// Claim is asked for memory as the analysis grows. It may be nil.
	Claim *room.Claim
	// Sought are the built-ins whose mentions are logged, besides those that have a rule.
	Sought heap.APINames
	// For tests, Shuffle does the work in a random order, and MaxSize replaces the constant.
	Shuffle *rand.Rand
	MaxSize int
}

// Result is a solved analysis. It is sealed: nothing that it leads to can add to it.
type Result struct {
	*heap.Solution
	Program lower.Record
	// Host is nil when mod.ts could not be read.
	Host *Host
	// Unfinished is set if the analysis passed its size. What it found is true, but not all.
	Unfinished bool
	// CallGraph returns the calls that each activation makes.
	CallGraph func() map[*heap.Activation][]Edge

	phases func() map[*heap.Activation]Phase
}

var errTooLarge = errors.New("the analysis takes too much memory")

// Analyze analyses a program, reading further files as imports reach them. It fails only if ctx ends.
func Analyze(ctx context.Context, program *modules.Program, options Options) (*Result, error) {
	h := heap.New(builtins.Runtime(), options.Shuffle)
	h.Seek(options.Sought)
	r, lowering := &Result{}, lower.Load(h, program)
	if entry := lowering.Entry; entry != nil && entry.Tree != nil {
		r.Host = newHost(h, entry, lowering.NewHost())
	}
	claimed := 0
	err := h.Solve(func(size int) error {
		if size > cmp.Or(options.MaxSize, MaxSize) {
			return errTooLarge
		}
		grown := size - claimed
		claimed = size
		return cmp.Or(ctx.Err(), options.Claim.Add(grown))
	})
	r.Unfinished = errors.Is(err, errTooLarge)
	if err != nil && !r.Unfinished {
		return nil, err
	}
	r.Solution, r.Program = h.Seal(), lowering.Record
	r.CallGraph, r.phases = sync.OnceValue(r.findCalls), sync.OnceValue(r.findPhases)
	return r, nil
}
