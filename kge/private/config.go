package private

import (
	"errors"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/internal/input"
)

// Config holds the settings of DP-SGD. They are public, and so must not be
// chosen from the number of triples or anything else about them.
type Config struct {
	Steps      int     `yaml:"dp-steps" help:"noised steps of DP-SGD"`
	SampleRate float64 `yaml:"dp-sample-rate" help:"chance that a triple takes part in a step of DP-SGD"`
	Clip       float64 `yaml:"dp-clip" help:"greatest length of the gradient of a triple with its inverse and negatives"`
	Rate       float64 `yaml:"dp-rate" help:"length of an entity's first Adagrad step in DP-SGD"`
}

// DefaultConfig returns a few large steps, since each must noise every row.
func DefaultConfig() Config {
	return Config{Steps: 8, SampleRate: 1, Clip: 0.5, Rate: 0.8}
}

// Validate names every setting that is out of range.
func (c Config) Validate() error {
	return errors.Join(
		input.Range("dp-steps", c.Steps, 1, 100_000),
		input.Range("dp-sample-rate", c.SampleRate, 1e-6, 1),
		input.Range("dp-clip", c.Clip, 1e-6, 1000),
		input.Range("dp-rate", c.Rate, 0, 100),
	)
}

// Event returns what to tell an accountant of a call to [Train].
func (c Config) Event(noiseMultiplier float64) dp.Gaussian {
	return dp.Gaussian{NoiseMultiplier: noiseMultiplier, SampleRate: c.SampleRate, Steps: c.Steps}
}
