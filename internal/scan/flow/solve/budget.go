package solve

// Budget names an allowance that a group of cells shares. Spending it makes
// those cells, and no others, keep fewer values apart.
type Budget uint32

// Allowance is the size of a Budget.
type Allowance struct {
	// Surplus is how many values the cells may hold beyond their narrow limits. After that, those limits apply.
	Surplus int
	// Steps is how many cells, edges and values there may be. After that the budget is spent, and a cell takes one value of a kind.
	Steps int
}

// Limit is how many values of one kind a cell keeps apart. The zero Limit is none.
type Limit struct{ Wide, Narrow int }

type account struct {
	Allowance
	// narrow and spent change only between rounds.
	narrow, spent bool
	charged       bool
}

// NewBudget returns a budget for NewCell.
func (s *Solver) NewBudget(allowance Allowance) Budget {
	s.accounts = append(s.accounts, account{Allowance: allowance})
	return Budget(len(s.accounts) - 1)
}

// Spent reports whether the budget had run out when this round began.
func (s *Solver) Spent(budget Budget) bool { return s.accounts[budget].spent }

func (s *Solver) charge(budget Budget, steps int) {
	a := &s.accounts[budget]
	a.Steps -= steps
	if !a.charged {
		a.charged = true
		s.charged = append(s.charged, budget)
	}
}

// chargeValues charges for the values that c is about to show.
func (s *Solver) chargeValues(c *cell) {
	s.charge(c.budget, int(c.count-c.shown))
	if surplus := int(c.count) - max(int(c.shown), s.Ordinary); surplus > 0 {
		s.accounts[c.budget].Surplus -= surplus
	}
}

func (s *Solver) settleAccounts() {
	for _, budget := range s.charged {
		a := &s.accounts[budget]
		a.narrow, a.spent, a.charged = a.Surplus < 0 || a.Steps < 0, a.Steps < 0, false
	}
	s.charged = s.charged[:0]
}

func (s *Solver) limit(budget Budget, kind Kind) int {
	switch a, limit := &s.accounts[budget], s.Limits[kind]; {
	case limit == Limit{}:
		return unlimited
	case a.spent:
		return 1
	case a.narrow:
		return limit.Narrow
	default:
		return limit.Wide
	}
}

const unlimited = 1 << 12
