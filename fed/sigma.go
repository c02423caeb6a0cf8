package fed

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/matrix"
)

// Sigma is the standard deviation of the perturbation: All for every silo, or
// else one for each by name. Perturbation is not differential privacy.
type Sigma struct {
	All  float64
	Each map[string]float64
}

// Of returns a silo's σ.
func (s Sigma) Of(silo string) float64 {
	if s.Each != nil {
		return s.Each[silo]
	}
	return s.All
}

// String returns the form that UnmarshalYAML reads.
func (s Sigma) String() string {
	if s.Each == nil {
		return fmt.Sprint(s.All)
	}
	var parts []string
	for _, silo := range slices.Sorted(maps.Keys(s.Each)) {
		parts = append(parts, fmt.Sprintf("%s=%v", silo, s.Each[silo]))
	}
	return strings.Join(parts, ",")
}

// MarshalYAML gives a number where one will do.
func (s Sigma) MarshalYAML() (any, error) {
	if s.Each == nil {
		return s.All, nil
	}
	return s.String(), nil
}

// UnmarshalYAML reads a number, NAME=σ,NAME=σ, or a mapping of the same.
func (s *Sigma) UnmarshalYAML(node *yaml.Node) (err error) {
	*s = Sigma{}
	if node.Kind != yaml.ScalarNode {
		return node.Decode(&s.Each)
	}
	if !strings.Contains(node.Value, "=") {
		s.All, err = strconv.ParseFloat(node.Value, 64)
		return err
	}
	s.Each = map[string]float64{}
	for part := range strings.SplitSeq(node.Value, ",") {
		silo, number, _ := strings.Cut(part, "=")
		silo = strings.TrimSpace(silo)
		if _, twice := s.Each[silo]; twice {
			return fmt.Errorf("silo %q is named twice", silo)
		}
		if s.Each[silo], err = strconv.ParseFloat(strings.TrimSpace(number), 64); err != nil {
			return err
		}
	}
	return nil
}

const maxSigma = 1e6

func (s Sigma) validate() error {
	errs := []error{input.Range("sigma", s.All, 0, maxSigma)}
	for silo, sigma := range s.Each {
		errs = append(errs, input.Range(fmt.Sprintf("sigma of %q", silo), sigma, 0, maxSigma))
	}
	return errors.Join(errs...)
}

// covers refuses a list that leaves a silo out, which would send its rows clean unnoticed.
func (s Sigma) covers(silos []string) error {
	if s.Each != nil && !slices.Equal(slices.Sorted(maps.Keys(s.Each)), slices.Sorted(slices.Values(silos))) {
		return input.Errorf("sigma is %q; give one number, or a σ for each of %s", s, strings.Join(silos, ", "))
	}
	return nil
}

// perturb adds N(0, σ²) to every coordinate, in place, and renormalises the rows.
//
// The noise follows from the secret, the rows, what was asked for, and σ.
// Repeating a release thus repeats its noise, which leaves nothing to average. Where the keeper knows of
// a release of the same rows at a smaller σ, fresh noise is added on top of that.
func perturb(rows matrix.Matrix, sigma float64, secret dp.Secret, asked any, k *keeper) error {
	if sigma == 0 && k.policy == nil {
		return nil
	}
	digest, err := store.DigestMatrix(rows)
	if err != nil {
		return err
	}
	if digest, err = store.Digest([]any{digest, asked}); err != nil {
		return err
	}
	base, err := k.allowRows(digest, sigma)
	if err != nil || sigma == 0 {
		return err
	}
	key := secret.Derive("perturbation", digest)
	if err := cmp.Or(dp.AddGaussian(rows.Data, base, key), dp.AddGaussian(rows.Data, math.Sqrt(sigma*sigma-base*base), key.Derive("above", fmt.Sprint(base)))); err != nil {
		return err
	}
	normalize(rows)
	return nil
}
