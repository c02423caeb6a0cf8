package study

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

// Attacks are the scored attacks on one subject, as a run's attacks.json holds them.
type Attacks struct {
	Format    int    `json:"format"`
	Run       string `json:"run"`
	Synthetic bool   `json:"synthetic"`
	// Fronts are all that the subject has, whether they were measured or not.
	Fronts  []score.Front  `json:"fronts"`
	Results []score.Result `json:"results"`
	Notes   []string       `json:"notes"`
	Seconds struct {
		Attacks    float64 `json:"attacks"`
		Retraining float64 `json:"retraining"`
	} `json:"seconds"`
	// SHA256 shows whether stored fronts and results have been altered, or are another run's.
	SHA256 string `json:"sha256,omitempty"`
}

const attacksFormat = 1

// Complete reports whether every front has been attacked.
func (a *Attacks) Complete() bool {
	return len(a.Results) > 0 && !slices.ContainsFunc(a.Fronts, func(f score.Front) bool { return !a.measures(f) })
}

func (a *Attacks) measures(front score.Front) bool {
	return slices.ContainsFunc(a.Results, func(r score.Result) bool { return r.Front() == front })
}

// gaps says what the results leave unsaid.
func (a *Attacks) gaps() (notes []string) {
	var missed []string
	for _, f := range a.Fronts {
		if !a.measures(f) {
			missed = append(missed, fmt.Sprintf("%s (by %s)", f.Target, f.Adversary))
		}
	}
	if missed != nil {
		notes = append(notes, "Not attacked here, and may give away more: "+strings.Join(slices.Compact(missed), ", ")+".")
	}
	onRows := func(r score.Result) bool { return isOnRows(r.Front()) }
	if slices.ContainsFunc(a.Results, onRows) && !slices.ContainsFunc(a.Results, func(r score.Result) bool { return r.ControlKind == score.Withheld }) {
		notes = append(notes, "Nothing was retrained, so there is no withheld-triples control.")
	}
	return append(notes, "An attack that finds nothing proves nothing: a stronger one may exist.")
}

// StoredAttacks returns what [Lab.Attack] has stored in the run. If it never ran, there are only fronts.
func (r *Run) StoredAttacks() (*Attacks, error) {
	path, stored, written := filepath.Join(r.Dir, attacksFile), new(Attacks), new(hashedPart)
	err := cmp.Or(store.ReadJSON(path, attacksFormat, stored), store.ReadJSON(path, attacksFormat, written))
	if errors.Is(err, fs.ErrNotExist) {
		return &Attacks{Fronts: fronts(fed.Plan{Settings: r.Settings.Pipeline, Silos: r.Result.Silos})}, nil
	}
	if digest, errDigest := r.digest(written); err != nil || errDigest != nil || digest != stored.SHA256 {
		return nil, cmp.Or(err, errDigest, input.Errorf("%s has changed since it was written, or is another run's; delete it, and attack the run again", path))
	}
	return stored, nil
}

// hashedPart is untyped, so that a file's hash does not depend on the fields that a release knows.
type hashedPart struct{ Fronts, Results any }

func (r *Run) digest(part *hashedPart) (string, error) {
	run, err := store.Identity(r.Dir)
	if err != nil {
		return "", err
	}
	return store.Digest([]any{run, part})
}

func (r *Run) hash(a *Attacks) error {
	part := new(hashedPart)
	text, err := json.Marshal(a)
	if err := cmp.Or(err, json.Unmarshal(text, part)); err != nil {
		return err
	}
	a.SHA256, err = r.digest(part)
	return err
}

// keepAttacks stores new results, and keeps the earlier ones of other fronts.
func (r *Run) keepAttacks(found *Attacks) error {
	earlier, err := r.StoredAttacks()
	if err != nil {
		return err
	}
	all := *found
	all.Results = append(slices.DeleteFunc(earlier.Results, func(old score.Result) bool { return found.measures(old.Front()) }), found.Results...)
	all.Notes = all.gaps()
	if err := r.hash(&all); err != nil {
		return err
	}
	return store.WriteJSON(filepath.Join(r.Dir, attacksFile), all)
}
