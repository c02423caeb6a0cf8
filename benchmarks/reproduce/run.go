package reproduce

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

// Options say what to reproduce.
type Options struct {
	// Data holds the data sets, laid out as docs/data.md says.
	Data string
	// Out keeps every finished run's figures, so running again resumes.
	Out string
	// Experiments and DataSets narrow the work; empty means all.
	Experiments, DataSets []string
	// Quoted leaves out the cells of the models experiment for which the paper gives no figure.
	Quoted bool
	// Overrides change the paper's settings. Their "seed" lists the seeds; 1, 2 and 3 by default.
	Overrides study.Choices
}

// Results hold our figures beside the paper's.
type Results struct {
	Format      int           `json:"format"`
	Overrides   study.Choices `json:"overrides"`
	Experiments []Table       `json:"experiments"`
	// Skipped says which data sets were left out, and why.
	Skipped []string `json:"skipped"`
	// Notes qualify each data set's figures.
	Notes []string `json:"notes"`
}

// A Table is one experiment's results.
type Table struct {
	Name string `json:"name"`
	Rows []Row  `json:"rows"`

	experiment experiment
}

// A Row is one variant on one data set.
type Row struct {
	Data    string   `json:"data"`
	Variant string   `json:"variant"`
	Paper   *float64 `json:"paper"`
	// Mean and Spread, the standard deviation, are over the Seeds that gave a figure.
	Mean     *float64 `json:"mean"`
	Spread   *float64 `json:"spread"`
	Seeds    int      `json:"seeds"`
	Coverage float64  `json:"coverage"`
	Hits10   float64  `json:"hits10"`

	variant variant
	legend  string
}

const resultsFormat = 1

type runner struct {
	Options
	lab     study.Lab
	seeds   []string
	results Results
}

// Run runs whatever Out does not hold yet, and writes results.json and the
// paper's Figure 2 there.
func Run(ctx context.Context, lab study.Lab, options Options) (*Results, error) {
	experiments, sets, err := load(options.Experiments, options.DataSets)
	if err != nil {
		return nil, err
	}
	r := &runner{Options: options, lab: lab, seeds: options.Overrides["seed"]}
	r.results = Results{Format: resultsFormat, Overrides: options.Overrides, Skipped: []string{}}
	if r.seeds == nil {
		r.seeds = []string{"1", "2", "3"}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(r.seeds)))) < len(r.seeds) {
		return nil, input.Errorf("seed lists a value twice; give each once")
	}
	if _, err := os.Stat(filepath.Join(r.Out, runsFolder)); err != nil {
		if err := store.CheckFree(r.Out); err != nil {
			return nil, err
		}
	}
	r.lab.Stages = filepath.Join(r.Out, "stages")
	for _, e := range experiments {
		r.results.Experiments = append(r.results.Experiments, Table{Name: e.Name, experiment: e})
	}
	for _, d := range sets {
		for i := range r.results.Experiments {
			if err := r.fill(ctx, &r.results.Experiments[i], d); err != nil {
				return nil, err
			}
		}
		// No stage serves two data sets, and together they would take tens of gigabytes.
		if err := os.RemoveAll(r.lab.Stages); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(r.results.Experiments, func(t Table) bool { return len(t.Rows) > 0 }) {
		return nil, input.Errorf("there is nothing to run under %s %q; docs/data.md says how to get the data sets", r.Data, r.results.Skipped)
	}
	return &r.results, r.results.write(r.Out)
}

func (r *runner) fill(ctx context.Context, table *Table, d dataSet) error {
	e := table.experiment
	for _, v := range e.Variants {
		paper, quoted := v.Paper[d.Name]
		if d.Questions[v.hops()] == nil || r.Quoted && e.Name == "models" && !quoted {
			continue
		}
		files, missing := d.files(r.Data, v.hops())
		if missing != "" {
			addOnce(&r.results.Skipped, fmt.Sprintf("%s at %d hops: %s is missing", d.Name, v.hops(), missing))
			continue
		}
		row := Row{Data: d.Name, Variant: v.Name, variant: v, legend: cmp.Or(d.Legend, d.Name)}
		if quoted {
			row.Paper = &paper
		}
		var figures []float64
		for _, seed := range r.seeds {
			choices := study.Choices{"seed": {seed}}.Over(files.Over(v.choices(e, d, r.Overrides)))
			label := fmt.Sprintf("%s, %s, %s, seed %s: ", e.Name, d.Name, v.Name, seed)
			result, err := r.measure(ctx, label, choices, v.BestSilo)
			if err != nil {
				return fmt.Errorf("%s%w", label, err)
			}
			row.Coverage += result.Test.Coverage / float64(len(r.seeds))
			row.Hits10 += result.Test.Hits10 / float64(len(r.seeds))
			if e.Measure != "gigabytes" {
				figures = append(figures, result.Test.MRR)
			} else if bytes := result.BytesToReach(d.TargetHits3); bytes != nil {
				figures = append(figures, float64(*bytes)/1e9)
			}
			addOnce(&r.results.Notes, fmt.Sprintf("%s at %d hops: trained on %d questions%s.",
				d.Name, v.hops(), result.TrainQuestions, strings.TrimSuffix(", "+d.Note, ", ")))
		}
		row.summarize(figures)
		table.Rows = append(table.Rows, row)
	}
	return nil
}

func (row *Row) summarize(figures []float64) {
	if row.Seeds = len(figures); row.Seeds > 0 {
		row.Mean = new(stat.Mean(figures, nil))
	}
	if row.Seeds > 1 {
		row.Spread = new(stat.StdDev(figures, nil))
	}
}

func addOnce(list *[]string, text string) {
	if !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

const runsFolder = "runs"

// measure returns a run's figures, or with bestSilo those of the silo that does best alone.
func (r *runner) measure(ctx context.Context, label string, choices study.Choices, bestSilo bool) (*study.Result, error) {
	settings, err := choices.One()
	if err != nil {
		return nil, err
	}
	alone := []string{""}
	if bestSilo {
		corpus, err := settings.Data.Load()
		if err != nil {
			return nil, err
		}
		alone = corpus.SiloNames()
	}
	lab, results := study.Lab{Progress: r.lab.Progress.Within(label), Stages: r.lab.Stages}, make([]*study.Result, len(alone))
	for i, silo := range alone {
		settings.OnlySilo = silo
		if results[i], err = lab.Measure(ctx, settings, filepath.Join(r.Out, runsFolder)); err != nil {
			return nil, err
		}
	}
	return slices.MaxFunc(results, func(a, b *study.Result) int { return cmp.Compare(a.Dev.MRR, b.Dev.MRR) }), nil
}
