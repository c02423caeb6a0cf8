package report

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	ink, muted, grey, faint = rgb(0x1b1f24), rgb(0x59616b), rgb(0xb4b9c0), rgb(0xdfe2e6)

	// palette is Okabe and Ito's, for readers with any kind of colour vision.
	palette = each([]uint32{0x0072b2, 0xd55e00, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0x000000}, rgb)
	// ramp follows viridis, whose lightness alone gives the order.
	ramp = each([]uint32{0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xd8d219}, rgb)

	dashed, dotted = []vg.Length{4, 2.5}, []vg.Length{1, 2}
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

// shade returns the colour of step i of n along the ramp.
func shade(i, n int) color.RGBA {
	whole, part := math.Modf(float64(i*(len(ramp)-1)) / float64(max(n-1, 1)))
	from, to := ramp[int(whole)], ramp[min(int(whole)+1, len(ramp)-1)]
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-part) + float64(b)*part) }
	return color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 255}
}

// A look tells a series from the others, in black and white too.
type look struct {
	color  color.RGBA
	marker marker
	dashes []vg.Length // of a Dashed series, if not the usual ones
	broad  bool        // a band, which shows from behind a line at the same level
}

// A marker is a regular polygon. The zero marker is invisible.
type marker struct {
	corners      int
	turn, radius float64
}

var markers = []marker{{24, 0, 2.4}, {4, 0.125, 2.9}, {3, 0.25, 3.2}, {4, 0, 2.9}, {3, 0.75, 3.2}}

func plainLook(i int) look {
	return look{color: palette[i%len(palette)], marker: markers[i%len(markers)]}
}

func (s Series) stroke() draw.LineStyle {
	switch {
	case s.look.broad:
		return draw.LineStyle{Color: s.look.color, Width: 4.5}
	case s.Dashed && s.look.dashes != nil:
		return draw.LineStyle{Color: s.look.color, Width: 1.1, Dashes: s.look.dashes}
	case s.Dashed:
		return draw.LineStyle{Color: s.look.color, Width: 0.8, Dashes: dashed}
	}
	return draw.LineStyle{Color: s.look.color, Width: 1.3}
}

func (s Series) mark(c draw.Canvas, at vg.Point) {
	m := s.look.marker
	if s.Dashed || m.corners == 0 {
		return
	}
	corners := make([]vg.Point, m.corners)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * (m.turn + float64(i)/float64(m.corners)))
		corners[i] = at.Add(vg.Point{X: vg.Length(m.radius * cos), Y: vg.Length(m.radius * sin)})
	}
	c.FillPolygon(s.look.color, corners)
}

func (s Series) fill(c draw.Canvas, from, to vg.Point) {
	c.FillPolygon(s.look.color, []vg.Point{from, {X: to.X, Y: from.Y}, to, {X: from.X, Y: to.Y}})
}

// draw fills the canvas with a sample of the series.
func (k key) draw(c draw.Canvas) {
	middle := c.Center()
	if k.bar {
		k.fill(c, middle.Sub(vg.Point{X: 7, Y: 3.5}), middle.Add(vg.Point{X: 7, Y: 3.5}))
		return
	}
	c.StrokeLine2(k.stroke(), c.Min.X, middle.Y, c.Max.X, middle.Y)
	k.mark(c, middle)
}

// marks is the [plot.Plotter] of a panel's lines, bars and intervals.
type marks struct{ Panel }

func (m marks) Plot(c draw.Canvas, chart *plot.Plot) {
	toX, toY := chart.Transforms(&c)
	f := frame{c, func(x, y float64) vg.Point {
		return vg.Point{X: toX(x), Y: toY(min(max(y, chart.Y.Min), chart.Y.Max))}
	}}
	var bands, bars, levels, lines []Series
	for _, s := range m.Series {
		switch {
		case !slices.ContainsFunc(s.Points, m.shows):
		case s.look.broad:
			bands = append(bands, s)
		case m.isBar(s):
			bars = append(bars, s)
		case s.Dashed:
			levels = append(levels, s)
		default:
			lines = append(lines, s)
		}
	}
	for _, s := range bands {
		m.line(f, s)
	}
	width := 0.76 / float64(max(len(bars), 2))
	for i, s := range bars {
		m.bars(f, s, (float64(i)-float64(len(bars)-1)/2)*width, width)
	}
	slices.Reverse(lines) // the first matters most, so it goes on top
	for _, s := range slices.Concat(levels, lines) {
		m.line(f, s)
	}
}

// A frame is a canvas that knows where values go. Those beyond the y axis go to its end.
type frame struct {
	draw.Canvas
	at func(x, y float64) vg.Point
}

func (m marks) line(f frame, s Series) {
	paths := [][]vg.Point{nil}
	for _, p := range s.Points {
		if !m.shows(p) {
			paths = append(paths, nil)
			continue
		}
		at, path := f.at(p.X, p.Y), &paths[len(paths)-1]
		if len(m.Categories) > 0 {
			paths = append(paths, []vg.Point{f.at(p.X-0.45, p.Y), f.at(p.X+0.45, p.Y)})
		} else if n := len(*path); n == 0 || !near(at, (*path)[n-1]) {
			*path = append(*path, at)
		}
	}
	for _, path := range paths {
		if n := len(path); n > 0 && s.Dashed && len(m.Categories) == 0 && math.Abs(float64(path[n-1].X-path[0].X)) < 4 {
			// It has no marker, and would not show.
			path = []vg.Point{path[0].Sub(vg.Point{X: gutter}), path[0].Add(vg.Point{X: gutter})}
		}
		if len(m.Categories) > 0 && !s.look.broad { // to show on a bar of its own colour
			f.StrokeLines(draw.LineStyle{Color: color.White, Width: 1.6}, path)
		}
		f.StrokeLines(s.stroke(), path)
	}
	for _, p := range s.Points {
		if m.shows(p) && !s.Dashed {
			f.interval(p, s.look.color)
			s.mark(f.Canvas, f.at(p.X, p.Y))
		}
	}
}

// near thins out curves that have more points than an eye could tell apart.
func near(p, q vg.Point) bool { return math.Hypot(float64(p.X-q.X), float64(p.Y-q.Y)) < 0.25 }

func (m marks) bars(f frame, s Series, offset, width float64) {
	for _, p := range s.Points {
		if m.shows(p) {
			p.X += offset
			s.fill(f.Canvas, f.at(p.X-0.45*width, 0), f.at(p.X+0.45*width, p.Y))
			f.interval(p, ink)
		}
	}
}

func (f frame) interval(p Point, shade color.RGBA) {
	if p.Low < p.High {
		low, high, serif := f.at(p.X, p.Low), f.at(p.X, p.High), vg.Point{X: 2}
		f.StrokeLines(draw.LineStyle{Color: shade, Width: 0.6},
			[]vg.Point{low, high}, []vg.Point{low.Sub(serif), low.Add(serif)}, []vg.Point{high.Sub(serif), high.Add(serif)})
	}
}
