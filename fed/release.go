package fed

import (
	"context"
	"slices"
	"time"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// A SiloReport holds a silo's counts and timings. They stay with the silo.
type SiloReport struct {
	Format    int      `json:"format"`
	Relations int      `json:"relations"`
	Triples   int      `json:"triples"`
	Enriched  int      `json:"enriched_triples"`
	Training  Training `json:"training"`
}

const siloFormat = 1

// Training says when the embeddings were trained, which may be in an earlier run.
type Training struct {
	Start, End time.Time
	// Steps counts triples times epochs. It is 0 for imported rows.
	Steps int
}

// Imported are rows that were made elsewhere, one for each name.
type Imported struct {
	Names []string
	Rows  matrix.Matrix
}

// Rehearse returns what the silo would upload under a plan, and sends nothing.
func (s *Silo) Rehearse(ctx context.Context, plan Plan, entities *graph.Vocabulary) (Upload, error) {
	_, enriched, err := s.enrich(plan, entities)
	if err != nil {
		return Upload{}, err
	}
	rows, _, err := s.release(ctx, plan, enriched)
	return Upload{s.Name, plan.KGE.Model, rows}, err
}

func (s *Silo) enrich(plan Plan, entities *graph.Vocabulary) (base, enriched *graph.Graph, err error) {
	if base, err = graph.New(entities, s.Facts); err != nil {
		return nil, nil, err
	}
	if enriched, err = base.Enrich(plan.Enrichment); err != nil || s.Pooled == nil {
		return base, enriched, err
	}
	enriched, err = graph.New(entities, slices.Concat(enriched.Facts(), s.Pooled))
	return base, enriched, err
}

// release returns the only rows that may leave the silo: embedded, then perturbed.
func (s *Silo) release(ctx context.Context, plan Plan, g *graph.Graph) (rows matrix.Matrix, training Training, err error) {
	if s.Imported != nil {
		rows, err = s.arrangeImported(g.Entities)
	} else {
		rows, training, err = s.embed(ctx, plan.KGE, g)
	}
	if err != nil {
		return rows, training, err
	}
	return rows, training, perturb(rows, plan.UploadSigma(s.Name), s.Secret)
}

func (s *Silo) embed(ctx context.Context, config kge.Config, g *graph.Graph) (matrix.Matrix, Training, error) {
	secret := s.Secret.Derive("embedding")
	inputs := []any{g.Entities.Names(), g.Triples, config, secret}
	tensors, training, err := store.Stage(store.Stages(s.Stages), "embeddings", inputs, func() (store.Tensors, Training, error) {
		start := time.Now()
		trained, err := kge.Train(ctx, g, config, secret.Rand(), s.Progress.Of("embed "+s.Name))
		if err != nil {
			return nil, Training{}, err
		}
		return store.Tensors{rowsKey: trained.Entities}, Training{start, time.Now(), len(g.Triples) * config.Epochs}, nil
	})
	return tensors[rowsKey], training, err
}

// arrangeImported puts imported rows in the vocabulary's order. Every entity of
// the silo's own needs one. Any other without one gets a random direction, as
// it would in training, and not a zero that would mark it.
func (s *Silo) arrangeImported(entities *graph.Vocabulary) (matrix.Matrix, error) {
	rows, given := matrix.New(entities.Len(), s.Imported.Rows.Cols), make([]bool, entities.Len())
	if !finite(s.Imported.Rows.Data) {
		return rows, input.Errorf("the imported rows hold NaN or infinity")
	}
	for i, name := range s.Imported.Names {
		id, known := entities.ID(name)
		if !known {
			return rows, input.Errorf("the imported rows include %q, which no silo has; remove its row, or declare it with --entities", name)
		}
		copy(rows.Row(int(id)), s.Imported.Rows.Row(i))
		given[id] = true
	}
	own, random := graph.Entities(s.Facts), learn.Fork(s.Secret.Derive("absent rows").Rand())
	for id, name := range entities.Names() {
		switch {
		case given[id]:
		case own.Has(name):
			return rows, input.Errorf("the imported rows lack %q, which is in this silo's triples; add its row", name)
		default:
			learn.Uniform(rows.Row(id), 1, random)
			kernel.Normalize(rows.Row(id))
		}
	}
	return rows, nil
}
