package report

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/printable"
)

// written returns the content of each file that Write makes of the study.
func written(t *testing.T, s Study) map[string]string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, Write(dir, s))
	return readAll(t, dir)
}

func readAll(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, e := range entries {
		content, err := os.ReadFile(filepath.Join(dir, e.Name()))
		require.NoError(t, err)
		files[e.Name()] = string(content)
	}
	return files
}

// records returns a CSV file's records by column name.
func records(t *testing.T, content string) []map[string]string {
	t.Helper()
	lines, err := csv.NewReader(strings.NewReader(content)).ReadAll()
	require.NoError(t, err)
	return each(lines[1:], func(line []string) map[string]string {
		record := map[string]string{}
		for i, name := range lines[0] {
			record[name] = line[i]
		}
		return record
	})
}

func column(t *testing.T, content, name string) []string {
	t.Helper()
	return each(records(t, content), func(r map[string]string) string { return r[name] })
}

// texts parses an SVG file and returns what it says.
func texts(t *testing.T, svg string) []string {
	t.Helper()
	var root svgGroup
	require.NoError(t, xml.Unmarshal([]byte(svg), &root))
	return root.all()
}

type svgGroup struct {
	Groups []svgGroup `xml:"g"`
	Texts  []string   `xml:"text"`
}

func (g svgGroup) all() []string {
	for _, inner := range g.Groups {
		g.Texts = append(g.Texts, inner.all()...)
	}
	return g.Texts
}

func TestSweep(t *testing.T) {
	files := written(t, Study{Synthetic: true, Notes: []string{"A caveat."}, Cells: madeUpSweep(3)})
	assert.Len(t, files, 12)
	assert.Len(t, records(t, files["table.csv"]), 8)
	assert.Len(t, records(t, files["attacks.csv"]), 8*3*18)
	assert.Len(t, records(t, files["ranks.csv"]), 8*3*200)
	assert.Subset(t, texts(t, files["tradeoff.svg"]), []string{
		"Perturbation σ", "Test MRR", "MRR with no graph", "Membership AUC", "Membership TPR at 0.1% FPR",
		"Blind reconstruction precision", "Edges in the neighbour lists", "AUC by chance", "TPR by chance", "Precision by chance",
	})
	assert.Subset(t, texts(t, files["silos.svg"]), []string{"cast", "Control: withheld triples", "Control: rows of noise"})

	page := files["report.html"]
	assert.Less(t, strings.Index(page, "<svg"), strings.Index(page, "<table"))
	assert.NotRegexp(t, `<script|<link|src=|href=|url\(|@import`, page)
	for _, name := range []string{"report.html", "table.tex", "table.json"} {
		for _, caveat := range []string{"has no ε", "finds nothing proves nothing", "A caveat.", "Means over 3 seeds"} {
			assert.Contains(t, strings.ReplaceAll(files[name], `$\varepsilon$`, "ε"), caveat, name)
		}
	}
}

func TestLabelsAreEverywhereOrNowhere(t *testing.T) {
	for _, labelled := range []bool{true, false} {
		cell := madeUpCell(0, 1)
		if !labelled {
			cell.Seed = ""
		}
		for name, content := range written(t, Study{Synthetic: labelled, Cells: []Cell{cell}}) {
			switch filepath.Ext(name) {
			case ".pdf": // laid out by the same code as the SVG
			case ".csv":
				assert.Equal(t, fmt.Sprint(labelled), column(t, content, "synthetic")[0], name)
				assert.Equal(t, fmt.Sprint(labelled), column(t, content, "simulation")[0], name)
			default:
				assert.Equal(t, labelled, strings.Contains(content, "Synthetic data"), name)
				assert.Equal(t, labelled, strings.Contains(content, "Simulation"), name)
			}
		}
	}
}

