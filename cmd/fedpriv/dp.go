package main

import (
	"errors"
	"io"
	"math"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/internal/input"
)

func dpCommand() *cli.Command {
	return &cli.Command{
		Name:        "dp",
		Usage:       "convert between Gaussian noise and a differential privacy guarantee",
		Subcommands: []*cli.Command{epsilonCommand(), calibrateCommand()},
	}
}

func epsilonCommand() *cli.Command {
	var g gaussianGuarantee
	return &cli.Command{
		Name:        "epsilon",
		Usage:       "find the ε that a noise multiplier gives",
		Description: "Example: fedpriv dp epsilon --noise-multiplier 1.5 --sample-rate 0.04 --steps 2249 --delta 1e-5",
		Flags:       g.flags(requiredNumber("noise-multiplier", "the noise's standard deviation over the L2 sensitivity", &g.NoiseMultiplier)),
		Action: func(c *cli.Context) error {
			accountant, err := g.check(c, "noise-multiplier")
			if err != nil {
				return err
			}
			epsilon, err := accountant.Epsilon(g.Delta, dp.Gaussian{NoiseMultiplier: g.NoiseMultiplier, SampleRate: g.SampleRate, Steps: g.Steps})
			if err != nil {
				return err
			}
			g.Epsilon = roundUp(epsilon)
			return show(c, g, g.print)
		},
	}
}

func calibrateCommand() *cli.Command {
	var g gaussianGuarantee
	return &cli.Command{
		Name:        "calibrate",
		Usage:       "find the least noise multiplier that gives an ε",
		Description: "Example: fedpriv dp calibrate --epsilon 1 --delta 1e-5",
		Flags:       g.flags(requiredNumber("epsilon", "the ε to stay within", &g.Epsilon)),
		Action: func(c *cli.Context) error {
			accountant, err := g.check(c, "epsilon")
			if err != nil {
				return err
			}
			var noise float64
			if g.Accountant == "pld" && g.SampleRate == 1 && g.Steps == 1 {
				g.Accountant = "analytic"
				noise, err = dp.AnalyticSigma(g.Epsilon, g.Delta)
			} else {
				noise, err = dp.Calibrate(accountant, g.Epsilon, g.Delta, g.SampleRate, g.Steps)
			}
			if err != nil {
				return err
			}
			g.NoiseMultiplier = roundUp(noise)
			return show(c, g, g.print)
		},
	}
}

// A gaussianGuarantee is what both commands print. Each finds one field from the others.
type gaussianGuarantee struct {
	Epsilon         float64 `json:"epsilon"`
	Delta           float64 `json:"delta"`
	NoiseMultiplier float64 `json:"noise_multiplier"`
	SampleRate      float64 `json:"sample_rate"`
	Steps           int     `json:"steps"`
	Accountant      string  `json:"accountant"`
}

func requiredNumber(name, usage string, into *float64) cli.Flag {
	return &cli.Float64Flag{Name: name, Usage: usage, Destination: into, DefaultText: "none; required"}
}

func (g *gaussianGuarantee) flags(given cli.Flag) []cli.Flag {
	return []cli.Flag{
		given,
		requiredNumber("delta", "the guarantee's δ, well below one over the number of records", &g.Delta),
		&cli.Float64Flag{Name: "sample-rate", Usage: "each record's independent chance of joining a step's batch", Value: 1, Destination: &g.SampleRate},
		&cli.IntFlag{Name: "steps", Usage: "noisy releases, each with fresh noise", Value: 1, Destination: &g.Steps, Base: 10},
		&cli.StringFlag{Name: "accountant", Usage: "pld, which is tight, or rdp", Value: "pld", Destination: &g.Accountant},
		&cli.StringFlag{Name: "sigma", Hidden: true}, // only to explain why it is refused
		jsonFlag(),
	}
}

// check refuses --sigma and missing flags, and returns the chosen accountant.
func (g *gaussianGuarantee) check(c *cli.Context, given string) (dp.Accountant, error) {
	if c.IsSet("sigma") {
		return nil, wrongUsage(c, errors.New("--sigma is perturbation of trained rows, which has no ε, since one triple can move every row. "+
			"Differential privacy's noise is --noise-multiplier, relative to a bound on one record's effect"), true)
	}
	if err := needFlags(c, given, "delta"); err != nil {
		return nil, err
	}
	if g.Accountant == "rdp" {
		return dp.RDP, nil
	}
	return dp.PLD, input.OneOf("accountant", g.Accountant, "pld", "rdp")
}

func (g *gaussianGuarantee) print(w io.Writer) error {
	exact := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	say(w, "Noise multiplier %s gives ε = %s at δ = %v, for adding or removing one record.", exact(g.NoiseMultiplier), exact(g.Epsilon), g.Delta)
	say(w, "Steps: %d. Poisson sample rate: %v. Accountant: %s.", g.Steps, g.SampleRate, g.Accountant)
	return nil
}

// roundUp rounds to six decimals, toward the safe side for both ε and noise.
func roundUp(x float64) float64 {
	millionths := math.Round(x * 1e6)
	if millionths/1e6 < x {
		millionths++
	}
	return max(millionths/1e6, x) // too large an x has no millionths
}
