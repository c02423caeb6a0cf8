package qa

import (
	"errors"
	"maps"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
)

// Config says which ranker to train, and how.
type Config struct {
	Ranker     string `yaml:"ranker" help:"path, anchor (the paper's) or relchain (a baseline)"`
	Hops       int    `yaml:"hops" help:"steps from the topic to the furthest candidate: 1, 2 or 3"`
	Cap1       int    `yaml:"cap1" help:"most neighbours followed at the first hop"`
	Cap2       int    `yaml:"cap2" help:"most neighbours of each followed at the second hop"`
	Cap3       int    `yaml:"cap3" help:"most neighbours of each followed at the third hop"`
	Candidates string `yaml:"candidates" help:"neighbours, or all: every entity, with no neighbour lists sent (not with path)"`

	Epochs      int     `yaml:"qa-epochs" help:"most passes over the training questions; the best on dev is kept"`
	Patience    int     `yaml:"patience" help:"epochs that raise dev MRR by under 0.001 before stopping"`
	Batch       int     `yaml:"batch" help:"questions a step"`
	Rate        float64 `yaml:"qa-rate" help:"Adam's learning rate"`
	Decay       float64 `yaml:"decay" help:"factor on the rate after each such epoch"`
	Clip        float64 `yaml:"clip" help:"greatest gradient norm"`
	Dropout     float64 `yaml:"dropout" help:"share of the head's units dropped in training"`
	Standardize bool    `yaml:"standardize" help:"centre and scale the encoder's vectors"`

	Hidden1  int     `yaml:"hidden1" help:"anchor: width of the head's first hidden layer"`
	Hidden2  int     `yaml:"hidden2" help:"anchor: width of the head's second hidden layer"`
	Margin   float64 `yaml:"qa-margin" help:"anchor: margin between the best gold and the best wrong candidate"`
	Anchor   bool    `yaml:"anchor" help:"anchor: add the topic's row to the query"`
	TuneRows bool    `yaml:"tune-rows" help:"anchor: train the entity rows too"`
	RowRate  float64 `yaml:"row-rate" help:"anchor: length of a tuned row's first Adagrad step"`

	Components  int     `yaml:"components" help:"path: principal components kept of each silo's rows"`
	Kinds       int     `yaml:"kinds" help:"path: kinds of edge that each silo's rows are clustered into"`
	StepDropout float64 `yaml:"step-dropout" help:"path: share of a step's features dropped in training"`
	WeightDecay float64 `yaml:"weight-decay" help:"path: decoupled weight decay"`
	MemoryRate  float64 `yaml:"memory-rate" help:"path: greatest step of an edge's own learned score; 0 for none"`
	StepWidth   int     `yaml:"step-width" help:"path: features learned for each step of a walk"`
}

// DefaultConfig returns the settings that did best on dev questions.
func DefaultConfig() Config {
	return Config{
		Ranker: "path", Hops: 2, Cap1: 100, Cap2: 40, Cap3: 20, Candidates: "neighbours",
		Epochs: 20, Patience: 4, Batch: 64, Rate: 2e-3, Decay: 0.7, Clip: 1, Dropout: 0.1, Standardize: true,
		Hidden1: 768, Hidden2: 512, Margin: 1, Anchor: true, TuneRows: true, RowRate: 0.05,
		Components: 16, Kinds: 24, StepDropout: 0.3, WeightDecay: 1, MemoryRate: 0.1, StepWidth: 64,
	}
}

// Validate names every setting that is out of range.
func (c Config) Validate() error {
	var conflict error
	if c.Ranker == "path" && !c.NeedsNeighbours() {
		conflict = input.Errorf("ranker path walks the neighbour lists; set candidates to neighbours, or ranker to anchor")
	}
	if c.Ranker == "path" && !c.Anchor {
		conflict = input.Errorf("ranker path always starts at the topic; to turn anchor off, set ranker to anchor")
	}
	return errors.Join(conflict,
		input.OneOf("ranker", c.Ranker, slices.Sorted(maps.Keys(rankers))...),
		input.Range("hops", c.Hops, 1, maxHops),
		input.Range("cap1", c.Cap1, 1, 100_000),
		input.Range("cap2", c.Cap2, 1, 100_000),
		input.Range("cap3", c.Cap3, 1, 100_000),
		input.OneOf("candidates", c.Candidates, "neighbours", "all"),
		input.Range("qa-epochs", c.Epochs, 1, 100_000),
		input.Range("patience", c.Patience, 1, 100_000),
		input.Range("batch", c.Batch, 1, 65_536),
		input.Range("qa-rate", c.Rate, 0, 1),
		input.Range("decay", c.Decay, 0, 1),
		input.Range("clip", c.Clip, 1e-9, 1e9),
		input.Range("dropout", c.Dropout, 0, 0.95),
		input.Range("hidden1", c.Hidden1, 1, 8192),
		input.Range("hidden2", c.Hidden2, 1, 8192),
		input.Range("qa-margin", c.Margin, 0, 2),
		input.Range("row-rate", c.RowRate, 0, 10),
		input.Range("components", c.Components, 1, 512),
		input.Range("kinds", c.Kinds, 1, 512),
		input.Range("step-dropout", c.StepDropout, 0, 0.95),
		input.Range("weight-decay", c.WeightDecay, 0, 100),
		input.Range("memory-rate", c.MemoryRate, 0, 100),
		input.Range("step-width", c.StepWidth, 1, 1024),
	)
}

const maxHops = 3

// Caps returns how many neighbours each hop may follow.
func (c Config) Caps() []int { return []int{c.Cap1, c.Cap2, c.Cap3}[:c.Hops] }

// NeedsNeighbours reports whether candidates come from the neighbour lists.
func (c Config) NeedsNeighbours() bool { return c.Candidates == "neighbours" }

// ReadsTokens reports whether the ranker wants a vector for every token of a
// question, and not only for the first.
func (c Config) ReadsTokens() bool { return c.Ranker == "path" }

// TunesRows reports whether training changes the entity rows.
func (c Config) TunesRows() bool { return c.TuneRows && c.Ranker != "path" }
