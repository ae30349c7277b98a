// Package static holds the portal's style sheet, script and icon, each under an address that changes with its content.
package static

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

//go:embed css/*.css portal.js icon.svg
var files embed.FS

// Asset is a file that browsers may cache for ever.
type Asset struct {
	URL         string
	ContentType string
	Body        []byte
}

// The portal's assets. Styles is every file in css/, in the order of their names.
var (
	Styles = join("portal.css", "text/css; charset=utf-8", "css/*.css")
	Script = join("portal.js", "text/javascript; charset=utf-8", "portal.js")
	Icon   = join("icon.svg", "image/svg+xml", "icon.svg")
)

// All lists the assets to serve.
func All() []Asset { return []Asset{Styles, Script, Icon} }

func join(name, contentType, pattern string) Asset {
	var body []byte
	for _, file := range must(fs.Glob(files, pattern)) {
		body = append(body, must(files.ReadFile(file))...)
	}
	sum, ext := sha256.Sum256(body), path.Ext(name)
	return Asset{
		URL:         fmt.Sprintf("/static/%s.%x%s", strings.TrimSuffix(name, ext), sum[:6], ext),
		ContentType: contentType,
		Body:        body,
	}
}

// must is for reads of embedded files, which fail only if the build is broken.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
