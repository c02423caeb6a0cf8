package report

import (
	"bytes"
	"compress/zlib"
	"io"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/printable"
)

func TestWriteFigure(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, WriteFigure(filepath.Join(dir, "f"), 2,
		Panel{Title: "σ 日", Categories: []string{"a", "b"}, LogY: true, Series: []Series{
			{Name: "ours", Points: []Point{{X: 1, Y: 3e6}}},
			{Name: "absent", Points: []Point{{Y: math.NaN()}}},
		}},
		Panel{},
	))
	files := readAll(t, dir)
	said := texts(t, files["f.svg"])
	assert.Subset(t, said, []string{"σ 日", "a", "b", "ours", "1e6", "Not measured"})
	assert.NotContains(t, said, "absent")

	assert.Contains(t, files["f.pdf"], "/FontFile2", "the font is embedded")
	_, stream, _ := strings.Cut(files["f.pdf"], "stream\n")
	inflated, err := zlib.NewReader(strings.NewReader(stream))
	require.NoError(t, err)
	content, err := io.ReadAll(inflated)
	require.NoError(t, err)
	assert.True(t, bytes.Contains(content, []byte("(\x03\xc3\x00 ")), "σ is drawn, in UTF-16")
	assert.Equal(t, `σ é \u65e5`, withinFont("σ é 日"))

	assert.True(t, input.Is(WriteFigure(filepath.Join(dir, "g"), 0, Panel{})))
}

func TestAnyPanelCanBeDrawn(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, -1, math.NaN(), math.Inf(1), math.MaxFloat64}))
	point := rapid.Custom(func(t *rapid.T) Point {
		return Point{number.Draw(t, "x"), number.Draw(t, "y"), number.Draw(t, "low"), number.Draw(t, "high")}
	})
	series := rapid.Custom(func(t *rapid.T) Series {
		return Series{Name: rapid.String().Draw(t, "name"), Points: rapid.SliceOf(point).Draw(t, "points"), Dashed: rapid.Bool().Draw(t, "dashed")}
	})
	rapid.Check(t, func(t *rapid.T) {
		f := figure{columns: 1, size: smallPanel, panels: styled([]Panel{{
			Title: rapid.String().Draw(t, "title"), LogY: rapid.Bool().Draw(t, "log"),
			Categories: rapid.SliceOfN(rapid.String(), 0, 2).Draw(t, "categories"), Series: rapid.SliceOf(series).Draw(t, "series"),
		}})}
		var svg strings.Builder
		require.NoError(t, f.layout(printable.Text).writeSVG(&svg))
		require.NotRegexp(t, `="[^"]*(NaN|Inf)`, svg.String())
		require.NoError(t, f.layout(withinFont).writePDF(io.Discard))
	})
}

func TestPerfectAttackIsNotLostOnLogAxes(t *testing.T) {
	assert.Equal(t, []Point{{X: leastRate, Y: 1}, {X: 1, Y: 1}}, onLogAxes([][2]float64{{0, 0}, {0, 1}, {1, 1}}))
}
