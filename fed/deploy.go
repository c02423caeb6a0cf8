package fed

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/internal/input"
)

// SentLog is the file in a silo's state that has a line for every release, written before it.
const SentLog = "sent.jsonl"

// Join serves one run of the server that route leads to, within the policy.
//
// The folder state is the silo's memory, and must be the same every time: it
// holds the ledger, a log of what was sent, the embeddings and each run's View.
// The silo's name comes from its certificate. Its secret comes from the ledger,
// or at first from the operating system; s.Secret is for tests, which set it to
// start a ledger with.
func (s Silo) Join(ctx context.Context, route Route, policy Policy, state string) (*SiloReport, error) {
	id := route.Credentials.Identity()
	if id.Role != certs.Silo {
		return nil, input.Errorf("the certificate is that of %s; give a silo's", id)
	}
	if err := cmp.Or(policy.Validate(), input.OneOf("this silo, which the policy's peers must include,", id.Name, policy.Peers...), os.MkdirAll(state, 0o700)); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(filepath.Join(state, SentLog), os.O_WRONLY|os.O_CREATE|os.O_APPEND|os.O_SYNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close() //nolint:errcheck // Every write was synchronous.
	// Two processes with one ledger could each spend all of it.
	if err := unix.Flock(int(log.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return nil, input.Errorf("%s is in use by another process (%w); stop that one first", state, err)
	}
	k := &keeper{policy: &policy, dir: state, warn: route.logf}
	k.folder = func(run string) string { return filepath.Join(state, "runs", run) }
	k.log = func(run, event string, details any) error {
		return json.NewEncoder(log).Encode(map[string]any{"format": 1, "time": time.Now().UTC(), "run": run, "event": event, "details": details})
	}
	if k.ledger, err = openLedger(state, s.Secret); err != nil {
		return nil, err
	}
	switch {
	case k.ledger.Seeded != (s.Secret != dp.Secret{}) || k.ledger.Seeded && s.Secret != k.ledger.Secret:
		return nil, input.Errorf("%s was begun with another test seed, or none; a test and a real run each need a state of their own", state)
	case k.ledger.Unguaranteed && policy.MinSigma == nil:
		return nil, input.Errorf("%s records a run with no guarantee, after which no max-epsilon can hold for these triples; for a budget that counts only from now on, begin a new state", state)
	}
	s.Name, s.Secret, s.Seeded, s.Stages = id.Name, k.ledger.Secret, k.ledger.Seeded, filepath.Join(state, "stages")
	return s.join(ctx, route, k)
}
