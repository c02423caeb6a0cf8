package report

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// tiny and its inverse keep the arithmetic of the axes clear of overflow.
const tiny = 1e-100

// shows reports whether the panel's axes have a place for the point.
func (p Panel) shows(at Point) bool {
	if len(p.Categories) > 0 && (at.X < 0 || at.X > float64(len(p.Categories)-1)) {
		return false
	}
	fits := func(v float64, log bool) bool { return math.Abs(v) < 1/tiny && (v > tiny || !log) }
	return fits(at.X, p.logX) && fits(at.Y, p.LogY)
}

func (p Panel) isBar(s Series) bool { return len(p.Categories) > 0 && !s.Dashed }

func (p Panel) draw(c draw.Canvas, t typesetter) {
	c = draw.Crop(c, gutter, -gutter, gutter, -gutter)
	size := c.Size()
	chart := plot.New()
	chart.BackgroundColor = nil
	chart.Title.TextStyle.Font, chart.Title.TextStyle.Color = textStyle(9.5).Font, ink
	chart.Title.Text, chart.Title.Padding = t.fit(p.Title, chart.Title.TextStyle, size.X, 3), gutter
	chart.X.Label.TextStyle.Font, chart.X.Label.TextStyle.Color = textStyle(9).Font, ink
	chart.X.Label.Text, chart.X.Label.Padding = t.fit(p.XLabel, chart.X.Label.TextStyle, 0.8*size.X, 2), 3
	for _, axis := range []*plot.Axis{&chart.X, &chart.Y} {
		axis.Tick.Label.Font, axis.Tick.Label.Color = textStyle(8).Font, ink
		axis.Color, axis.Tick.Color, axis.Tick.Length = muted, muted, 3
	}

	if p.setRanges(&chart.X, &chart.Y) {
		grid := plotter.NewGrid()
		grid.Vertical.Color, grid.Horizontal.Color = nil, faint
		chart.Add(grid, marks{p})
	} else {
		chart.X.Tick.Marker, chart.Y.Tick.Marker = plot.ConstantTicks{}, plot.ConstantTicks{}
		style := textStyle(8)
		style.XAlign, style.Color = draw.XCenter, muted
		c.FillText(style, c.Center(), "Not measured")
	}
	if len(p.Categories) > 0 {
		nameCategories(&chart.X, p.Categories, t, size.X-7*gutter)
	}

	// Gonum makes room for a log axis's label in the wrong place, so this one is set here.
	style := textStyle(9)
	style.Rotation, style.XAlign, style.YAlign = math.Pi/2, draw.XCenter, draw.YTop
	label := t.fit(p.YLabel, style, 0.8*size.Y, 2)
	rest := draw.Crop(c, style.Height(label)+gutter/2, 0, 0, 0)
	data := chart.DataCanvas(rest)
	c.FillText(style, vg.Point{X: c.Min.X - 2, Y: data.Center().Y}, label)
	chart.Draw(rest)
}

// setRanges fits the axes to the points, and reports whether there are any.
func (p Panel) setRanges(x, y *plot.Axis) bool {
	include := func(axis *plot.Axis, v float64) { axis.Min, axis.Max = min(axis.Min, v), max(axis.Max, v) }
	for _, s := range p.Series {
		for _, at := range s.Points {
			if !p.shows(at) {
				continue
			}
			include(x, at.X)
			include(y, at.Y)
			for _, end := range []float64{at.Low, at.High} {
				if at.Low < at.High && p.shows(Point{X: at.X, Y: end}) {
					include(y, end)
				}
			}
		}
	}
	if x.Min > x.Max {
		return false
	}
	if p.fromZero {
		include(x, 0)
	}
	if p.sharesX {
		x.Min, x.Max = 0, 1
	}
	switch bars := len(p.Categories) > 0; {
	case p.shares:
		y.Min, y.Max = 0, 1
	case bars && p.LogY:
		y.Min /= 2 // or the shortest bar could have no height
	case bars:
		include(y, 0)
	}
	scale(x, p.logX)
	scale(y, p.LogY)
	return true
}

// scale widens an axis to round numbers, and puts its ticks on them.
func scale(axis *plot.Axis, log bool) {
	var ticks plot.ConstantTicks
	tick := func(v float64) { ticks = append(ticks, plot.Tick{Value: v, Label: round(v)}) }
	if log {
		first := math.Floor(math.Log10(axis.Min) + 1e-9)
		last := max(math.Ceil(math.Log10(axis.Max)-1e-9), first+1)
		for power := first; power <= last; power += math.Ceil((last - first) / 6) {
			tick(math.Pow10(int(power)))
		}
		axis.Min, axis.Max, axis.Scale = math.Pow10(int(first)), math.Pow10(int(last)), plot.LogScale{}
	} else {
		if axis.Max-axis.Min < tiny+1e-6*math.Abs(axis.Max) { // too close for labels to tell apart
			axis.Min, axis.Max = min(axis.Min, 0), max(axis.Max, 1)
		}
		step := roundStep((axis.Max - axis.Min) / 6)
		first := math.Floor(axis.Min/step + 1e-9)
		for i := range int(math.Ceil(axis.Max/step-1e-9)-first) + 1 {
			tick((first + float64(i)) * step)
		}
		axis.Min, axis.Max = ticks[0].Value, ticks[len(ticks)-1].Value
	}
	axis.Tick.Marker = ticks
}

// roundStep returns 1, 2 or 5 times a power of ten: the first that reaches least.
func roundStep(least float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*unit >= least {
			return multiple * unit
		}
	}
	return 10 * unit
}

// shortExponent turns 1e+06 into 1e6.
var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

func round(v float64) string {
	if v != 0 && math.Abs(v) < 0.001 || math.Abs(v) >= 1e4 {
		rounded := parse(strconv.FormatFloat(v, 'e', 5, 64))
		return shortExponent.Replace(strconv.FormatFloat(rounded, 'e', -1, 64))
	}
	return strconv.FormatFloat(v, 'g', 6, 64)
}

// nameCategories labels the groups of bars, aslant if they are crowded.
func nameCategories(x *plot.Axis, names []string, t typesetter, length vg.Length) {
	x.Min, x.Max = -0.5, float64(len(names))-0.5
	style, width, lines := &x.Tick.Label, length/vg.Length(len(names))-2, 3
	for _, name := range names {
		if width < 10*gutter && style.Width(t(name)) > width {
			style.Rotation, style.XAlign, style.YAlign = math.Pi/6, draw.XRight, draw.YTop
			width, lines = 16*gutter, 1
		}
	}
	ticks := make(plot.ConstantTicks, len(names))
	for i, name := range names {
		ticks[i] = plot.Tick{Value: float64(i), Label: t.fit(name, *style, width, lines)}
	}
	x.Tick.Marker = ticks
}
