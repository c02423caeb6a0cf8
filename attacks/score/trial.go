package score

import (
	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A Silo is the truth that attacks on one silo are scored against.
type Silo struct {
	Name  string
	Truth *graph.Graph // its base triples, over the run's vocabulary
}

// A trial measures answers against one silo's triples, whatever they were worked out from.
type trial struct {
	heading Result // what all its results have in common
	truth   *graph.Graph
	linked  pairSet        // every true pair
	trained []graph.Triple // the triples behind the evidence
	targets []graph.Triple // the triples to find
	// elsewhere holds other silos' pairs, where the evidence mixes the silos.
	// Such a pair is neither a hit nor a miss, and takes no place among the guesses.
	elsewhere pairSet
	// uncut has every guess scored, and not only as many as there are true pairs.
	uncut bool
}

func newTrial(heading Result, truth *graph.Graph) trial {
	return trial{heading: heading, truth: truth, linked: pairsOf(truth.Triples), trained: truth.Triples, targets: truth.Triples}
}

// newTrialAmong is a trial of the silo that the heading names, on evidence that mixes all the silos.
func newTrialAmong(heading Result, silos []Silo) (t trial) {
	elsewhere := make(pairSet)
	for _, silo := range silos {
		if silo.Name == heading.Silo {
			t = newTrial(heading, silo.Truth)
			continue
		}
		for _, triple := range silo.Truth.Triples {
			elsewhere.add(pairOf(triple))
		}
	}
	for p := range t.linked {
		delete(elsewhere, p)
	}
	t.elsewhere = elsewhere
	return t
}

func (t trial) begin(attack string, knowledge attacks.Knowledge, question string) Result {
	r := t.heading
	r.Attack, r.Knowledge, r.Question = attack, string(knowledge), question
	return r
}
