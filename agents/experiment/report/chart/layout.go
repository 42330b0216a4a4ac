package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The page's measures. A grid is as wide as a two-column paper's text.
const (
	loneWidth  = 5.2 * vg.Inch
	gridWidth  = 7 * vg.Inch
	margin     = 8
	gutter     = 16
	legendLine = 14
	keyWidth   = 22
	keyGap     = 4
)

// layout is a figure measured and ready to draw.
type layout struct {
	theme
	width, height vg.Length
	columns       int
	panels        []panelPlot
	legend        [][]Series // by line
}

func (f Figure) layout() layout {
	l := layout{theme: themeFor(f.Dark), width: gridWidth}
	l.columns = min(2, len(f.Panels))
	if l.columns == 1 {
		l.width = loneWidth
	}
	if f.Narrow {
		l.columns, l.width = 1, gridWidth/2
	}
	panelWidth, panelHeight := l.width/vg.Length(l.columns), vg.Length(0)
	for _, panel := range f.Panels {
		l.panels = append(l.panels, l.plot(panel, panelWidth))
		panelHeight = max(panelHeight, panel.height(panelWidth, len(f.Panels)))
	}
	l.wrapLegend(f.Panels)
	l.height = l.legendHeight() + vg.Length(l.rows())*(panelHeight+gutter) + 2*margin - gutter
	return l
}

func (l layout) rows() int { return (len(l.panels) + l.columns - 1) / l.columns }

func (p Panel) height(width vg.Length, panels int) vg.Length {
	const frame, perName = 48, 17
	switch {
	case p.Y.Names != nil:
		return frame + perName*vg.Length(len(p.Y.Names))
	case panels > 1:
		return min(0.72*width, 2.3*vg.Inch)
	}
	return 0.58 * width
}

func (t theme) plot(panel Panel, width vg.Length) panelPlot {
	panel.Series = slices.Clone(panel.Series)
	for i, s := range panel.Series {
		panel.Series[i].Points = slices.DeleteFunc(slices.Clone(s.Points), func(p Point) bool { return !isFinite(p.At) })
	}
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.TextStyle.Font, p.Title.Text, p.Title.Padding = t.text(titleSize).Font, roomFor(panel.Title), 5

	grid := &plotter.Grid{Horizontal: solid(t.grid, hairline)}
	x, y := panel.spans()
	sideways := panel.Y.Names != nil
	if sideways {
		x, y, grid.Vertical, grid.Horizontal = y, x, grid.Horizontal, grid.Vertical
		p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	}
	t.setAxis(&p.X, panel.X, x, 0.75*width/vg.Length(max(len(panel.X.Names), 1)))
	t.setAxis(&p.Y, panel.Y, y, 0.4*width)
	p.Add(grid, seriesPlotter{theme: t, series: panel.Series, sideways: sideways})
	label := t.text(labelSize)
	return panelPlot{p, fit(t.text(titleSize), panel.Title, (width-2*gutter)/widerFont), fit(label, panel.X.Label, width-2*gutter), panel.Y.Label}
}

// wrapLegend lists each name once, in lines that fit the page.
func (l *layout) wrapLegend(panels []Panel) {
	listed, room := map[string]bool{"": true}, vg.Length(0)
	for _, panel := range panels {
		for _, s := range panel.Series {
			if listed[s.Name] {
				continue
			}
			listed[s.Name], s.Name = true, fit(l.text(labelSize), s.Name, 0.8*l.width)
			if room < l.entryWidth(s) {
				l.legend, room = append(l.legend, nil), l.width-2*margin
			}
			l.legend[len(l.legend)-1] = append(l.legend[len(l.legend)-1], s)
			room -= l.entryWidth(s)
		}
	}
}

func (l layout) entryWidth(s Series) vg.Length {
	return keyWidth + keyGap + l.text(labelSize).Width(s.Name) + gutter
}

func (l layout) legendHeight() vg.Length {
	if len(l.legend) == 0 {
		return 0
	}
	return vg.Length(len(l.legend))*legendLine + margin
}

func (l layout) draw(canvas vg.CanvasSizer) {
	page := draw.New(canvas)
	page.SetColor(l.background)
	page.Fill(page.Path())
	tiles := draw.Tiles{
		Rows: l.rows(), Cols: l.columns, PadX: gutter, PadY: gutter,
		PadLeft: margin, PadRight: margin, PadTop: margin, PadBottom: margin + l.legendHeight(),
	}
	plots := make([]*plot.Plot, l.rows()*l.columns)
	for i, panel := range l.panels {
		plots[i] = panel.Plot
	}
	cells := slices.Concat(plot.Align(slices.Collect(slices.Chunk(plots, l.columns)), tiles, page)...)
	for i, panel := range l.panels {
		l.drawPanel(panel, cells[i])
	}
	for i, line := range slices.Backward(l.legend) {
		l.drawLegendLine(page, line, margin+vg.Length(len(l.legend)-1-i)*legendLine-2)
	}
}

// widerFont leaves a title room for DejaVu Sans, in which a viewer that lacks our fonts shows an SVG.
// The text then starts where it would have, and ends further right.
const widerFont = 1.15

// panelPlot is a plot whose title and axis labels are blanks that keep room for the
// real ones. Gonum centres those on other things than the data, and pads for that.
type panelPlot struct {
	*plot.Plot
	title, x, y string
}

func (t theme) drawPanel(p panelPlot, cell draw.Canvas) {
	p.Draw(cell)
	data, title, label := p.DataCanvas(cell), t.text(titleSize), t.text(labelSize)
	title.XAlign, label.XAlign = draw.XCenter, draw.XCenter
	centre := data.Center()
	cell.FillText(title, vg.Point{X: min(centre.X, cell.Max.X-(widerFont-0.5)*title.Width(p.title)), Y: data.Max.Y + p.Title.Padding}, p.title)
	cell.FillText(label, vg.Point{X: min(centre.X, cell.Max.X-label.Width(p.x)/2), Y: cell.Min.Y + 1}, p.x)
	label.Rotation, label.YAlign = math.Pi/2, draw.YTop
	cell.FillText(label, vg.Point{X: cell.Min.X, Y: centre.Y}, p.y)
}

func roomFor(text string) string {
	if text == "" {
		return ""
	}
	return " "
}

func (l layout) drawLegendLine(page draw.Canvas, line []Series, bottom vg.Length) {
	left := (l.width + gutter) / 2
	for _, s := range line {
		left -= l.entryWidth(s) / 2
	}
	for _, s := range line {
		cell := vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: left + keyWidth, Y: bottom + legendLine - 2}}
		l.key(draw.Canvas{Canvas: page.Canvas, Rectangle: cell}, s)
		page.FillText(l.text(labelSize), vg.Point{X: cell.Max.X + keyGap, Y: bottom + 1.7}, s.Name)
		left += l.entryWidth(s)
	}
}
