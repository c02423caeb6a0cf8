package audit

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/benchmarks/canary"
	"github.com/fedpriv/fedpriv/benchmarks/study"
)

// auditHostileNames audits a silo whose entities would be markup in a page and formulas in a spreadsheet.
func auditHostileNames(t *testing.T, options Options) (*Findings, string) {
	var text strings.Builder
	for i := range 300 {
		fmt.Fprintf(&text, "<script>ship%d\tcaptained_by\t=captain%d\n", i, i/2)
	}
	dir, settings := t.TempDir(), study.DefaultSettings()
	settings.Data.Graph, settings.Seed, settings.Pipeline.KGE.Dim = filepath.Join(dir, "crews.tsv"), new(uint64(1)), 32
	require.NoError(t, os.WriteFile(settings.Data.Graph, []byte(text.String()), 0o600))
	open := func() (*study.Subject, error) { return study.Lab{}.Preview(t.Context(), settings) }
	findings, err := Run(t.Context(), study.Lab{}, open, options, filepath.Join(dir, "audit"))
	require.NoError(t, err)
	return findings, filepath.Join(dir, "audit")
}

func TestRawScoresGiveTheFiguresAndNamesStayText(t *testing.T) {
	findings, dir := auditHostileNames(t, Options{})
	page, err := os.ReadFile(findings.Report)
	require.NoError(t, err)
	assert.Contains(t, string(page), "&lt;script&gt;ship")
	assert.NotContains(t, string(page), "<script")

	checked := 0
	for i, r := range findings.Results {
		if r.Precision == nil {
			continue
		}
		paths, err := filepath.Glob(filepath.Join(dir, scoresFolder, fmt.Sprintf("%03d-*", i)))
		require.NoError(t, err)
		require.Len(t, paths, 1)
		file, err := os.Open(paths[0])
		require.NoError(t, err)
		unpacked, err := gzip.NewReader(file)
		require.NoError(t, err)
		records, err := csv.NewReader(unpacked).ReadAll()
		require.NoError(t, err)
		require.NoError(t, file.Close())

		right := those(records[1:], func(record []string) bool { return record[0] == "true" })
		assert.InDelta(t, *r.Precision, float64(len(right))/float64(len(records)-1), 1e-12, paths[0])
		for _, record := range right {
			require.Regexp(t, `^'=captain\d+$`, record[4])
			checked++
		}
	}
	assert.Positive(t, checked)
}

func TestOmittedTriplesAreInNoFile(t *testing.T) {
	_, dir := auditHostileNames(t, Options{OmitTriples: true})
	var names []string
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		assert.NotRegexp(t, `ship\d|captain\d`, string(text))
		names = append(names, name)
		return err
	}))
	assert.Equal(t, []string{pageFile, findingsFile}, names)
}

func TestARefutedClaimFailsWithoutLimits(t *testing.T) {
	f := &Findings{subject: new(study.Subject), Canaries: &canary.Bound{Epsilon: 0.9, Ceiling: 5, Parts: []canary.Bound{
		{Evidence: "lists", Epsilon: 0.9, Claimed: new(0.95)}, {Evidence: "rows", Epsilon: 0.04, Claimed: new(0.05)},
	}}}
	f.Fronts, f.Privacy.Epsilon, f.Privacy.Delta = []score.Front{{}}, new(1.0), new(0.0)
	f.judge()
	assert.Empty(t, f.Breaches)

	f.Canaries.Parts[1].Epsilon = 0.159
	f.judge()
	assert.Equal(t, []string{"Canaries in the rows show ε ≥ 0.15, and the rows are allowed 0.05."}, f.Breaches)
	assert.Regexp(t, `^The mechanism behind ε = 1 leaks more`, f.Verdict)
}

func TestASmallLeakIsNeverRoundedToNothing(t *testing.T) {
	assert.Equal(t, []string{"0%", "under 0.1%", "0.4%", "81%", "99.6%", "over 99.9%", "100%"}, each([]float64{0, 1e-6, 0.004, 0.81, 0.996, 0.9999, 1}, percent))
}
