package kge

import (
	"errors"

	"github.com/fedpriv/fedpriv/internal/input"
)

// Config says which model to train, and how.
type Config struct {
	Model          string  `yaml:"kge" help:"embedding model: transe, distmult, complex or rotate"`
	Dim            int     `yaml:"dim" help:"coordinates in a row; complex and rotate store two reals for each"`
	Epochs         int     `yaml:"kge-epochs" help:"passes over a silo's triples"`
	Negatives      int     `yaml:"negatives" help:"uniformly drawn tails per triple, of which the hardest counts"`
	Margin         float64 `yaml:"kge-margin" help:"margin between a triple and its hardest wrong tail"`
	RelationMargin float64 `yaml:"relation-margin" help:"margin between a triple and the same pair under a wrong relation; 0 for no such negatives"`
	Rate           float64 `yaml:"kge-rate" help:"length of a row's first Adagrad step"`
}

// DefaultConfig returns the paper's sizes, with negatives of the wrong relation added.
func DefaultConfig() Config {
	return Config{Model: "transe", Dim: 256, Epochs: 100, Negatives: 10, Margin: 1, RelationMargin: 0.3, Rate: 0.3}
}

// Validate names every setting that is out of range.
func (c Config) Validate() error {
	return errors.Join(
		input.OneOf("kge", c.Model, Models()...),
		input.Range("dim", c.Dim, 2, 4096),
		input.Range("kge-epochs", c.Epochs, 0, 100_000),
		input.Range("negatives", c.Negatives, 1, 4096),
		input.Range("kge-margin", c.Margin, 0, 1000),
		input.Range("relation-margin", c.RelationMargin, 0, 1000),
		input.Range("kge-rate", c.Rate, 0, 100),
	)
}

// Width returns the number of reals in a row. The config must be valid.
func (c Config) Width() int { return models[c.Model].Width(c.Dim) }
