package fed

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"

	"github.com/fedpriv/fedpriv/crypto/align"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/internal/store"
)

// A ledger is what a silo must remember for as long as it holds its triples.
// The secret is in the same file as what was released under it, so that neither
// can be lost without the other.
type ledger struct {
	Format int       `json:"format"`
	Secret dp.Secret `json:"secret"`
	// Seeded says that the secret can be guessed.
	Seeded bool `json:"seeded"`
	// Unguaranteed says that the silo has served a run which no ε covers.
	Unguaranteed bool `json:"unguaranteed"`
	// Perturbed lists the independent draws of noise that have left the silo.
	Perturbed []perturbation `json:"perturbed"`
	// Spent lists the releases with a guarantee.
	Spent     []Guarantee  `json:"spent"`
	Alignment align.Counts `json:"alignment"`
}

type perturbation struct {
	// Rows is the digest of the clean rows and of the settings that they were asked for with.
	Rows  string  `json:"rows"`
	Sigma float64 `json:"sigma"`
}

const (
	ledgerName   = "ledger.json"
	ledgerFormat = 1
)

// openLedger reads the ledger in dir, or starts one there with the given
// secret: a seeded one, or the zero value for one from the operating system.
func openLedger(dir string, seeded dp.Secret) (*ledger, error) {
	l := new(ledger)
	err := store.ReadJSON(filepath.Join(dir, ledgerName), ledgerFormat, l)
	if errors.Is(err, fs.ErrNotExist) {
		l = &ledger{Format: ledgerFormat, Secret: cmp.Or(seeded, dp.NewSecret()), Seeded: seeded != dp.Secret{}}
		err = l.write(dir)
	}
	return l, err
}

func (l *ledger) write(dir string) error { return store.WriteJSON(filepath.Join(dir, ledgerName), l) }

// KeepSecret stores a simulated silo's secret in its folder. A simulation counts
// nothing, so the ledger is marked as unfit to hold a budget.
func (s *Silo) KeepSecret(dir string) error {
	return (&ledger{Format: ledgerFormat, Secret: s.Secret, Seeded: s.Seeded, Unguaranteed: true}).write(dir)
}

// LoadSecret takes the secret that a folder holds. If it holds none yet, one is
// drawn from the operating system and stored there first.
func (s *Silo) LoadSecret(dir string) error {
	l, err := openLedger(dir, dp.Secret{})
	s.Secret, s.Seeded = l.Secret, l.Seeded
	return err
}

// SeededSecret returns a silo's secret in a simulation. Whoever knows or
// guesses the seed can regenerate the silo's noise.
func SeededSecret(seed uint64, silo string) dp.Secret {
	return dp.SecretFromSeed(seed).Derive("silo", silo)
}

// A keeper holds a silo to its policy, across runs and restarts. Whatever it
// allows is on disk before it returns, and so before the release. One without a
// policy is a simulation's: it allows everything and remembers nothing.
type keeper struct {
	policy *Policy
	dir    string
	ledger *ledger
	// folder returns where a run's records go.
	folder func(run string) string
	log    func(run, event string, details any) error
	warn   func(format string, args ...any)
}

func (k *keeper) note(run, event string, details any) error {
	if k.policy == nil {
		return nil
	}
	return k.log(run, event, details)
}

// admit holds a plan against the policy.
func (k *keeper) admit(plan Plan, silo string) error {
	if k.policy == nil {
		return nil
	}
	if err := k.policy.check(plan, silo); err != nil || plan.guarantee() != nil {
		return err
	}
	k.ledger.Unguaranteed = true
	return k.ledger.write(k.dir)
}

// allowRows returns the σ of the draw of noise that rows at sigma are to be
// built on: that of an earlier release of the same rows if there is one with no
// more noise, since adding to that tells the server nothing new.
func (k *keeper) allowRows(digest string, sigma float64) (base float64, err error) {
	if k.policy == nil || k.policy.MinSigma == nil { // under a guarantee, rows are post-processing
		return sigma, nil
	}
	base = -1
	for _, earlier := range k.ledger.Perturbed {
		if earlier.Rows == digest && earlier.Sigma <= sigma {
			base = max(base, earlier.Sigma)
		}
	}
	if base >= 0 {
		return base, nil
	}
	if len(k.ledger.Perturbed) >= k.policy.Releases {
		return 0, refuse("rows under other settings or a smaller σ, whose noise could be averaged with an earlier run's, and its policy's releases (%d) are used up", k.policy.Releases)
	}
	k.ledger.Perturbed = append(k.ledger.Perturbed, perturbation{digest, sigma})
	return sigma, k.ledger.write(k.dir)
}

// spend lets draw make a release if the budget allows, under a label that no
// other release has, and then charges it. Plain sums are the composition that
// stays valid when a run's settings depend on earlier results.
func (k *keeper) spend(cost Guarantee, draw func(label string) error) error {
	if k.policy == nil {
		return draw("0")
	}
	total := cost
	for _, earlier := range k.ledger.Spent {
		total.Epsilon, total.Delta = total.Epsilon+earlier.Epsilon, total.Delta+earlier.Delta
	}
	if total.Epsilon > k.policy.MaxEpsilon || total.Delta > k.policy.MaxDelta {
		return refuse("ε = %v and δ = %v, which would bring its total to %v and %v; its policy allows %v and %v",
			cost.Epsilon, cost.Delta, total.Epsilon, total.Delta, k.policy.MaxEpsilon, k.policy.MaxDelta)
	}
	if err := draw(strconv.Itoa(len(k.ledger.Spent))); err != nil {
		return err
	}
	k.ledger.Spent = append(k.ledger.Spent, cost)
	return k.ledger.write(k.dir)
}

// alignmentLimits returns the caps on alignment, and has what is spent of them kept.
func (k *keeper) alignmentLimits(run string) (limits align.Limits, account func(*align.Silo) error) {
	if k.policy == nil {
		return align.Limits{Lookups: MaxEntities, Resolves: MaxEntities, PeerNames: maxSilos * MaxEntities}, func(*align.Silo) error { return nil }
	}
	return k.policy.limits(), func(silo *align.Silo) error {
		return silo.Account(k.ledger.Alignment, func(counts align.Counts) error {
			k.ledger.Alignment = counts
			return errors.Join(k.ledger.write(k.dir), k.log(run, "answering alignment requests (a resolve sends a real name); totals", counts))
		})
	}
}
