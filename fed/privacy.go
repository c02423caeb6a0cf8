package fed

import (
	"errors"
	"fmt"
	"math"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/private"
)

// This file is the one place that adds up what a run releases.

// DP holds the settings of differential privacy. All of them are public.
type DP struct {
	Mechanism   string  `yaml:"dp" help:"differential privacy: none, rr (randomised response) or sgd (DP-SGD)"`
	Epsilon     float64 `yaml:"epsilon" help:"ε for one triple, over all that the server gets"`
	Delta       float64 `yaml:"delta" help:"sgd: δ for one triple; rr needs none"`
	ListShare   float64 `yaml:"list-share" help:"sgd: share of ε that rr spends on the neighbour lists"`
	InventLimit float64 `yaml:"invent-limit" help:"most triples that rr is expected to invent in a silo"`
	// EntityTriples changes nothing that is released.
	EntityTriples int `yaml:"entity-triples" help:"also state the guarantee for an entity with this many triples"`

	SGD private.Config `yaml:",inline"`
}

func defaultDP() DP {
	return DP{Mechanism: "none", Delta: 1e-6, ListShare: 0.95, InventLimit: 300_000, EntityTriples: 10, SGD: private.DefaultConfig()}
}

func (d DP) validate() error {
	// Beyond these bounds the sampler's distance from a true Gaussian would not vanish beside δ.
	epsilon := input.Range("epsilon", d.Epsilon, 0.01, 50)
	if d.Mechanism == "none" {
		if epsilon = nil; d.Epsilon != 0 {
			epsilon = input.Errorf("epsilon is %v, but no mechanism would deliver it; set dp to rr or sgd", d.Epsilon)
		}
	}
	return errors.Join(epsilon,
		input.OneOf("dp", d.Mechanism, "none", "rr", "sgd"),
		input.Range("delta", d.Delta, 1e-15, 0.01),
		input.Range("list-share", d.ListShare, 0.01, 0.99),
		input.Range("invent-limit", d.InventLimit, 1, 2e7),
		input.Range("entity-triples", d.EntityTriples, 1, 1_000_000),
		d.SGD.Validate(),
	)
}

// A Guarantee is (ε, δ)-differential privacy.
type Guarantee struct {
	Epsilon float64 `json:"epsilon"`
	Delta   float64 `json:"delta"`
}

func (g Guarantee) String() string { return fmt.Sprintf("ε = %.12g, δ = %.12g", g.Epsilon, g.Delta) }

// checkGuarantee refuses whatever would void a requested ε.
func (p Plan) checkGuarantee() error {
	switch {
	case p.DP.Mechanism == "none":
	case p.Align:
		return input.Errorf("align reveals which entities the triples name, and would void ε; leave it out")
	case !p.Declared:
		return input.Errorf("a vocabulary that is read off the triples would void ε; declare one with --entities")
	case p.Enrich == "pooled":
		return input.Errorf("enrich pooled reads the true triples of other silos, and would void ε; set enrich to local")
	case p.DP.Mechanism == "sgd" && len(p.Enrichment.Chains) > 0:
		return input.Errorf("one triple can feed many chains, which dp sgd cannot clip; use rules without chains, or dp rr")
	}
	return nil
}

// budget divides ε between randomised response and DP-SGD.
func (p Plan) budget() (ofLists, ofRows float64) {
	switch {
	case p.DP.Mechanism == "rr":
		return p.DP.Epsilon, 0
	case !p.QA.NeedsNeighbours():
		return 0, p.DP.Epsilon
	}
	ofLists = p.DP.ListShare * p.DP.Epsilon
	return ofLists, math.Nextafter(p.DP.Epsilon-ofLists, 0) // rounding must not add to the sum
}

// guarantee returns what a valid plan guarantees for one triple, or nil. Each
// triple has one declared silo, so ε is that silo's and does not add up over silos.
func (p Plan) guarantee() *Guarantee {
	switch p.DP.Mechanism {
	case "rr":
		return &Guarantee{p.DP.Epsilon, 0}
	case "sgd":
		return &Guarantee{p.DP.Epsilon, p.DP.Delta}
	}
	return nil
}

