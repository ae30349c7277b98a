package views

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAReadmeFitsIntoThePage(t *testing.T) {
	for source, want := range map[string]string{
		"# `echo`\r\n\r\nText":                  `<p>Text</p>`,
		"# Use\n#### 用法 A\n# Use":               `<h2 id="readme-use">Use</h2><h3 id="readme-用法-a">用法 A</h3><h2 id="readme-use-1">Use</h2>`,
		"[a](#Use) [b](./README.md#use)":        `<p><a href="#readme-use" rel="nofollow">a</a> <a href="#readme-use" rel="nofollow">b</a></p>`,
		"[*a*](docs/a.md) [b](/sign-out)":       `<p><em>a</em> b</p>`,
		"![a](a.png) ![](https://e.test/b.png)": `<p>a <a href="https://e.test/b.png" rel="nofollow">image</a></p>`,
		"[![ci](b.svg)](https://e.test)":        `<p><a href="https://e.test" rel="nofollow">ci</a></p>`,
		"| n |\n|--:|\n| 1 |":                   `<table tabindex="0"><thead><tr><th align="right">n</th></tr></thead><tbody><tr><td align="right">1</td></tr></tbody></table>`,
		"<script>x()</script>\n\n[a](javascript:x()) <b onclick=x()>b</b> `<pre>`": `<p>a b <code>&lt;pre&gt;</code></p>`,
	} {
		var html strings.Builder
		require.NoError(t, markdown(source, "echo").Render(t.Context(), &html))
		require.Equal(t, want, strings.ReplaceAll(html.String(), "\n", ""), source)
	}
}
