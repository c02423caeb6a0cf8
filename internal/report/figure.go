package report

import (
	"errors"
	"io"
)

// A Point is a value Y at X, with an interval from Low to High if those differ.
type Point struct{ X, Y, Low, High float64 }

// A Series is a line, or one bar in each category.
type Series struct {
	Name   string
	Points []Point
	Dashed bool
}

// A Panel is one pair of axes.
type Panel struct {
	Title, XLabel, YLabel string
	Categories            []string // if any, the series are grouped bars and X is an index into these
	LogY                  bool
	Series                []Series
}

// WriteFigure draws the panels in a grid, as SVG and as PDF.
func WriteFigure(_ string, _ int, _ ...Panel) error { return errors.ErrUnsupported }

// Write writes the study's page, tables and figures into an existing folder.
func Write(_ string, _ Study) error { return errors.ErrUnsupported }

// Summary prints the study's main table.
func Summary(_ io.Writer, _ Study) error { return errors.ErrUnsupported }
