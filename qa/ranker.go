// Package qa answers multi-hop questions from what a server holds: the silos'
// entity rows and their united, unlabelled neighbour lists.
//
// Make a [Ranker] with [NewRanker], train it with [Fit], and score it with
// [Evaluate]. To add a ranker, implement the interface and list it in rankers.
package qa

import (
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// Knowledge is all that a ranker knows of the graph.
type Knowledge struct {
	// Rows has a matrix of unit rows for each silo. A ranker may tune them in place.
	Rows []matrix.Matrix
	// Remote takes the place of Rows for a cosine ranker whose rows are elsewhere.
	Remote struct {
		Scorer          Scorer
		Silos, Entities int
	}
	// Relate writes the relation vector that would carry one row to another,
	// which follows from the embedding model's name alone.
	Relate func(relation, head, tail []float32)
	// Neighbours is nil when every entity is a candidate.
	Neighbours *graph.Neighbours
}

// An Example is a question as a ranker sees it.
type Example struct {
	// Vectors are the encoder's: the first token's, or a row for every token.
	Vectors matrix.Matrix
	// Topic is Unknown if the graph does not have it.
	Topic int32
	// Answers are those that the graph has, in order.
	Answers []int32
}

// Unknown stands for an entity that is not in the vocabulary.
const Unknown = -1

// Scores are a question's candidates and how well each fits; higher is better.
type Scores struct {
	Candidates []int32
	Values     []float32
}

// A Ranker scores the candidates of questions whose topics are known. It is not
// safe for concurrent use.
type Ranker interface {
	Score(batch []Example) ([]Scores, error)
	// Gradient returns the batch's mean loss and the squared length of its
	// gradient, which it holds for Step.
	Gradient(batch []Example) (loss, squaredLength float32, err error)
	// Step descends along the gradient times scale.
	Step(rate, scale float32) error
	// Keep remembers what has been learned so far, and Restore returns to it.
	Keep() error
	Restore() error
	// Export adds the ranker's matrices, the entity rows aside, to tensors.
	Export(tensors map[string]matrix.Matrix)
}

// A blueprint is what every ranker is made from.
type blueprint struct {
	Config
	Knowledge
	inputs *standardizer
	random *rand.Rand
	// examples are the training questions; none if stored weights will follow.
	examples []Example
}

var rankers = map[string]func(blueprint) Ranker{
	"anchor":   newAnchor,
	"relchain": newRelChain,
	"path":     newPath,
}

// NewRanker returns an untrained ranker for questions like the examples, of
// which there must be at least one.
func NewRanker(config Config, known Knowledge, examples []Example, random *rand.Rand) (Ranker, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	inputs := newStandardizer(examples[0].Vectors.Cols)
	if config.Standardize {
		inputs.fit(examples)
	}
	return rankers[config.Ranker](blueprint{config, known, inputs, learn.Fork(random), examples}), nil
}

// LoadRanker returns a ranker with the weights that another exported.
func LoadRanker(config Config, known Knowledge, weights map[string]matrix.Matrix) (Ranker, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	inputs := newStandardizer(weights[meanName].Cols)
	ranker := rankers[config.Ranker](blueprint{config, known, inputs, rand.New(rand.NewPCG(0, 0)), nil})
	own := map[string]matrix.Matrix{}
	ranker.Export(own)
	return ranker, learn.Import(own, weights)
}
