package report

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/internal/input"
)

// madeUpFrontier invents a ceiling and three values of ε for both mechanisms.
func madeUpFrontier(seed int, more ...Setting) []Cell {
	cell := func(dp string, target, noise float64, g *Guarantee, exposed float64) Cell {
		c := madeUpCell(noise, seed)
		c.Settings = append([]Setting{{"sigma", "0"}, {"dp", dp}, {"epsilon", fmt.Sprint(target)}}, more...)
		c.Guarantee, c.EdgesExposed = g, exposed
		return c
	}
	cells := []Cell{cell("none", 0, 0, nil, 1)}
	for _, target := range []float64{16, 1, 8} {
		cells = append(cells,
			cell("rr", target, 2/target, &Guarantee{target, 0}, target/17),
			cell("sgd", target, 2.2/math.Sqrt(target), &Guarantee{target - 0.001, 1e-5}, math.NaN()))
	}
	return cells
}

func analysed(t *testing.T, cells ...Cell) *analysis {
	t.Helper()
	a, err := analyse(Study{Cells: cells})
	require.NoError(t, err)
	return a
}

func xs(s Series) []float64 { return each(s.Points, func(p Point) float64 { return p.X }) }

func TestEachPanelHasBothMechanismsAndItsOwnCeiling(t *testing.T) {
	narrow, wide := madeUpFrontier(1, Setting{"dim", "8"}), madeUpFrontier(1, Setting{"dim", "16"})
	narrow[0].Test.MRR, wide[0].Test.MRR = 0.7, 0.9
	panels := analysed(t, slices.Concat(narrow, wide)...).tradeoff().panels
	require.Len(t, panels, 6)
	for i, want := range map[int]float64{0: 0.7, 3: 0.9} {
		series := panels[i].Series
		require.Equal(t, []string{"Randomised response (rr)", "DP-SGD (sgd)", "Non-private ceiling", "No-graph floor"},
			each(series, func(s Series) string { return s.Name }))
		assert.Equal(t, []float64{1, 8, 16}, xs(series[0]))
		assert.InDeltaSlice(t, []float64{0.999, 7.999, 15.999}, xs(series[1]), 1e-9, "the ε that holds, not the target")
		assert.True(t, series[2].Dashed)
		assert.Equal(t, []float64{want}, distinct(series[2].Points, func(p Point) float64 { return p.Y }))
		assert.NotContains(t, xs(series[2]), 0.0)
	}
}

func TestGuaranteesAreInEveryTable(t *testing.T) {
	files := written(t, Study{Assumptions: []string{"<b>Public names"}, Cells: madeUpFrontier(1)[:3]})
	assert.Equal(t, []string{"", "16", "16"}, column(t, files["table.csv"], "target_epsilon"))
	assert.Equal(t, []string{"", "16", "15.999"}, column(t, files["table.csv"], "epsilon"))
	assert.Equal(t, []string{"", "0", "1e-05"}, column(t, files["table.csv"], "delta"))
	var table struct{ Rows []map[string]any }
	require.NoError(t, json.Unmarshal([]byte(files["table.json"]), &table))
	assert.Contains(t, table.Rows[0], "epsilon")
	assert.Equal(t, []any{nil, 16.0, 15.999}, each(table.Rows, func(r map[string]any) any { return r["epsilon"] }))
	assert.Contains(t, files["table.tex"], "none & -- & -- & -- & ")
	assert.Contains(t, files["table.tex"], "sgd & 16 & 16 & 1e-5 & ")
	for _, name := range []string{"report.html", "table.tex", "table.json"} {
		for _, said := range []string{"is per triple", "whole view", "Public names", "that of a simulation", "Rows with a dash", "among invented ones"} {
			assert.Contains(t, files[name], said, name)
		}
		assert.NotRegexp(t, "NaN|<b>Public|gives no guarantee|No σ changes", files[name], name)
	}
}

func TestCaveatsApplyOnlyWhereTrue(t *testing.T) {
	cells := madeUpFrontier(1)
	cells[1].Seed = ""
	assert.NotRegexp(t, "(?i)no guarantee|simulation|ceiling", written(t, Study{Cells: cells[1:2]})["report.html"])

	cells[0].EdgesExposed = math.NaN()
	page := written(t, Study{Assumptions: []string{"Public names"}, Cells: cells[:1]})["report.html"]
	assert.Contains(t, page, "gives no guarantee")
	assert.Contains(t, page, "Not set: epsilon.")
	assert.NotRegexp(t, "per triple|Public names|NaN|grey band", page)
}

func TestATargetIsNotAGuarantee(t *testing.T) {
	cells := madeUpFrontier(1)
	cells[1].Guarantee = nil
	a := analysed(t, cells...)
	assert.Equal(t, []float64{1, 8}, xs(a.tradeoff().panels[0].Series[0]))
	assert.Equal(t, []string{"rr", "16", "–", "–"}, each(a.mainTable().Body[3][:4], entry.String))

	_, err := analyse(Study{Cells: append(cells, madeUpFrontier(2)...)})
	require.ErrorContains(t, err, "only some have a guarantee")
	for _, g := range []Guarantee{{math.NaN(), 0}, {math.Inf(1), 0}, {-1, 0}, {1, 1}, {1, math.NaN()}} {
		_, err := analyse(Study{Cells: []Cell{{Guarantee: &g}}})
		assert.True(t, input.Is(err), g)
	}
}

func TestBoundsAreNeverRoundedDown(t *testing.T) {
	assert.Equal(t, "8.01", bound(8.0001).Text)
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Float64Range(1e-12, 1e6).Draw(t, "v")
		shown := parse(bound(v).Text)
		require.GreaterOrEqual(t, shown, v)
		require.LessOrEqual(t, shown, 1.011*v)
	})
}

func TestRunsThatWereNotAttackedAreNotShownAsSafe(t *testing.T) {
	cell := func(noise float64, fusion string) Cell {
		c := madeUpCell(noise, 1, Setting{"fusion", fusion})
		if fusion == "secure" {
			c.Attacks = nil
		}
		return c
	}
	a := analysed(t, cell(0, "concat"), cell(0, "secure"))
	assert.Equal(t, []string{"concat", "secure (no attack on rows)"}, a.tradeoff().panels[0].Categories)
	assert.Contains(t, strings.Join(a.footnotes(), " "), "not that nothing leaks")
	assert.Len(t, a.siloTable("cast", byKnowledge).Body, 1)
	assert.Len(t, a.siloTable("cast", byAttack).Body, 2)

	a = analysed(t, cell(0, "concat"), cell(0.1, "concat"), cell(0, "secure"), cell(0.1, "secure"))
	assert.Equal(t, "fusion = secure (no attack on rows)", a.tradeoff().panels[1].Title)
	assert.Equal(t, []string{"fusion = concat"}, distinct(a.leakage().panels, func(p Panel) string { return p.Title }))
}
