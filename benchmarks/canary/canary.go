// Package canary measures a lower bound on ε. It plants made-up triples in each
// silo on fair coins, trains once more, and counts how many of the coins an
// attacker can tell from what the silos would disclose.
//
// Call [Audit]. docs/canaries.md says why the bound holds and what it can show.
package canary

import (
	"context"
	"fmt"

	"github.com/fedpriv/fedpriv/attacks/spot"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Audit returns a lower bound on the ε of what the silos disclose under the plan,
// before any union or fusion. They may be all of the plan's silos, or some.
//
// It trains a copy of each silo once, and alters none. The coins and the copies'
// noise follow from the secret, so the silos' own noise is not used again.
func Audit(ctx context.Context, plan fed.Plan, entities *graph.Vocabulary, silos []*fed.Silo, secret dp.Secret) (Bound, error) {
	return audit(ctx, plan, entities, silos, secret, honest)
}

// A mechanism is what is audited: it makes a silo's disclosure.
type mechanism func(context.Context, *fed.Silo, fed.Plan, *graph.Vocabulary) (fed.Disclosure, error)

func honest(ctx context.Context, silo *fed.Silo, plan fed.Plan, entities *graph.Vocabulary) (fed.Disclosure, error) {
	return silo.Preview(ctx, plan, entities)
}

func audit(ctx context.Context, plan fed.Plan, entities *graph.Vocabulary, silos []*fed.Silo, secret dp.Secret, disclose mechanism) (Bound, error) {
	if err := plan.Validate(); err != nil {
		return Bound{}, err
	}
	var scores []Score
	audited := map[string]bool{}
	for _, silo := range silos {
		switch {
		case silo.Imported != nil:
			return Bound{}, input.Errorf("silo %q imports its rows, and canaries must be trained on; leave out embeddings", silo.Name)
		case audited[silo.Name]: // its coins would be the same twice
			return Bound{}, input.Errorf("silo %q is named twice", silo.Name)
		}
		audited[silo.Name] = true
		found, err := observe(ctx, plan, entities, silo, secret.Derive("canaries", silo.Name), disclose)
		if err != nil {
			return Bound{}, fmt.Errorf("training silo %s with canaries: %w", silo.Name, err)
		}
		scores = append(scores, found...)
	}
	if scores == nil {
		return Bound{}, input.Errorf("no silo has a relation to plant canaries under; give the audit a silo with triples")
	}
	return judge(plan, scores)
}

// observe returns nothing for a silo that has no relation, and so nothing to disclose.
func observe(ctx context.Context, plan fed.Plan, entities *graph.Vocabulary, silo *fed.Silo, secret dp.Secret, disclose mechanism) ([]Score, error) {
	host := widestRelation(silo)
	if host.among == 0 {
		return nil, nil
	}
	p, err := plant(plan, entities, silo, host, secret)
	if err != nil {
		return nil, err
	}
	seen, err := disclose(ctx, p.silo, plan, p.entities)
	if err != nil {
		return nil, err
	}
	scores := make([]Score, len(p.canaries))
	for i, sighting := range spot.Look(plan, seen, p.canaries) {
		scores[i] = Score{silo.Name, p.included[i], sighting}
	}
	return scores, nil
}
