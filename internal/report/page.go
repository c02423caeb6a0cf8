package report

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg/draw"

	"github.com/fedpriv/fedpriv/internal/printable"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string

	page = template.Must(template.New("page").Funcs(template.FuncMap{
		"plain": printable.Text, "symbol": symbol, "svg": drawing.inline,
	}).Parse(pageSource))
)

// A pageFigure is a figure in pieces, which the page arranges to suit its width.
type pageFigure struct {
	Panels  []drawing
	Legend  []pageKey
	Remarks string
}

type pageKey struct {
	Name   string
	Swatch drawing
}

func (f figure) pieces() pageFigure {
	return pageFigure{
		Panels: each(f.panels, func(p Panel) drawing {
			return drawing{f.size, func(c draw.Canvas) { p.draw(c, printable.Text) }}
		}),
		Legend:  each(f.legend(), func(k key) pageKey { return pageKey{k.Name, drawing{swatchSize, k.draw}} }),
		Remarks: strings.Join(f.remarks, " · "),
	}
}

// inline returns the drawing as an element. The SVG canvas has escaped its text.
func (d drawing) inline() (template.HTML, error) {
	var svg strings.Builder
	if err := d.writeSVG(&svg); err != nil {
		return "", err
	}
	_, element, _ := strings.Cut(svg.String(), "<svg")
	return template.HTML("<svg" + element), nil
}

type pageSilo struct {
	Name            string
	Attacks         string
	Strongest, Each table
}

type pageBreaches struct {
	Setting  string
	Breaches []string
}

func (a *analysis) writePage(w io.Writer, figures map[string]figure) error {
	silos := each(a.silos(), func(silo string) pageSilo {
		names := each(group(a.attacksOn(silo), byKnowledge.of), func(same []Attack) string {
			return strings.Join(distinct(same, byAttack.of), ", ") + " (knowledge: " + same[0].Knowledge + ")"
		})
		return pageSilo{silo, strings.Join(names, "; "), a.siloTable(silo, byKnowledge), a.siloTable(silo, byAttack)}
	})
	seeds := distinct(a.Cells, func(c Cell) string { return cmp.Or(c.Seed, "unseeded") })
	var fixed []Setting
	var unset []string
	for _, s := range a.fixed {
		if s.Value == "" {
			unset = append(unset, s.Name)
		} else {
			fixed = append(fixed, s)
		}
	}
	var breaches []pageBreaches
	for _, s := range a.choice.Standings {
		if len(s.Breaches) > 0 {
			breaches = append(breaches, pageBreaches{a.name(s), s.Breaches})
		}
	}
	return page.Execute(w, map[string]any{
		"Weighed": a.weighed(), "Verdict": a.choice.Verdict, "Breaches": breaches,
		"Frontier": figures["frontier"].pieces(), "FrontierTable": a.frontierTable(), "FrontierNotes": a.frontierNotes(),
		"Style": template.CSS(pageStyle), "Title": a.Title, "Labels": a.labels(), "Notes": a.Notes,
		"Tradeoff": figures["tradeoff"].pieces(), "Leakage": figures["silos"].pieces(), "Curves": figures["roc"].pieces(),
		"Exposed": extent(each(a.Cells, exposed.of)),
		"Table":   a.mainTable(), "TableNotes": a.tableNotes(),
		"Private": a.private(), "AgainstEpsilon": a.againstEpsilon(), "Caveats": a.caveats(), "Assumptions": a.assumptions(),
		"Ceiling":      slices.ContainsFunc(a.facets, func(f facet) bool { return len(f.ceiling) > 0 }),
		"ExposureNote": a.exposureNote(), "AttackNote": a.attackNote(),
		"Attacked": a.attacked(), "PartlyAttacked": a.partlyAttacked(), "Silos": silos,
		"Fixed": fixed, "Unset": strings.Join(unset, ", "), "Seeds": strings.Join(seeds, ", "),
	})
}
