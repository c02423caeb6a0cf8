package report

import (
	_ "embed"
	"html/template"
	"io"
	"strings"
)

// A Document is a page that its caller words: a verdict, and sections that back it.
type Document struct {
	Title string
	// Labels warn the reader. Each is a name and what it means.
	Labels [][2]string
	// Verdict leads the page, and its first sentence is the headline.
	Verdict []string
	// Judgement, unless empty, says how the subject fared against limits.
	Judgement string
	Failed    bool
	Reasons   []string
	Sections  []Section
	Footer    string
}

// A Section is a heading over blocks.
type Section struct {
	Title  string
	Blocks []Block
}

// A Block shows whichever of its parts are set, in this order.
type Block struct {
	Title  string
	Folded bool // the rest shows only when the title is opened
	Text   string
	List   []string
	Panels []Panel
	// Table's first row is its header. What follows a tab in a cell is set small.
	Table [][]string
}

// A Curve is an attack's ROC curve, as pairs of FPR and TPR.
type Curve struct {
	Name    string
	ROC     [][2]float64
	Control bool
}

// ROCPanel draws curves on log axes, beside the diagonal of chance.
func ROCPanel(title string, curves []Curve) Panel {
	series := each(curves, func(c Curve) Series { return Series{Name: c.Name, Points: onLogAxes(c.ROC), Dashed: c.Control} })
	chance := Series{Name: chanceName, Points: []Point{{X: leastRate, Y: leastRate}, {X: 1, Y: 1}}, Dashed: true}
	return Panel{Title: title, XLabel: "False positive rate", YLabel: "True positive rate", LogY: true, logX: true, Series: append(series, chance)}
}

var (
	//go:embed document.html
	documentSource string
	//go:embed document.css
	documentStyle string

	document = template.Must(template.Must(page.Clone()).New("document").Funcs(template.FuncMap{
		"laidOut": layOut,
		"drawn": func(panels []Panel) pageFigure {
			return figure{panels: unmarked(styled(panels)), size: smallPanel}.pieces()
		},
	}).Parse(documentSource))
)

// WriteHTML writes a page that needs no other file.
func (d Document) WriteHTML(w io.Writer) error {
	return document.Execute(w, struct {
		Document
		Style template.CSS
	}{d, template.CSS(pageStyle + documentStyle)})
}

// unmarked takes the markers off curves, which have too many points for them.
func unmarked(panels []Panel) []Panel {
	for _, p := range panels {
		for i := range p.Series {
			if p.Series[i].look.marker = (marker{}); p.Series[i].Name == chanceName {
				p.Series[i].look = look{color: grey, dashes: dotted}
			}
		}
	}
	return panels
}

const chanceName = "Chance"

func layOut(rows [][]string) table {
	entries := each(rows, func(cells []string) []entry {
		return each(cells, func(cell string) entry {
			text, margin, _ := strings.Cut(cell, "\t")
			return entry{Text: text, Margin: margin}
		})
	})
	return table{Head: entries[0], Body: entries[1:]}
}
