package views

import (
	"bytes"
	"context"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/a-h/templ"
	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// anchorPrefix keeps an author's headings from taking the page's own ids.
const anchorPrefix = "readme-"

var (
	markdownReader = goldmark.New(goldmark.WithExtensions(
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.Strikethrough, extension.Linkify))
	markdownPolicy = bluemonday.UGCPolicy()
	// What scrolls sideways must be reachable by keyboard.
	focusable = strings.NewReplacer("<pre>", `<pre tabindex="0">`, "<table>", `<table tabindex="0">`)
)

// markdown draws an author's document with only harmless markup left in it. An opening heading that
// repeats one of the titles is dropped.
func markdown(document string, titles ...string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		source := []byte(document)
		root := markdownReader.Parser().Parse(text.NewReader(source))
		if first, ok := root.FirstChild().(*ast.Heading); ok && slices.ContainsFunc(titles, func(title string) bool { return slug(title) == slug(wordsOf(first, source)) }) {
			root.RemoveChild(root, first)
		}
		fitHeadings(descendants[*ast.Heading](root), source)
		for _, image := range descendants[*ast.Image](root) {
			linkToImage(image)
		}
		for _, link := range descendants[*ast.Link](root) {
			fitLink(link)
		}
		var html bytes.Buffer
		if err := markdownReader.Renderer().Render(&html, source, root); err != nil {
			return err
		}
		_, err := focusable.WriteString(w, markdownPolicy.SanitizeReader(&html).String())
		return err
	})
}

func descendants[T ast.Node](root ast.Node) (found []T) {
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // This walker never fails.
		if wanted, ok := n.(T); ok && entering {
			found = append(found, wanted)
		}
		return ast.WalkContinue, nil
	})
	return found
}

func wordsOf(n ast.Node, source []byte) string {
	var words strings.Builder
	for _, part := range descendants[*ast.Text](n) {
		words.Write(part.Value(source))
	}
	return words.String()
}

// slug is the anchor that code hosts give a heading, which is what authors link to.
func slug(words string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			return unicode.ToLower(r)
		}
		return -1
	}, words)
}

// fitHeadings puts them below the page's own, with no level skipped, and gives each an anchor.
func fitHeadings(headings []*ast.Heading, source []byte) {
	var above []int
	seen := map[string]int{}
	for _, heading := range headings {
		above = append(slices.DeleteFunc(above, func(level int) bool { return level >= heading.Level }), heading.Level)
		heading.Level = min(len(above)+1, 6)
		id := slug(wordsOf(heading, source))
		if seen[id]++; seen[id] > 1 {
			id += "-" + strconv.Itoa(seen[id]-1)
		}
		heading.SetAttributeString("id", []byte(anchorPrefix+id))
	}
}

// linkToImage replaces an image, since the portal loads nothing from elsewhere. A linked one keeps its link.
func linkToImage(image *ast.Image) {
	if !image.HasChildren() {
		image.AppendChild(image, ast.NewString([]byte("image")))
	}
	if image.Parent().Kind() != ast.KindLink {
		link := ast.NewLink()
		link.Destination = image.Destination
		image.Parent().ReplaceChild(image.Parent(), image, link)
		link.AppendChild(link, image)
	}
	unwrap(image)
}

// fitLink leaves only the words of a link to one of the skill's files, which the portal does not serve.
func fitLink(link *ast.Link) {
	to, err := url.Parse(string(link.Destination))
	switch {
	case err != nil:
		unwrap(link)
	case to.Scheme != "" || to.Host != "":
	case to.Fragment != "" && (to.Path == "" || strings.EqualFold(strings.TrimPrefix(to.Path, "./"), "README.md")):
		link.Destination = []byte("#" + anchorPrefix + slug(to.Fragment))
	default:
		unwrap(link)
	}
}

func unwrap(n ast.Node) {
	for n.HasChildren() {
		n.Parent().InsertBefore(n.Parent(), n, n.FirstChild())
	}
	n.Parent().RemoveChild(n.Parent(), n)
}
