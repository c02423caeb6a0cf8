package fed

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/crypto/align"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

// A Policy is what a silo's operator allows to leave it. Whatever it does not
// mention is refused.
type Policy struct {
	Format int `yaml:"format"`
	// Peers are all the silos of the federation, this one included. A secure sum
	// hides a silo among these, so no other set will do.
	Peers   []string `yaml:"peers"`
	Fusions []string `yaml:"fusions"`
	Unions  []string `yaml:"unions"`

	// MaxEpsilon and MaxDelta are the budget for all runs together. Once they
	// are set, only runs with a guarantee are served.
	MaxEpsilon float64 `yaml:"max-epsilon"`
	MaxDelta   float64 `yaml:"max-delta"`
	// Edition is raised to release triples that have changed, at a further cost.
	Edition int `yaml:"edition"`

	// The rest is for runs without a guarantee.
	MinSigma *float64 `yaml:"min-sigma"`
	// MinDim goes with MinSigma, since the same σ hides less in shorter rows; 256 unless set.
	MinDim int `yaml:"min-dim"`
	// Chains allows rules with chains, whose edges show which relations the others have.
	Chains          bool `yaml:"chains"`
	ExactNeighbours bool `yaml:"exact-neighbours"`
	EntityNames     bool `yaml:"entity-names"`
	// Releases is how many independently noised sets of rows may ever leave; 1 unless set.
	Releases  int `yaml:"releases"`
	Alignment struct {
		Lookups   int `yaml:"lookups"`
		Resolves  int `yaml:"resolves"`
		PeerNames int `yaml:"peer-names"`
	} `yaml:"alignment"`
}

const policyFormat = 1

// ReadPolicy reads and checks a policy's YAML file.
func ReadPolicy(path string) (Policy, error) {
	p := Policy{Format: policyFormat, MinDim: 256, Releases: 1}
	if err := store.ReadYAML(path, &p); err != nil {
		return p, err
	}
	if err := cmp.Or(store.CheckFormat("it", p.Format, policyFormat), p.Validate()); err != nil {
		return p, input.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// Validate names whatever is out of range or missing.
func (p Policy) Validate() error {
	errs := []error{
		input.Range("the number of peers", len(p.Peers), 1, maxSilos),
		input.Range("the number of fusions", len(p.Fusions), 1, len(fusions)),
		input.Range("max-epsilon", p.MaxEpsilon, 0, 1e4),
		input.Range("max-delta", p.MaxDelta, 0, 0.1),
		input.Range("releases", p.Releases, 0, 1_000_000),
	}
	for _, fusion := range p.Fusions {
		errs = append(errs, input.OneOf("a fusion", fusion, fusions...))
	}
	for _, union := range p.Unions {
		errs = append(errs, input.OneOf("a union", union, unionNames...))
	}
	switch {
	case (p.MinSigma == nil) == (p.MaxEpsilon == 0):
		errs = append(errs, errors.New("set either min-sigma (0 lets clean rows leave) or max-epsilon"))
	case p.MinSigma != nil:
		errs = append(errs, input.Range("min-sigma", *p.MinSigma, 0, maxSigma))
	case p.ExactNeighbours || p.EntityNames || p.limits() != align.Limits{}:
		errs = append(errs, errors.New("exact-neighbours, entity-names and alignment would void max-epsilon; remove them, or it"))
	}
	return errors.Join(errs...)
}

func (p Policy) limits() align.Limits { return align.Limits(p.Alignment) }

// check refuses a plan that asks more of the silo than the policy allows. What
// it says is sent to the server, so it speaks of the plan and the policy only.
func (p Policy) check(plan Plan, silo string) error {
	guaranteed, lists := plan.DP.Mechanism != "none", plan.QA.NeedsNeighbours()
	switch {
	case !slices.Equal(slices.Sorted(slices.Values(plan.Silos)), slices.Sorted(slices.Values(p.Peers))):
		return refuse("the silos %q, and its policy expects %q", plan.Silos, p.Peers)
	case !slices.Contains(p.Fusions, plan.Fusion):
		return refuse("fusion %s, and its policy allows %q", plan.Fusion, p.Fusions)
	case lists && !slices.Contains(p.Unions, plan.Union):
		return refuse("union %s, and its policy allows %q", plan.Union, p.Unions)
	case p.MinSigma == nil && !guaranteed:
		return refuse("a run with no guarantee, and its policy sets max-epsilon")
	case p.MinSigma != nil && guaranteed:
		// At a large ε, randomised response hands over the triples nearly as they are.
		return refuse("ε = %v, and its policy sets no max-epsilon", plan.DP.Epsilon)
	case guaranteed:
		return nil // the ledger holds it against the budget
	case plan.UploadSigma(silo) < *p.MinSigma:
		return refuse("rows at σ = %v, and its policy's min-sigma is %v", plan.UploadSigma(silo), *p.MinSigma)
	case *p.MinSigma > 0 && plan.KGE.Dim < p.MinDim:
		return refuse("dim %d, and its policy's min-dim is %d", plan.KGE.Dim, p.MinDim)
	case len(plan.Enrichment.Chains) > 0 && !p.Chains:
		return refuse("rules with chains, and its policy does not set chains")
	case lists && !p.ExactNeighbours:
		return refuse("exact neighbour lists, and its policy does not set exact-neighbours")
	case plan.Align && p.Alignment.PeerNames == 0:
		return refuse("entity alignment, and its policy sets no limits for that")
	case !plan.Declared && !plan.Align && !p.EntityNames:
		return refuse("the names of its entities, and its policy does not set entity-names")
	}
	return nil
}

func refuse(format string, args ...any) error {
	return input.Errorf("%w", refusal("refused the plan: it asks for "+fmt.Sprintf(format, args...)))
}
