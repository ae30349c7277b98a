package servertest

import (
	"bytes"
	"compress/zlib"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

var (
	pdfStream = regexp.MustCompile(`(?s)stream\n(.*?)\nendstream`)
	pdfString = regexp.MustCompile(`(?s)Td \(((?:\\.|[^\\)])*)\) Tj`)
	pdfEscape = strings.NewReplacer(`\\`, `\`, `\(`, `(`, `\)`, `)`, `\r`, "\r")
)

// PDFText is a PDF's runs of text, each followed by a bar.
func PDFText(t testing.TB, file string) (text string) {
	for _, stream := range pdfStream.FindAllSubmatch([]byte(file), -1) {
		inflated, err := zlib.NewReader(bytes.NewReader(stream[1]))
		if err != nil {
			continue
		}
		content, err := io.ReadAll(inflated)
		require.NoError(t, err)
		for _, run := range pdfString.FindAllSubmatch(content, -1) {
			decoded, err := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().String(pdfEscape.Replace(string(run[1])))
			require.NoError(t, err)
			text += decoded + "|"
		}
	}
	return text
}
