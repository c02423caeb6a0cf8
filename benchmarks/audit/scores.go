package audit

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/internal/report"
	"github.com/fedpriv/fedpriv/internal/store"
)

// writeScores writes the raw answers behind each result, in a file that starts
// with the result's place in audit.json, and those behind the canaries' bound.
// Even without their names, raw answers show the triples to whoever can repeat the attack.
func (f *Findings) writeScores(ctx context.Context, dir string) error {
	if !f.HoldsTriples {
		return nil
	}
	errs := make([]error, len(f.Results))
	parallel.For(len(f.Results), func(i int) {
		if r := f.Results[i]; len(r.Claims) > 0 && ctx.Err() == nil {
			name := fmt.Sprintf("%03d-%s-%s-%s-%s-%s", i, r.Silo, r.Target, r.Question, r.Attack, cmp.Or(r.ControlKind, "real"))
			errs[i] = writeCSV(filepath.Join(dir, name), f.claims(r))
		}
	})
	if f.Canaries != nil {
		errs = append(errs, writeCSV(filepath.Join(dir, "canaries"), f.coins))
	}
	return cmp.Or(ctx.Err(), errors.Join(errs...))
}

// claims yields a header and then the claims, likeliest first.
func (f *Findings) claims(r score.Result) iter.Seq[[]string] {
	truth := f.subject.Silos[slices.Index(f.subject.Plan.Silos, r.Silo)].Truth
	ranked := slices.Clone(r.Claims)
	slices.SortStableFunc(ranked, func(a, b score.Claim) int { return cmp.Compare(b.Score, a.Score) })
	record := []string{"true", "score", "relation", "head", "tail"}
	return func(yield func([]string) bool) {
		for i := 0; yield(record) && i < len(ranked); i++ {
			head, relation, tail := spell(ranked[i], truth)
			record = append(record[:0], strconv.FormatBool(ranked[i].True), "", report.CSVText(relation), report.CSVText(head), report.CSVText(tail))
			if r.AUC != nil {
				record[1] = strconv.FormatFloat(float64(ranked[i].Score), 'g', -1, 32)
			}
		}
	}
}

func (f *Findings) coins(yield func([]string) bool) {
	record := []string{"silo", "included", "listed", "fit"}
	for i := 0; yield(record) && i < len(f.Canaries.Scores); i++ {
		s := f.Canaries.Scores[i]
		record = append(record[:0], s.Silo, strconv.FormatBool(s.Included), strconv.FormatBool(s.Listed), strconv.FormatFloat(s.Fit, 'g', -1, 64))
	}
}

func writeCSV(pathWithoutExtension string, records iter.Seq[[]string]) error {
	return store.Write(pathWithoutExtension+".csv.gz", func(w io.Writer) error {
		packed, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
		if err != nil {
			return err
		}
		out := csv.NewWriter(packed)
		for record := range records {
			if err := out.Write(record); err != nil {
				return err
			}
		}
		out.Flush()
		return errors.Join(out.Error(), packed.Close())
	})
}
