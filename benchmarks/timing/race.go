package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/internal/kernel"
)

// A race is a table of rates, with a row for each subject and a column for each entrant.
type race struct {
	name, title string
	input       input
	subjects    []string
	entrants    []*entrant
	ratios      []ratio
}

// Entrants take turns, so that a drift in the machine's speed meets them all.
const rounds = 2

func (r race) print(ctx context.Context, b *bench) error {
	subjects := slices.DeleteFunc(slices.Clone(r.subjects), func(s string) bool { return !b.chosen(r.name, s, r.input) })
	if len(subjects) == 0 {
		return nil
	}
	var columns, notes []string
	var entrants []*entrant
	for _, e := range r.entrants {
		if why := b.cannotEnter(e); why != "" {
			notes = append(notes, why)
		} else {
			entrants, columns = append(entrants, e), append(columns, e.name)
		}
	}
	for _, ratio := range r.ratios {
		columns = append(columns, ratio.name)
	}
	b.printHead(r.title, []input{r.input}, columns)

	results := map[string]map[*entrant]result{}
	for _, subject := range subjects {
		results[subject] = r.run(ctx, b, subject, entrants)
		var cells []string
		for _, e := range entrants {
			best := results[subject][e]
			best.Case = path.Join(r.name, subject, e.name)
			if err := b.record(ctx, best); err != nil {
				return err
			}
			cells = append(cells, rate.cell(best))
		}
		for _, ratio := range r.ratios {
			cells = append(cells, ratio.cell(results, subject))
		}
		b.printRow(subject, cells)
	}
	b.printNotes(notes)
	return nil
}

// cannotEnter says why an entrant is left out, if it is.
func (b *bench) cannotEnter(e *entrant) string {
	switch {
	case b.python == "" && strings.Contains(e.line, "$python"):
		return "The peers were skipped: give -python."
	case slices.Equal(e.env, withAVX2) && kernel.Level() != "avx512":
		return "AVX2 was skipped: there is no AVX-512 to compare it with."
	}
	return ""
}

// run returns each entrant's best round, or else its failure.
func (r race) run(ctx context.Context, b *bench, subject string, entrants []*entrant) map[*entrant]result {
	best := map[*entrant]result{}
	for round := range rounds {
		for _, e := range entrants {
			if round > 0 && (e.once || b.tiny || best[e].Error != "") {
				continue
			}
			attempt, err := b.enter(ctx, e, subject, r.input)
			if err != nil {
				best[e] = result{Error: err.Error()}
			} else if attempt.PerSecond > best[e].PerSecond {
				best[e] = attempt
			}
		}
	}
	return best
}

func (b *bench) enter(ctx context.Context, e *entrant, subject string, in input) (result, error) {
	place, err := b.prepare(ctx, in, []*job{generate})
	if err != nil {
		return result{}, err
	}
	place.variables["subject"], place.env = subject, e.env
	best, output, err := place.measure(ctx, e.line)
	if err != nil {
		return result{}, err
	}
	for line := range bytes.Lines(output) {
		var try throughput
		if err := json.Unmarshal(line, &try); err != nil {
			return result{}, fmt.Errorf("it printed %q: %w", line, err)
		}
		if try.PerSecond > best.PerSecond {
			best.throughput = try
		}
	}
	if best.PerSecond == 0 {
		return result{}, errors.New("it printed no rate")
	}
	return best, nil
}

func (r ratio) cell(results map[string]map[*entrant]result, subject string) string {
	others := results[subject]
	if r.subject != "" {
		others = results[r.subject]
	}
	var best float64
	for _, e := range r.over {
		if others[e].PerSecond == 0 {
			return blank // the missing one may be the fastest
		}
		best = max(best, others[e].PerSecond)
	}
	return times(results[subject][r.of].PerSecond, best)
}
