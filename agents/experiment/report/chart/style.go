package chart

import (
	"image/color"
	"math"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Hue picks a series' colour and marker. Hues from 0 up cycle through a palette.
type Hue int

// Ink is the colour of the text, for a reference.
const Ink Hue = -1

// palette is Okabe and Ito's, which colour-blind readers can tell apart, without
// its yellow, which is faint on paper.
var palette = [...]color.NRGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff},
	{0xcc, 0x79, 0xa7, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff},
}

// Sizes, in points, for a figure that is printed as large as it is drawn.
const (
	titleSize    = 10
	labelSize    = 9
	tickSize     = 8
	lineWidth    = 1.3
	hairline     = 0.5
	markerRadius = 2.7
)

type theme struct {
	background, ink, muted, grid color.NRGBA
	palette                      [len(palette)]color.NRGBA
}

func themeFor(dark bool) theme {
	grey := func(level uint8) color.NRGBA { return color.NRGBA{level, level, level, 0xff} }
	if dark {
		bright := palette
		bright[0], bright[5] = palette[5], palette[0] // sky blue first, since the deep one is dim here
		return theme{palette: bright, background: color.NRGBA{0x16, 0x18, 0x1d, 0xff}, ink: grey(0xe6), muted: grey(0x9a), grid: grey(0x33)}
	}
	return theme{palette: palette, background: grey(0xff), ink: grey(0x22), muted: grey(0x80), grid: grey(0xe8)}
}

func (t theme) colour(hue Hue) color.NRGBA {
	if hue == Ink {
		return t.ink
	}
	return t.palette[int(hue)%len(palette)]
}

// bandColour is translucent.
func (t theme) bandColour(hue Hue) color.NRGBA {
	colour := t.colour(hue)
	colour.A = 0x30
	return colour
}

func (t theme) text(size vg.Length) text.Style {
	return text.Style{
		Color:   t.ink,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: plot.DefaultTextHandler,
	}
}

// marker is the outline of a hue's marker. Shapes keep series apart in black and
// white, and their five against six colours make thirty pairs. The first is the
// largest, so that it shows behind those that coincide with it.
func marker(hue Hue, centre vg.Point) []vg.Point {
	shapes := [...]struct{ corners, turn, scale float64 }{
		{24, 0, 1.25}, {4, 0.125, 1.15}, {3, 0.25, 1.15}, {4, 0, 1.1}, {3, 0.75, 1.15},
	}
	shape := shapes[int(max(hue, 0))%len(shapes)]
	outline := make([]vg.Point, int(shape.corners))
	for i := range outline {
		sin, cos := math.Sincos(2 * math.Pi * (shape.turn + float64(i)/shape.corners))
		outline[i] = centre.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(vg.Length(markerRadius * shape.scale)))
	}
	return outline
}

// dashes lets lines that coincide show through one another.
func dashes(hue Hue) []vg.Length {
	patterns := [...][]vg.Length{nil, {5, 2}, {1.5, 1.5}, {6, 2, 1.5, 2}}
	if hue < 0 {
		return []vg.Length{4, 2.5}
	}
	return patterns[int(hue)%len(patterns)]
}

// fit makes a user's text one printable line no wider than width, keeping both ends.
// It cuts between words where it can, or one setting's name would get another's value.
func fit(style text.Style, label string, width vg.Length) string {
	const longest = 200 // more than any panel has room for
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, label))
	label = string(runes)
	for keep := min(len(runes), longest) / 2; keep > 0 && style.Width(label) > width; keep-- {
		head, tail := string(runes[:keep]), string(runes[len(runes)-keep:])
		if space := strings.LastIndex(head, " "); space > 0 {
			head = head[:space+1]
		}
		label = head + "…" + tail[max(strings.Index(tail, " "), 0):]
	}
	return label
}

func solid(paint color.Color, width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: paint, Width: width}
}
