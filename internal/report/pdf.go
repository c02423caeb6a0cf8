package report

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func (d drawing) writePDF(w io.Writer) error {
	var ttf bytes.Buffer
	if _, err := font.DefaultCache.Lookup(sans, 1).Face.WriteSourceTo(nil, &ttf); err != nil {
		return err
	}
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: d.size.X.Points(), Ht: d.size.Y.Points()}})
	doc.AddUTF8FontFromBytes("LiberationSans", "", ttf.Bytes())
	doc.SetFont("LiberationSans", "", 10)
	doc.SetLineCapStyle("butt")
	doc.SetLineJoinStyle("round")
	doc.AddPage()
	d.draw(draw.NewCanvas(pdfCanvas{doc, d.size.Y}, d.size.X, d.size.Y))
	return doc.Output(w)
}

// A pdfCanvas is a [vg.Canvas] for straight lines and Unicode text. Gonum's own
// PDF canvas has only Windows-1252, which lacks σ. PDF and vg share their
// coordinates, so most methods are one operator of ISO 32000, section 8.
type pdfCanvas struct {
	doc    *fpdf.Fpdf
	height vg.Length
}

func (c pdfCanvas) put(format string, args ...any) { c.doc.RawWriteStr(fmt.Sprintf(format, args...)) }

func (c pdfCanvas) Push()                    { c.put("q") }
func (c pdfCanvas) Pop()                     { c.put("Q") }
func (c pdfCanvas) SetLineWidth(w vg.Length) { c.put("%.2f w", w) }
func (c pdfCanvas) Translate(by vg.Point)    { c.put("1 0 0 1 %.2f %.2f cm", by.X, by.Y) }
func (c pdfCanvas) Scale(x, y float64)       { c.put("%f 0 0 %f 0 0 cm", x, y) }
func (c pdfCanvas) Stroke(path vg.Path)      { c.paint(path, "S") }
func (c pdfCanvas) Fill(path vg.Path)        { c.paint(path, "f") }

func (c pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	c.put("%.2f %.2f d", pattern, offset) // Go prints a slice as PDF writes an array
}

func (c pdfCanvas) SetColor(shade color.Color) {
	r, g, b, _ := shade.RGBA()
	c.put("%[1]s RG %[1]s rg", fmt.Sprintf("%.3f %.3f %.3f", float64(r)/0xffff, float64(g)/0xffff, float64(b)/0xffff))
}

func (c pdfCanvas) Rotate(radians float64) {
	sin, cos := math.Sincos(radians)
	c.put("%f %f %f %f 0 0 cm", cos, sin, -sin, cos)
}

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.doc.SetFontSize(face.Font.Size.Points())
	c.doc.Text(at.X.Points(), (c.height - at.Y).Points(), text) // fpdf measures from the top
}

func (c pdfCanvas) DrawImage(vg.Rectangle, image.Image) {
	c.doc.SetErrorf("a PDF figure cannot hold an image")
}

func (c pdfCanvas) paint(path vg.Path, operator string) {
	for _, step := range path {
		switch step.Type {
		case vg.MoveComp:
			c.put("%.2f %.2f m", step.Pos.X, step.Pos.Y)
		case vg.LineComp:
			c.put("%.2f %.2f l", step.Pos.X, step.Pos.Y)
		case vg.CloseComp:
			c.put("h")
		default:
			c.doc.SetErrorf("a PDF figure cannot hold a curve")
		}
	}
	c.doc.RawWriteStr(operator)
}
