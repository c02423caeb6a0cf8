package report

import (
	"math"
	"slices"
	"strconv"

	"github.com/fedpriv/fedpriv/internal/input"
)

// The settings that ask for a guarantee. Only Cell.Guarantee says that there is one.
const mechanism, epsilon, delta = "dp", "epsilon", "delta"

func (c Cell) guaranteed() bool { return c.Guarantee != nil }

// isCeiling reports whether the run asked for no guarantee.
func (c Cell) isCeiling() bool {
	return !c.guaranteed() && slices.Contains(c.Settings, Setting{mechanism, "none"}) && slices.Contains(c.Settings, Setting{epsilon, "0"})
}

// private reports whether any run has a guarantee.
func (a *analysis) private() bool { return slices.ContainsFunc(a.Cells, Cell.guaranteed) }

// guarantee returns the ε and δ that hold for every run of the row, or NaNs.
func (r row) guarantee() (g Guarantee) {
	for _, c := range r {
		if !c.guaranteed() {
			return Guarantee{math.NaN(), math.NaN()}
		}
		g = Guarantee{max(g.Epsilon, c.Guarantee.Epsilon), max(g.Delta, c.Guarantee.Delta)}
	}
	return g
}

func (r row) unguaranteed() bool { return !finite(r.guarantee().Epsilon) }

// checkGuarantees refuses numbers that promise nothing.
func checkGuarantees(runs []Cell) error {
	for _, c := range runs {
		if g := c.Guarantee; g != nil && (!finite(g.Epsilon+g.Delta) || g.Epsilon < 0 || g.Delta < 0 || g.Delta >= 1) {
			return input.Errorf("run %q claims ε = %v and δ = %v, which is no guarantee; leave it out", c.Run, g.Epsilon, g.Delta)
		}
	}
	return nil
}

// bound gives ε or δ to three figures, rounded up so as never to claim too much.
func bound(v float64) entry {
	if !finite(v) {
		return entry{Text: "–", Number: true}
	}
	shown := parse(strconv.FormatFloat(v, 'g', 3, 64))
	if shown < v {
		shown += math.Pow(10, math.Floor(math.Log10(v))-2)
	}
	return entry{Text: round(shown), Number: true}
}
