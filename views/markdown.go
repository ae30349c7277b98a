package views

import (
	"bytes"
	"context"
	"io"

	"github.com/a-h/templ"
	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

var (
	markdownReader = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Linkify))
	markdownPolicy = bluemonday.UGCPolicy()
)

// markdown draws an author's document with only harmless markup left in it.
func markdown(source string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		var html bytes.Buffer
		if err := markdownReader.Convert([]byte(source), &html); err != nil {
			return err
		}
		return markdownPolicy.SanitizeReaderToWriter(&html, w)
	})
}
