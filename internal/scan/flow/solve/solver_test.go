package solve_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
)

const (
	item solve.Kind = iota + 1
	other
	top

	all = ^solve.Kinds(0)
)

var (
	topValue = solve.NewValue(top, 0)
	plenty   = solve.Allowance{Surplus: 1 << 20, Steps: 1 << 20}
)

func newSolver(limit solve.Limit, shuffle *rand.Rand) (s *solve.Solver) {
	options := solve.Options{Shuffle: shuffle, Top: top, Absorbed: 1 << item}
	options.Limits[item] = limit
	s = solve.New(options, func(c solve.Cell, _ solve.Value) { s.Add(c, topValue) })
	return s
}

func run(t *testing.T, s *solve.Solver) {
	t.Helper()
	if err := s.Solve(func(int) error { return nil }); err != nil {
		t.Fatal(err)
	}
}

func sorted(s *solve.Solver, c solve.Cell) []solve.Value {
	return slices.Sorted(slices.Values(s.Values(c)))
}

// A system has cells that start with their own number, edges, and loads: `to` includes each cell whose number `from` holds.
type system struct{ edges, loads [][2]int }

const systemSize = 24

func drawSystem(seed uint64) (y system) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range 20 {
		y.edges = append(y.edges, [2]int{random.IntN(systemSize), random.IntN(systemSize)})
	}
	for range 5 {
		y.loads = append(y.loads, [2]int{random.IntN(systemSize), random.IntN(systemSize)})
	}
	return y
}

func (y system) solve(t *testing.T, limit solve.Limit, allowance solve.Allowance, shuffle *rand.Rand) (result [][]solve.Value) {
	s := newSolver(limit, shuffle)
	budget := s.NewBudget(allowance)
	var cells []solve.Cell
	for i := range systemSize {
		cells = append(cells, s.NewCell(budget))
		s.Add(cells[i], solve.NewValue(item, i+1))
	}
	for _, e := range y.edges {
		s.Soon(func() { s.Connect(cells[e[0]], cells[e[1]], all) })
	}
	for _, l := range y.loads {
		s.Soon(func() {
			s.Watch(cells[l[0]], 1<<item, solve.Func(func(v solve.Value) { s.Connect(cells[v.Index()-1], cells[l[1]], all) }))
		})
	}
	run(t, s)
	for _, c := range cells {
		result = append(result, sorted(s, c))
	}
	return result
}

func (y system) solveByRepeating() (sets [][]solve.Value) {
	for i := range systemSize {
		sets = append(sets, []solve.Value{solve.NewValue(item, i+1)})
	}
	include := func(from, to int) {
		sets[to] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(sets[to], sets[from]))))
	}
	for range 2 * systemSize {
		for _, e := range y.edges {
			include(e[0], e[1])
		}
		for _, l := range y.loads {
			for _, v := range sets[l[0]] {
				include(v.Index()-1, l[1])
			}
		}
	}
	return sets
}

func TestFindsTheLeastSolution(t *testing.T) {
	for seed := range uint64(50) {
		y := drawSystem(seed)
		if got, want := y.solve(t, solve.Limit{}, plenty, nil), y.solveByRepeating(); !reflect.DeepEqual(got, want) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func TestLimitsLoseNothingSilentlyWhateverTheOrder(t *testing.T) {
	limit, allowance, widened := solve.Limit{Wide: 5, Narrow: 2}, solve.Allowance{Surplus: 40, Steps: 150}, 0
	for seed := range uint64(50) {
		y := drawSystem(seed)
		first := y.solve(t, limit, allowance, nil)
		if again := y.solve(t, limit, allowance, rand.New(rand.NewPCG(seed, 1))); !reflect.DeepEqual(first, again) {
			t.Errorf("seed %d: %v in one order, %v in another", seed, first, again)
		}
		y.loads = nil
		for i, exact := range y.solveByRepeating() {
			if slices.Contains(first[i], topValue) {
				widened++
			} else if slices.ContainsFunc(exact, func(v solve.Value) bool { return !slices.Contains(first[i], v) }) {
				t.Errorf("seed %d: cell %d is %v, and lacks some of %v", seed, i, first[i], exact)
			}
		}
	}
	if widened == 0 {
		t.Error("no limit was reached")
	}
}

func TestSpendingABudgetNarrowsOnlyItsCells(t *testing.T) {
	s := newSolver(solve.Limit{Wide: 10, Narrow: 2}, nil)
	poor, rich := s.NewCell(s.NewBudget(solve.Allowance{Steps: 1 << 20})), s.NewCell(s.NewBudget(plenty))
	var add func(int)
	add = func(i int) {
		s.Add(poor, solve.NewValue(item, i))
		s.Add(rich, solve.NewValue(item, i))
		if i < 5 {
			s.Soon(func() { add(i + 1) })
		}
	}
	add(1)
	run(t, s)
	if !s.Holds(poor, 1<<top) || s.Holds(rich, 1<<top) || len(s.Values(rich)) != 5 {
		t.Errorf("the cells are %v and %v", s.Values(poor), s.Values(rich))
	}
}

func TestAnEdgeFiltersByKind(t *testing.T) {
	s := newSolver(solve.Limit{}, nil)
	from, to := s.NewCell(0), s.NewCell(0)
	s.Connect(from, to, 1<<other)
	s.Add(from, solve.NewValue(item, 1))
	s.Add(from, solve.NewValue(other, 1))
	run(t, s)
	if !slices.Equal(s.Values(to), []solve.Value{solve.NewValue(other, 1)}) {
		t.Errorf("got %v", s.Values(to))
	}
}

func TestWorkAtRestWaitsForValuesAndGoesByRank(t *testing.T) {
	s := newSolver(solve.Limit{}, nil)
	var order []string
	c := s.NewCell(0)
	s.Watch(c, all, solve.Func(func(solve.Value) { order = append(order, "value") }))
	s.AtRest(2, func() { order = append(order, "second") })
	s.AtRest(1, func() {
		order = append(order, "first")
		s.Add(c, topValue)
	})
	run(t, s)
	if !slices.Equal(order, []string{"first", "value", "second"}) {
		t.Errorf("got %q", order)
	}
}

func TestEndlessWorkCanBeStoppedByItsSize(t *testing.T) {
	s, full := newSolver(solve.Limit{}, nil), errors.New("full")
	var again func()
	again = func() {
		s.NewCell(0)
		s.Soon(again)
	}
	again()
	err := s.Solve(func(size int) error {
		if size > 1<<20 {
			return full
		}
		return nil
	})
	if !errors.Is(err, full) || s.Size() > 1<<21 {
		t.Errorf("got %v at %d bytes", err, s.Size())
	}
}
