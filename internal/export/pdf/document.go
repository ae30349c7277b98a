// Package pdf sets statements and reports on A4 pages. A file carries the characters that it uses,
// so that it reads the same on any machine.
package pdf

import (
	"fmt"
	"io"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/sfnt"
)

// Lengths are in points.
const (
	margin  = 50.0
	padding = 4.0
	leading = 1.35
)

type style struct {
	font   string
	size   float64
	colour [3]int
}

var (
	ink, grey = [3]int{24, 30, 40}, [3]int{92, 102, 116}

	titleStyle   = style{bold, 20, ink}
	sectionStyle = style{bold, 11.5, ink}
	bodyStyle    = style{regular, 9, ink}
	strongStyle  = style{bold, 9, ink}
	labelStyle   = style{regular, 9, grey}
	noteStyle    = style{regular, 8, grey}
	warningStyle = style{bold, 9.5, [3]int{150, 80, 0}}
)

// Document is a file being set. Its first error is kept for Write.
type Document struct {
	pdf           *fpdf.Fpdf
	width, bottom float64
	y             float64
	// footer names the part, and page counts within it, so that a team's pages can be sent alone.
	footer string
	page   int

	fonts  map[string]*sfnt.Font
	shaped map[glyph]glyph
	glyphs sfnt.Buffer
}

// New starts a document.
func New(title string, made time.Time, landscape bool) *Document {
	orientation := fpdf.OrientationPortrait
	if landscape {
		orientation = fpdf.OrientationLandscape
	}
	d := &Document{pdf: fpdf.New(orientation, fpdf.UnitPoint, fpdf.PageSizeA4, ""), fonts: map[string]*sfnt.Font{}, shaped: map[glyph]glyph{}}
	d.pdf.SetTitle(title, true)
	d.pdf.SetCreator("Skillyard", true)
	d.pdf.SetCreationDate(made)
	d.pdf.SetModificationDate(made)
	d.pdf.SetAutoPageBreak(false, 0)
	width, height := d.pdf.GetPageSize()
	d.width, d.bottom = width-2*margin, height-margin-10
	return d
}

// Head is the top of a part's first page.
type Head struct {
	Issuer, Title string
	// Warning says that the figures may still change.
	Warning string
	// Facts are labels and their values. One without a value is left out.
	Facts  [][2]string
	Footer string
}

// Begin starts a part on a new page.
func (d *Document) Begin(head Head) {
	d.footer, d.page = head.Footer, 0
	d.newPage()
	d.paragraph(head.Issuer, style{bold, 10.5, grey})
	d.paragraph(head.Title, titleStyle)
	if head.Warning != "" {
		d.y += padding
		d.paragraph(head.Warning, warningStyle)
	}
	d.y += 12
	for _, fact := range head.Facts {
		if fact[1] != "" {
			d.draw(margin, d.y+bodyStyle.size, d.shape(fact[0], labelStyle), labelStyle)
			d.indented(90, fact[1], bodyStyle)
			d.y += 2
		}
	}
}

// Note adds small print.
func (d *Document) Note(text string) {
	d.y += 10
	d.paragraph(text, noteStyle)
}

// Write ends the document.
func (d *Document) Write(w io.Writer) error { return d.pdf.Output(w) }

func (d *Document) newPage() {
	d.pdf.AddPage()
	d.page, d.y = d.page+1, margin
	number := d.shape(fmt.Sprint("Page ", d.page), noteStyle)
	d.draw(margin, d.bottom+30, wrap(d.shape(d.footer, noteStyle), d.width-60)[0], noteStyle)
	d.draw(margin+d.width-widthOf(number), d.bottom+30, number, noteStyle)
}

// need turns the page unless that much of it is left, and reports whether it did.
func (d *Document) need(height float64) bool {
	full := d.y+height > d.bottom
	if full {
		d.newPage()
	}
	return full
}

func (d *Document) paragraph(text string, s style) { d.indented(0, text, s) }

func (d *Document) indented(indent float64, text string, s style) {
	for _, line := range wrap(d.shape(text, s), d.width-indent) {
		d.need(s.size * leading)
		d.draw(margin+indent, d.y+s.size, line, s)
		d.y += s.size * leading
	}
}