func TestStrongestAttackIsTakenPerSeed(t *testing.T) {
	cell := func(seed string, cast, creators float64) Cell {
		return Cell{Seed: seed, Attacks: []Attack{
			{Silo: "cast", Control: "withheld", AUC: new(0.99)},
			{Silo: "cast", AUC: new(math.NaN())},
			{Silo: "cast", AUC: &cast},
			{Silo: "creators", AUC: &creators},
			{Silo: "cast", Precision: new(0.1), Chance: 0.03},
			{Silo: "creators", Precision: new(0.4), Chance: 0.02},
		}}
	}
	files := written(t, Study{Cells: []Cell{cell("1", 0.9, 0.5), cell("2", 0.5, 0.8), cell("3", 0.7, 0.6)}})
	var table struct {
		Version int `json:"format"`
		Rows    []struct{ Measures map[string]estimate }
	}
	require.NoError(t, json.Unmarshal([]byte(files["table.json"]), &table))
	assert.Equal(t, 1, table.Version)
	got := table.Rows[0].Measures
	const margin = 4.302653 * 0.1 / 1.732051 // t at 2 degrees of freedom, × s / √3
	assert.InDelta(t, 0.8, got["auc"].Mean, 1e-9)
	assert.InDelta(t, 0.8-margin, got["auc"].Interval.Low, 1e-6)
	assert.InDelta(t, 0.8+margin, got["auc"].Interval.High, 1e-6)
	assert.Equal(t, 0.02, got["precision_chance"].Mean)
	assert.NotContains(t, got, "recall")
	assert.Equal(t, []string{fmt.Sprint(got["auc"].Interval.Low)}, column(t, files["table.csv"], "auc_low"))
	assert.Equal(t, []string{""}, column(t, files["table.csv"], "recall"))
}

func TestOneSeedHasAnIntervalOverQuestionsOnly(t *testing.T) {
	cell := Cell{Test: Accuracy{Questions: 4, MRR: 0.5}, Ranks: []int{1, 2, 2, 0}, Attacks: []Attack{{AUC: new(0.9)}}}
	files := written(t, Study{Cells: []Cell{cell}})
	got := records(t, files["table.csv"])[0]
	assert.Equal(t, "questions", got["interval_over"])
	assert.InDelta(t, 0.5+3.182446*math.Sqrt(0.5/3)/2, parse(got["test_mrr_high"]), 1e-6)
	assert.Empty(t, got["auc_high"])
	assert.Contains(t, files["report.html"], "One seed only")
	assert.Equal(t, []string{"1", "2", "2", "0"}, column(t, files["ranks.csv"], "rank"))
}

func TestSiloTableKeepsSilosControlsAndKnowledgeApart(t *testing.T) {
	a, err := analyse(Study{Cells: []Cell{{Attacks: []Attack{
		{Silo: "cast", Knowledge: "none", AUC: new(0.8)},
		{Silo: "cast", Knowledge: "none", Control: "noise", AUC: new(0.5)},
		{Silo: "cast", Knowledge: "none", Control: "withheld", AUC: new(0.6)},
		{Silo: "cast", Knowledge: "schema", AUC: new(0.9)},
		{Silo: "creators", Knowledge: "none", AUC: new(1.0)},
	}}}})
	require.NoError(t, err)
	assert.Equal(t,
		[][]string{{"none", "0.800", "0.600", "0.500"}, {"schema", "0.900", "–", "–"}},
		each(a.siloTable("cast", byKnowledge).Body, func(line []entry) []string { return each(line, entry.String) }))
}