// forGroup returns the guarantee for k triples at once, or nil if nothing is left of it.
func (g Guarantee) forGroup(k int) *Guarantee {
	group := &Guarantee{float64(k) * g.Epsilon, 0}
	if g.Delta > 0 {
		if group.Delta = g.Delta * math.Expm1(group.Epsilon) / math.Expm1(g.Epsilon); group.Delta >= 1 {
			return nil
		}
	}
	return group
}

// Privacy says what a run guarantees, and what it gave the server.
type Privacy struct {
	// Epsilon and Delta are for one triple, and nil where nothing is guaranteed.
	Epsilon *float64 `json:"epsilon"`
	Delta   *float64 `json:"delta"`
	// Entity is the guarantee for an entity of EntityTriples triples, if there is one.
	Entity        *Guarantee `json:"entity"`
	EntityTriples int        `json:"entity_triples"`
	Assumptions   []string   `json:"assumptions"`
	// Given lists everything that the server received from the silos.
	Given []Release `json:"server_was_given"`
}

// A Release is one thing that the server received, and what it costs.
type Release struct {
	What string `json:"what"`
	// Cost is nil for a release that no ε covers.
	Cost *Guarantee `json:"cost"`
}

// Price says in words what the release costs.
func (r Release) Price() string {
	switch {
	case r.Cost == nil:
		return "no guarantee"
	case r.Cost.Epsilon == 0:
		return "no further ε"
	}
	return r.Cost.String()
}

// Privacy returns what a run under the plan discloses. The plan must be valid.
func (p Plan) Privacy() Privacy {
	privacy := Privacy{Given: p.releases(), EntityTriples: p.DP.EntityTriples, Assumptions: []string{}}
	if g := p.guarantee(); g != nil {
		privacy.Epsilon, privacy.Delta, privacy.Entity = &g.Epsilon, &g.Delta, g.forGroup(p.DP.EntityTriples)
		privacy.Assumptions = []string{
			"The entities, their types, the relations and who owns each are public, and every triple fits them. If those files were read off the triples, what they show is not protected.",
			"The questions and their answers are public.",
			"ε is for this run alone and for one stored triple. A fact that is stored twice, or in both directions, counts as two.",
			"It covers the server's folder. The silos' folders, and figures scored against the true triples, are not protected.",
			"How long a silo takes to reply is not covered.",
		}
	}
	return privacy
}

// ShowsHolders reports whether the neighbour lists tell the server which silo holds each edge.
func (p Plan) ShowsHolders() bool { return p.Union == "plain" || len(p.Silos) == 1 }

func (p Plan) releases() (given []Release) {
	exact, free := p.DP.Mechanism == "none", new(Guarantee)
	ofLists, ofRows := p.budget()
	switch {
	case p.Align:
		given = append(given, Release{"pseudonyms for each silo's entities, those of the names in its own questions, and the names of any answers that it resolves", nil})
	case !p.Declared:
		given = append(given, Release{"the names of each silo's entities", nil})
	}

	holder := "but not which silo holds it (entity lists or rows usually show that)"
	if p.ShowsHolders() {
		holder = "and which silo holds it"
	}
	rowCost := free // under rr, rows derive from the randomised triples
	switch {
	case exact:
		rowCost = nil
	case ofRows > 0:
		rowCost = &Guarantee{ofRows, p.DP.Delta}
	case !p.QA.NeedsNeighbours():
		rowCost = &Guarantee{ofLists, 0}
	}
	switch {
	case !p.QA.NeedsNeighbours():
	case exact:
		given = append(given, Release{"exact neighbour lists: every edge, without its relation, " + holder, nil})
	default:
		given = append(given, Release{"neighbour lists of randomised triples: every reported edge, " + holder, &Guarantee{ofLists, 0}})
	}

	rows := map[string]string{"none": "rows", "rr": "rows trained on the randomised triples", "sgd": "rows trained by DP-SGD"}[p.DP.Mechanism]
	noise := "with no noise"
	switch {
	case p.PerturbAt == "upload" && p.Sigma.String() != "0":
		noise = "perturbed at σ = " + p.Sigma.String()
	case !exact:
		noise = "with no further noise"
	}
	form := map[string]string{
		"concat": "each silo's %s, %s",
		"mean":   "the sum of the silos' %s, %s, in which an entity that only one silo knows is mostly exposed",
		"secure": "sums of scores and gradients, which are equations in the silos' %s, %s",
	}[p.Fusion]
	return append(given, Release{fmt.Sprintf(form, rows, noise), rowCost})
}
