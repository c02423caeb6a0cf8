package fed

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/dp"
)

// storedLedger is format 1 as silos have it on disk, and must never be edited.
// A key that a later release failed to read would hand a silo its budget back.
const storedLedger = `{
  "format": 1,
  "secret": "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f",
  "seeded": true,
  "unguaranteed": true,
  "perturbed": [{"rows": "digest", "sigma": 0.05}],
  "spent": [{"epsilon": 6, "delta": 1e-6}, {"epsilon": 2, "delta": 0}],
  "alignment": {"lookups": 1, "resolves": 2, "peer_names": 3}
}`

func TestAStoredLedgerIsReadWholeAndStillBinds(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, ledgerName), []byte(storedLedger), 0o600))
	l, err := openLedger(dir, dp.Secret{})
	require.NoError(t, err)
	read, err := json.Marshal(l)
	require.NoError(t, err)
	require.JSONEq(t, storedLedger, string(read))

	k := &keeper{policy: &Policy{MaxEpsilon: 10, MaxDelta: 1e-6}, dir: dir, ledger: l}
	draw := func(label string) error {
		require.Equal(t, "2", label, "an earlier release's label would repeat its noise")
		return nil
	}
	require.ErrorContains(t, k.spend(Guarantee{Epsilon: 3}, draw), "total to 11")
	require.NoError(t, k.spend(Guarantee{Epsilon: 2}, draw))
}
