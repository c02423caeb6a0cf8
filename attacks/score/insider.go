package score

import (
	"context"

	"github.com/fedpriv/fedpriv/attacks/insider"
	"github.com/fedpriv/fedpriv/fed"
)

// InsiderTargets returns the targets that a silo's View has under a plan.
func InsiderTargets(plan fed.Plan) []string {
	switch {
	case plan.Fusion == "secure":
		return []string{TargetScores}
	case plan.ReturnsRows():
		return []string{TargetEmbeddings}
	}
	return nil
}

// Inside measures what the silo whose View this is can tell of each other silo's
// triples, and then the same on noise. Pairs that it holds itself are not scored.
func Inside(ctx context.Context, own *fed.View, silos []Silo) ([]Result, error) {
	targets := InsiderTargets(own.Plan)
	if targets == nil {
		return nil, nil
	}
	if err := checkTruths(own, silos); err != nil {
		return nil, err
	}
	held, err := own.Triples()
	if err != nil {
		return nil, err
	}
	evidence, err := insider.Read(own, held.Triples)
	if err != nil {
		return nil, err
	}
	heading := Result{
		Target: targets[0], Adversary: Insider(own.Party), Knowledge: string(insider.Knowledge),
		Known: len(evidence.Own), Notes: retentionNotes(own.Secure),
	}
	if heading.Sampled = own.Plan.Exchange == "dense" && own.Plan.ReturnsRows() && own.Plan.QA.TunesRows(); heading.Sampled {
		heading.note("the View kept only the last rows that came back; a silo that kept every epoch's could find more")
	}
	var results []Result
	for _, control := range []bool{false, true} {
		if control {
			heading, evidence.Rounds, evidence.Returned = noiseHeading(heading), noiseRounds(evidence.Evidence), noiseReturned(evidence.Returned)
		}
		findings, err := insider.Run(ctx, evidence)
		if err != nil {
			return nil, err
		}
		scored, err := inquest{heading, evidence.Evidence, own.Secure, silos, evidence.Own}.judge(ctx, findings)
		if err != nil {
			return nil, err
		}
		results = append(results, scored...)
	}
	return results, nil
}

// noiseReturned has noise come back in place of some of the rows.
func noiseReturned(r fed.Returned) fed.Returned {
	const enough = 4000
	n := min(enough, len(r.Entities))
	return fed.Returned{Entities: r.Entities[:n], Sent: r.Sent.Slice(0, n), Back: gaussian(n, r.Back.Cols, generator(forNoise))}
}
