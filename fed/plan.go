// Package fed holds the two roles of a federation, [Silo] and [Server], which
// share nothing but messages, and the [View] that records those messages.
//
// The server sends a [Plan]. The parties agree on a vocabulary, each silo
// embeds and perturbs its own triples, and the server trains a ranker on what
// its View then holds.
package fed

import (
	"errors"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

// Settings are the choices that make up a pipeline. All parties know them.
type Settings struct {
	Sigma     Sigma  `yaml:"sigma" help:"σ of the Gaussian perturbation of rows: one number, or NAME=σ,NAME=σ for every silo"`
	PerturbAt string `yaml:"perturb-at" help:"upload (inside the silo) or eval (the paper's: the server has seen the clean rows)"`
	Enrich    string `yaml:"enrich" help:"local, none, or pooled (the paper's: chains are joined across silos)"`
	Rules     string `yaml:"rules" path:"maybe" help:"enrichment rules: inverses, paper, family, or a YAML file"`
	Fusion    string `yaml:"fusion" help:"concat or mean"`
	Union     string `yaml:"union" help:"how neighbour lists are united: plain"`
	Exchange  string `yaml:"exchange" help:"sparse, or dense: whole matrices both ways in every epoch"`

	Encoder   string `yaml:"encoder" path:"maybe" help:"distilbert, bert, roberta, a Hugging Face name or folder of those families, or ngram (built in)"`
	Precision string `yaml:"precision" help:"the encoder's arithmetic: fp32 or bf16"`
	MaxTokens int    `yaml:"max-tokens" help:"tokens at which a question is cut"`
	MaskTopic bool   `yaml:"mask-topic" help:"replace the topic's mention with a placeholder before encoding"`

	KGE kge.Config `yaml:",inline"`
	QA  qa.Config  `yaml:",inline"`
}

// DefaultSettings returns the pipeline that is run when nothing is set.
func DefaultSettings() Settings {
	return Settings{
		PerturbAt: "upload", Enrich: "local", Rules: "inverses", Fusion: "concat", Union: "plain", Exchange: "sparse",
		Encoder: "distilbert", Precision: "fp32", MaxTokens: 64, MaskTopic: true,
		KGE: kge.DefaultConfig(), QA: qa.DefaultConfig(),
	}
}

// Validate names every setting that is out of range.
func (s Settings) Validate() error {
	return errors.Join(
		s.Sigma.validate(),
		input.OneOf("perturb-at", s.PerturbAt, "upload", "eval"),
		input.OneOf("enrich", s.Enrich, "local", "none", "pooled"),
		input.OneOf("fusion", s.Fusion, "concat", "mean"),
		input.OneOf("union", s.Union, "plain"),
		input.OneOf("exchange", s.Exchange, "sparse", "dense"),
		input.OneOf("precision", s.Precision, "fp32", "bf16"),
		input.Range("max-tokens", s.MaxTokens, 3, 512),
		s.KGE.Validate(),
		s.QA.Validate(),
	)
}

// A Plan is what the server tells the silos before anything else is sent.
type Plan struct {
	Settings `yaml:",inline"`
	Silos    []string `yaml:"silos"`
	// Enrichment holds the rules that Settings.Rules names; none if Enrich is "none".
	Enrichment graph.Rules `yaml:"enrichment"`
	// Declared says that the vocabulary is public, so silos do not send their names.
	Declared bool `yaml:"declared-vocabulary"`
}

// Validate checks the settings, and that they fit the silos.
func (p Plan) Validate() error {
	return errors.Join(
		p.Settings.Validate(),
		input.Range("the number of silos", len(p.Silos), 1, maxSilos),
		p.Sigma.covers(p.Silos),
	)
}

const maxSilos = 64

// UploadSigma returns the σ of the noise that a silo adds before its rows leave it.
func (p Plan) UploadSigma(silo string) float64 {
	if p.PerturbAt == "eval" {
		return 0
	}
	return p.Sigma.Of(silo)
}

func (p Plan) has(silo string) bool { return slices.Contains(p.Silos, silo) }
