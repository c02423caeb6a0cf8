package report

import (
	"bytes"
	"image/color"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/printable"
)

// A Point is a value Y at X, with an interval if Low is below High. A point
// that its axes cannot show, such as a NaN, leaves a gap.
type Point struct{ X, Y, Low, High float64 }

// A Series is a line, or a bar in each category. Series of the same name look
// the same in every panel and share an entry in the legend.
type Series struct {
	Name   string
	Points []Point
	Dashed bool // a level to compare with; among bars, a rule across its category

	look look // picked from the palette unless set
}

// A Panel is one pair of axes.
type Panel struct {
	Title, XLabel, YLabel string
	Categories            []string // if any, the series are grouped bars and X is an index into these
	LogY                  bool
	Series                []Series

	logX     bool
	fromZero bool // X starts at 0
	shares   bool // Y runs from 0 to 1
	sharesX  bool // and so does X
}

// WriteFigure draws panels in a grid above one legend, as SVG and as PDF.
func WriteFigure(pathWithoutExtension string, columns int, panels ...Panel) error {
	if columns < 1 || len(panels) == 0 {
		return input.Errorf("figure %q has %d panels in %d columns; give it at least one of each", pathWithoutExtension, len(panels), columns)
	}
	return figure{panels: styled(panels), columns: columns, size: mediumPanel}.save(pathWithoutExtension)
}

// styled returns a copy of the panels in which each series' name has its own look.
func styled(panels []Panel) []Panel {
	var names []string
	return each(panels, func(p Panel) Panel {
		p.Series = each(p.Series, func(s Series) Series {
			if !slices.Contains(names, s.Name) {
				names = append(names, s.Name)
			}
			s.look = plainLook(slices.Index(names, s.Name))
			return s
		})
		return p
	})
}

// Sizes are in points. One large panel, two medium or three small ones suit the
// width of a paper's text.
var (
	largePanel  = vg.Point{X: 330, Y: 225}
	mediumPanel = vg.Point{X: 250, Y: 190}
	smallPanel  = vg.Point{X: 200, Y: 170}
	swatchSize  = vg.Point{X: 22, Y: 12}
)

const gutter vg.Length = 6

type figure struct {
	panels  []Panel
	columns int
	size    vg.Point // of each panel
	remarks []string // set under the legend
}

// A key is an entry of the legend.
type key struct {
	Series
	bar bool
}

// legend lists the named series that have something to show.
func (f figure) legend() []key {
	var keys []key
	for _, p := range f.panels {
		for _, s := range p.Series {
			if s.Name != "" && slices.ContainsFunc(s.Points, p.shows) {
				keys = append(keys, key{s, p.isBar(s)})
			}
		}
	}
	return each(group(keys, func(k key) [2]any { return [2]any{k.Name, k.bar} }), func(same []key) key { return same[0] })
}

// A drawing can be put on a canvas of its size.
type drawing struct {
	size vg.Point
	draw func(draw.Canvas)
}

// layout stacks the panels, the legend and the remarks.
func (f figure) layout(t typesetter) drawing {
	columns := min(f.columns, len(f.panels))
	tiles := draw.Tiles{Cols: columns, Rows: (len(f.panels) + columns - 1) / columns}
	width := f.size.X * vg.Length(columns)
	room := width - 2*gutter

	keys, style := f.legend(), textStyle(8)
	style.YAlign = draw.YCenter
	names := each(keys, func(k key) string { return t.fit(k.Name, style, room-swatchSize.X-3*gutter, 1) })
	keyWidth := swatchSize.X + 3*gutter + slices.Max(append(each(names, style.Width), 0))
	keyColumns := max(1, min(len(keys), int(room/keyWidth)))
	keyRows := (len(keys) + keyColumns - 1) / keyColumns
	if keyRows > 0 {
		keyColumns = (len(keys) + keyRows - 1) / keyRows
	}

	small := textStyle(7)
	small.XAlign, small.Color = draw.XCenter, muted
	remarks := t.fit(strings.Join(f.remarks, " · "), small, room, 4)
	foot := swatchSize.Y*vg.Length(keyRows) + small.Height(remarks) + 2*gutter

	return drawing{vg.Point{X: width, Y: f.size.Y*vg.Length(tiles.Rows) + foot}, func(c draw.Canvas) {
		c.SetColor(color.White)
		c.Fill(c.Path())
		for i, p := range f.panels {
			p.draw(tiles.At(draw.Crop(c, 0, 0, foot, 0), i%columns, i/columns), t)
		}
		left := (width - keyWidth*vg.Length(keyColumns) + 2*gutter) / 2
		for i, k := range keys {
			at := vg.Point{X: left + keyWidth*vg.Length(i/keyRows), Y: foot - swatchSize.Y*vg.Length(i%keyRows+1)}
			k.draw(draw.Canvas{Canvas: c.Canvas, Min: at, Max: at.Add(swatchSize)})
			c.FillText(style, at.Add(vg.Point{X: swatchSize.X + gutter, Y: swatchSize.Y / 2}), names[i])
		}
		c.FillText(small, vg.Point{X: width / 2, Y: gutter}, remarks)
	}}
}

func (f figure) save(pathWithoutExtension string) error {
	if err := writeFile(pathWithoutExtension+".svg", f.layout(printable.Text).writeSVG); err != nil {
		return err
	}
	return writeFile(pathWithoutExtension+".pdf", f.layout(withinFont).writePDF)
}

func (d drawing) writeSVG(w io.Writer) error {
	canvas := vgsvg.New(d.size.X, d.size.Y)
	d.draw(draw.New(canvas))
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	// Where Liberation Sans is missing, these have the same widths.
	const family = `style="font-family:Liberation Sans`
	_, err := strings.NewReplacer(family, family+",Arial,Helvetica,sans-serif").WriteString(w, svg.String())
	return err
}
