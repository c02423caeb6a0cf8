package main

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A group is a table of times, with a row for each job and columns for each input.
type group struct {
	name, title string
	inputs      []input
	columns     []column
	jobs        []*job
	// growth adds the ratios of the second input's figures to the first's.
	growth bool
}

func (g group) print(ctx context.Context, b *bench) error {
	jobs := slices.DeleteFunc(slices.Clone(g.jobs), func(j *job) bool {
		return !slices.ContainsFunc(g.inputs, func(in input) bool { return b.chosen(g.name, j.name, in) })
	})
	if len(jobs) == 0 {
		return nil
	}
	b.printHead(g.title, g.inputs, g.headings())
	var notes []string
	for _, j := range jobs {
		var cells []string
		results := make([]result, len(g.inputs))
		for i, in := range g.inputs {
			var base result
			switch why := b.cannotTime(j, in); {
			case !b.chosen(g.name, j.name, in):
			case why != "":
				notes = append(notes, why)
			default:
				if g.compares() && j.against != nil {
					base = b.time(ctx, j.against, in)
				}
				results[i] = b.time(ctx, j, in)
				results[i].Case = path.Join(g.name, j.name, in.name)
				if err := b.record(ctx, results[i]); err != nil {
					return err
				}
			}
			for _, c := range g.columns {
				cells = append(cells, c.cell(results[i]))
			}
			if g.compares() {
				cells = append(cells, times(results[i].Seconds, base.Seconds))
			}
		}
		if g.growth {
			from, to := results[0], results[1]
			for _, c := range g.columns {
				cells = append(cells, times(c.value(to), c.value(from)))
			}
		}
		b.printRow("`"+j.name+"`", cells)
	}
	b.printNotes(notes)
	return nil
}

func (g group) compares() bool {
	return slices.ContainsFunc(g.jobs, func(j *job) bool { return j.against != nil })
}

func (g group) headings() []string {
	var headings []string
	add := func(prefix string) {
		for _, c := range g.columns {
			headings = append(headings, prefix+c.heading)
		}
	}
	for _, in := range g.inputs {
		if in == none {
			add("")
		} else {
			add(in.name + ": ")
		}
		if g.compares() {
			headings = append(headings, "÷ base")
		}
	}
	if g.growth {
		add("growth: ")
	}
	return headings
}

// cannotTime says why a job is left out on an input, if it is.
func (b *bench) cannotTime(j *job, in input) string {
	switch {
	case j.smallOnly && in != small:
		return fmt.Sprintf("`%s` is timed on the small input only.", j.name)
	case b.data == "" && strings.Contains(j.line, "$data"):
		return fmt.Sprintf("`%s` was skipped: give -data.", j.name)
	}
	return ""
}