func TestAxis(t *testing.T) {
	for _, c := range []struct {
		name, axis string
		cells      [][2]string // dimension, sigma
		stops      []string
		bars       bool
		panels     int
	}{
		{"σ first", "sigma", [][2]string{{"8", "0.1"}, {"16", "0"}, {"32", "0"}}, []string{"0", "0.1"}, false, 3},
		{"numbers", "dimension", [][2]string{{"16", "0"}, {"8", "0"}}, []string{"8", "16"}, false, 1},
		{"words", "dimension", [][2]string{{"wide", "0"}, {"8", "0"}}, []string{"wide", "8"}, true, 1},
		{"σ per silo", "sigma", [][2]string{{"8", "0"}, {"8", "a=0.1,b=0"}}, []string{"0", "a=0.1,b=0"}, true, 1},
		{"one cell", "sigma", [][2]string{{"8", "0.1"}}, []string{"0.1"}, true, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, err := analyse(Study{Cells: each(c.cells, func(v [2]string) Cell {
				return Cell{Settings: []Setting{{"dimension", v[0]}, {"sigma", v[1]}}}
			})})
			require.NoError(t, err)
			assert.Equal(t, c.axis, a.axis)
			assert.Equal(t, c.stops, a.stops)
			require.Len(t, a.tradeoff().panels, c.panels)
			assert.Equal(t, c.bars, len(a.tradeoff().panels[0].Categories) > 0)
		})
	}
}

func TestPanelsAreCappedButRowsAreNot(t *testing.T) {
	var cells []Cell
	for i := range 13 {
		dimension := Setting{"dimension", fmt.Sprint(i)}
		cells = append(cells, madeUpCell(0, 1, dimension), madeUpCell(0.1, 1, dimension))
	}
	files := written(t, Study{Cells: cells})
	assert.Contains(t, files["report.html"], "The first 12 of 13 panels")
	assert.Contains(t, files["tradeoff.svg"], "The first 12 of 13 panels")
	assert.Len(t, records(t, files["table.csv"]), 26)
}

func TestNoAttacks(t *testing.T) {
	dir, cell := t.TempDir(), madeUpCell(0, 1)
	require.NoError(t, Write(dir, Study{Cells: []Cell{cell}}))
	cell.Attacks = nil
	require.NoError(t, Write(dir, Study{Cells: []Cell{cell}}))
	files := readAll(t, dir)
	assert.Len(t, files, 8, "the first report's attack figures are gone")
	assert.Contains(t, files["report.html"], "No attack was run")
	assert.NotContains(t, files["report.html"], "AUC")
	assert.Contains(t, texts(t, files["tradeoff.svg"]), "Edges in the neighbour lists")
}

func TestNamesStayText(t *testing.T) {
	names := []string{"<script>", "=A1", "+1", "a_b&c%", "[é]\x1b"}
	files := written(t, Study{Title: names[0], Notes: names, Cells: each(names, func(name string) Cell {
		return Cell{
			Settings: []Setting{{"=<script>", name}, {"fixed<script>", names[0]}}, Seed: name, Run: name, Ranks: []int{1},
			Attacks: []Attack{{Attack: name, Silo: name, Knowledge: name, TPR01: new(0.7), ROC: [][2]float64{{0, 0.7}, {1, 1}}}},
		}
	})})
	for name, content := range files {
		if filepath.Ext(name) == ".pdf" {
			continue
		}
		assert.NotContains(t, content, "\x1b", name)
		if filepath.Ext(name) == ".csv" {
			assert.NotRegexp(t, `(?m)(^|,)"?[=+]`, content, name)
			assert.Equal(t, []string{"<script>", "'=A1", "'+1", "a_b&c%", `[é]\x1b`}, column(t, content, "'=<script>"), name)
		} else {
			assert.NotContains(t, content, "<script>", name)
		}
	}
	assert.Subset(t, texts(t, files["silos.svg"]), each(names, printable.Text))
	assert.Contains(t, files["report.html"], "<td>a_b&amp;c%</td>")
	assert.Contains(t, files["table.tex"], `a\_b\&c\% & `)
	assert.Contains(t, files["table.tex"], `{[}é]\textbackslash{}x1b & `)
}

