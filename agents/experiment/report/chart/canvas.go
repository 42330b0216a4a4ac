package chart

import (
	"image/color"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/beliefgym/beliefgym/envs"
)

// printDPI is what journals ask of raster figures.
const printDPI = 300

// svgFonts offers viewers that lack Liberation Sans the fonts that share its metrics.
var svgFonts = strings.NewReplacer(`style="font-family:Liberation Sans;`, `style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`)

func newCanvas(format Format, width, height vg.Length) (vg.CanvasWriterTo, error) {
	switch format {
	case SVG:
		return vgsvg.New(width, height), nil
	case PNG:
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(printDPI))}, nil
	case PDF:
		return pdfCanvas{vgpdf.New(width, height)}, nil
	}
	return nil, envs.Invalidf("unknown plot format %q: use svg, png or pdf", format)
}

// pdfCanvas meets two expectations of vgpdf: text in Windows-1252, and colours
// that are not multiplied by their alpha.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	var encoded []byte
	for _, r := range strings.ReplaceAll(text, minusSign, "–") {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			b = '?'
		}
		encoded = append(encoded, b)
	}
	c.Canvas.FillString(face, at, string(encoded))
}

func (c pdfCanvas) SetColor(paint color.Color) {
	if straight, ok := paint.(color.NRGBA); ok {
		paint = color.RGBA(straight)
	}
	c.Canvas.SetColor(paint)
}
