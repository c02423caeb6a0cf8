// Package fed holds the two roles of a federation, [Silo] and [Server], which
// share nothing but messages, and the [View] that records those messages.
//
// The server sends a [Plan]. The parties agree on a vocabulary, each silo
// embeds and perturbs its own triples, and the server trains a ranker on what
// its View then holds.
package fed

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/crypto/union"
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
	Fusion    string `yaml:"fusion" help:"concat, secure (the server gets sums of scores and no rows; not with path) or mean (through a secure sum)"`
	Union     string `yaml:"union" help:"how neighbour lists are united: masked, ckks or plain"`
	Capacity  int    `yaml:"capacity" help:"edges that a masked or ckks union first makes room for; 0 for four an entity"`
	Align     bool   `yaml:"align" help:"hide entity names from the server behind pseudonyms"`
	Exchange  string `yaml:"exchange" help:"sparse, or dense: whole matrices both ways in every epoch"`

	Encoder   string `yaml:"encoder" path:"maybe" help:"distilbert, bert, roberta, a Hugging Face name or folder of those families, or ngram (built in)"`
	Precision string `yaml:"precision" help:"the encoder's arithmetic: bf16, which is fp32 on a processor without it, or fp32"`
	MaxTokens int    `yaml:"max-tokens" help:"tokens at which a question is cut"`
	MaskTopic bool   `yaml:"mask-topic" help:"replace the topic's mention with a placeholder before encoding"`

	DP  DP         `yaml:",inline"`
	KGE kge.Config `yaml:",inline"`
	QA  qa.Config  `yaml:",inline"`
}

// DefaultSettings returns the pipeline that is run when nothing is set.
func DefaultSettings() Settings {
	return Settings{
		PerturbAt: "upload", Enrich: "local", Rules: "inverses", Fusion: "concat", Union: "masked", Exchange: "sparse",
		Encoder: "distilbert", Precision: "bf16", MaxTokens: 64, MaskTopic: true,
		DP: defaultDP(), KGE: kge.DefaultConfig(), QA: qa.DefaultConfig(),
	}
}

// Validate names every setting that is out of range.
func (s Settings) Validate() error {
	return errors.Join(
		s.Sigma.validate(),
		input.OneOf("perturb-at", s.PerturbAt, "upload", "eval"),
		input.OneOf("enrich", s.Enrich, "local", "none", "pooled"),
		input.OneOf("fusion", s.Fusion, fusions...),
		input.OneOf("union", s.Union, unionNames...),
		input.Range("capacity", s.Capacity, 0, union.MaxCapacity),
		input.OneOf("exchange", s.Exchange, "sparse", "dense"),
		input.OneOf("precision", s.Precision, "fp32", "bf16"),
		input.Range("max-tokens", s.MaxTokens, 3, 512),
		s.conflict(),
		s.DP.validate(),
		s.KGE.Validate(),
		s.QA.Validate(),
	)
}

func (s Settings) conflict() error {
	secure := s.Fusion == "secure"
	switch {
	case secure && s.QA.Ranker == "path":
		return input.Errorf("fusion secure cannot serve ranker path, which would have to show the silos each other's edges; set ranker to anchor")
	case secure && (s.Exchange == "dense" || s.PerturbAt == "eval"):
		return input.Errorf("under fusion secure the server has no rows to exchange or perturb; set exchange to sparse and perturb-at to upload")
	case s.Fusion == "mean" && s.PerturbAt == "eval" && s.Sigma.Each != nil:
		return input.Errorf("at eval the server has only the mean to perturb; give one sigma for all silos")
	case s.Align && s.Enrich == "pooled":
		return input.Errorf("enrich pooled shows the silos each other's names; leave out align, or set enrich to local")
	}
	return nil
}

// A Plan is what the server tells the silos before anything else is sent.
type Plan struct {
	Settings `yaml:",inline"`
	Silos    []string `yaml:"silos"`
	// Enrichment holds the rules that Settings.Rules names; none if Enrich is "none".
	Enrichment graph.Rules `yaml:"enrichment"`
	// Declared says that the vocabulary is public, so silos do not send their names.
	Declared bool `yaml:"declared-vocabulary"`

	// Run names one attempt at a run, and Answering takes a finished one up
	// again to answer a question. The server sets both.
	Run       string `yaml:"run"`
	Answering bool   `yaml:"answering,omitempty"`
}

// Validate checks the settings, and that they fit the silos.
func (p Plan) Validate() error {
	errs := []error{
		p.Settings.Validate(),
		input.Range("the number of silos", len(p.Silos), 1, maxSilos),
		p.Sigma.covers(p.Silos),
		p.Enrichment.Validate(nil),
		p.checkGuarantee(),
	}
	for i, silo := range p.Silos {
		errs = append(errs, certs.Identity{Role: certs.Silo, Name: silo}.Validate())
		if slices.ContainsFunc(p.Silos[:i], func(other string) bool { return strings.EqualFold(other, silo) }) {
			errs = append(errs, input.Errorf("silo %q is named twice", silo))
		}
	}
	if p.Align && p.Declared {
		errs = append(errs, input.Errorf("align hides a vocabulary that is declared public; leave out align, or entities and only-silo"))
	}
	if p.Union == "ckks" && p.QA.NeedsNeighbours() {
		errs = append(errs, input.Range("the number of silos under union ckks", len(p.Silos), 1, 8))
	}
	return errors.Join(errs...)
}

const maxSilos = securesum.MaxSilos

// runID is what a run's name must look like, since it names a folder in every silo.
var runID = regexp.MustCompile(`^[A-Z2-7]{26}$`)

func (p Plan) checkRun(silo string) error {
	if !runID.MatchString(p.Run) || !slices.Contains(p.Silos, silo) {
		return fmt.Errorf("it is for run %.40q of the silos %q", p.Run, p.Silos)
	}
	return nil
}

// UploadSigma returns the σ of the noise that a silo adds before its rows leave it.
func (p Plan) UploadSigma(silo string) float64 {
	if p.PerturbAt == "eval" {
		return 0
	}
	return p.Sigma.Of(silo)
}