func TestWriteRefuses(t *testing.T) {
	cell := madeUpCell(0, 1)
	assert.True(t, input.Is(Write(t.TempDir(), Study{})))

	err := Write(t.TempDir(), Study{Cells: []Cell{cell, cell}})
	require.ErrorContains(t, err, "same seed")
	assert.True(t, input.Is(err))

	assert.ErrorIs(t, Write(filepath.Join(t.TempDir(), "missing"), Study{Cells: []Cell{cell}}), os.ErrNotExist)
}

// weighedCell invents a run that leaks by its rows and its lists.
func weighedCell(sigma, seed string, dev, test, rowsAUC, listed float64, breaches ...string) Cell {
	return Cell{
		Settings: []Setting{{"sigma", sigma}}, Seed: seed, Breaches: breaches,
		Dev: Accuracy{Questions: 9, MRR: dev}, Test: Accuracy{Questions: 9, MRR: test},
		Leaks: []Leak{{Route: ByRows, AUC: rowsAUC, TPR: math.NaN()}, {Route: ByLists, AUC: 0.5, EdgesExposed: listed}},
	}
}

func TestFrontierIsOfTheWorstRouteAndSeed(t *testing.T) {
	choice, err := Choose(Study{Cells: []Cell{
		weighedCell("0", "1", 0.9, 0, math.NaN(), 1), // nothing unmeasured could be worse
		weighedCell("1", "1", 0.8, 0, 0.5, 1),        // safe rows do not make up for exact lists
		weighedCell("2", "1", 0.7, 0, 0.75, 0.1),
		weighedCell("3", "1", 0.6, 0, 0.5, 0.1), weighedCell("3", "2", 0.6, 0, 0.5, 0.6),
		weighedCell("4", "1", 0.5, 0, 0.5, 0.2),
		weighedCell("5", "1", 1, 0, math.NaN(), 0), // would beat all the others, if unmeasured meant safe
	}})
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 1, 0.5, 0.6, 0.2, 0}, each(choice.Standings, Standing.leak))
	assert.Equal(t, []bool{true, false, true, false, true, false}, each(choice.Standings, func(s Standing) bool { return s.OnFrontier }))
	assert.Nil(t, choice.Best)
	assert.Empty(t, choice.Verdict)
}

func TestTheBestSettingIsChosenOnDevAndPassesWithEverySeed(t *testing.T) {
	study := Study{Limits: []string{"AUC ≤ 0.6"}, Reservations: []string{"A doubt."}, Cells: []Cell{
		weighedCell("0", "1", 0.9, 0.9, 0.55, 0), weighedCell("0", "2", 0.9, 0.9, 0.65, 0, "Too <high>."),
		weighedCell("1", "1", 0.6, 0.8, 0.55, 0),
		weighedCell("2", "1", 0.7, 0.4, 0.55, 0),
	}}
	files := written(t, study)
	for _, name := range []string{"report.html", "table.json", "table.tex"} {
		assert.Contains(t, files[name], "= 2, with a test MRR of 0.400.", name)
		assert.Contains(t, files[name], "A doubt.", name)
	}
	assert.Contains(t, files["report.html"], "Seed 2: Too &lt;high&gt;.")
	assert.Equal(t, []string{"false", "true", "true"}, column(t, files["table.csv"], "within_limits"))
	assert.Equal(t, []string{"false", "false", "true"}, column(t, files["table.csv"], "best"))
	assert.Contains(t, texts(t, files["frontier.svg"]), "σ = 2 (best within the limits)")

	study.Cells = study.Cells[:2]
	choice, err := Choose(study)
	require.NoError(t, err)
	assert.Nil(t, choice.Best)
	assert.Subset(t, choice.Verdict, []string{"No setting is within the limits (AUC ≤ 0.6).", "Seed 2: Too <high>."})
}

func TestSmallFiguresKeepTheirDigits(t *testing.T) {
	assert.Equal(t, "0.0001", decimal(0.000096))
	assert.Equal(t, "0.00004 ± 0.00002", exposed.entry(row{{EdgesExposed: 0.000039}, {EdgesExposed: 0.000041}}).String())
}
