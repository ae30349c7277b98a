package pdf

import (
	"bytes"
	"os"
	"unicode"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
)

// chineseFonts is where systems keep a TrueType font with Chinese. deploy/setup.sh looks in the same places.
var chineseFonts = []string{
	"/usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf",
	"/usr/share/fonts/google-droid-sans-fonts/DroidSansFallbackFull.ttf",
	"/usr/share/fonts/droid/DroidSansFallbackFull.ttf",
	"/usr/share/fonts/droid-nonlatin/DroidSansFallbackFull.ttf",
	"/usr/share/fonts/truetype/DroidSansFallbackFull.ttf",
	"/System/Library/Fonts/Supplemental/Arial Unicode.ttf",
}

// ChineseFont is the path of this system's font for Chinese, or empty if it has none.
func ChineseFont() string {
	for _, path := range chineseFonts {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

const (
	regular, bold, chinese = "regular", "bold", "chinese"
	// missing stands for a character that no font has.
	missing = '□'
)

// font adds a font to the document when it is first needed. It is nil if the system lacks it.
func (d *Document) font(name string) *sfnt.Font {
	font, known := d.fonts[name]
	if known {
		return font
	}
	var file []byte
	var err error
	// fpdf writes over the bytes that it is given, so each document has its own.
	switch name {
	case regular:
		file = bytes.Clone(goregular.TTF)
	case bold:
		file = bytes.Clone(gobold.TTF)
	case chinese:
		if path := ChineseFont(); path != "" {
			file, err = os.ReadFile(path) //nolint:gosec // The path is one of ours.
		}
	}
	if file != nil && err == nil {
		font, err = sfnt.Parse(file)
		d.pdf.AddUTF8FontFromBytes(name, "", file)
	}
	d.pdf.SetError(err)
	d.fonts[name] = font
	return font
}

func (d *Document) has(name string, r rune) bool {
	font := d.font(name)
	// fpdf takes only the characters that fit in 16 bits.
	if font == nil || r > 0xFFFF {
		return false
	}
	glyph, err := font.GlyphIndex(&d.glyphs, r)
	return err == nil && glyph != 0
}

// glyph is a character in the font that has it, and its width in points.
type glyph struct {
	char  rune
	font  string
	width float64
}

func (d *Document) shape(text string, s style) (glyphs []glyph) {
	for _, r := range text {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			r = ' '
		}
		key := glyph{char: r, font: s.font}
		g, known := d.shaped[key]
		if !known {
			switch g = key; {
			case d.has(s.font, r):
			case d.has(chinese, r):
				g.font = chinese
			default:
				g.char = missing
			}
			d.pdf.SetFont(g.font, "", 1)
			g.width = d.pdf.GetStringWidth(string(g.char))
			d.shaped[key] = g
		}
		g.width *= s.size
		glyphs = append(glyphs, g)
	}
	return glyphs
}

func widthOf(glyphs []glyph) (width float64) {
	for _, g := range glyphs {
		width += g.width
	}
	return width
}

// wrap breaks text into lines, after a space where there is one.
func wrap(glyphs []glyph, width float64) (lines [][]glyph) {
	start, afterSpace, used := 0, 0, 0.0
	for i, g := range glyphs {
		if used+g.width > width && i > start {
			end := i
			if afterSpace > start {
				end = afterSpace
			}
			lines, start, used = append(lines, glyphs[start:end]), end, widthOf(glyphs[end:i])
		}
		if used += g.width; g.char == ' ' {
			afterSpace = i + 1
		}
	}
	return append(lines, glyphs[start:])
}

// draw sets a line with its baseline at y, in runs of one font.
func (d *Document) draw(x, y float64, line []glyph, s style) {
	d.pdf.SetTextColor(s.colour[0], s.colour[1], s.colour[2])
	for len(line) > 0 {
		var run []rune
		for _, g := range line {
			if g.font != line[0].font {
				break
			}
			run = append(run, g.char)
		}
		d.pdf.SetFont(line[0].font, "", s.size)
		d.pdf.Text(x, y, string(run))
		x, line = x+widthOf(line[:len(run)]), line[len(run):]
	}
}
