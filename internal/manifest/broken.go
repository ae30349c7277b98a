package manifest

import (
	"path"
	"regexp"
)

var nameLine = regexp.MustCompile(`(?m)^[{ \t]{0,4}"?name"?[ \t]*:[ \t]*["']?([\w.-]+)`)

// filesOfBroken lists what is named for the manifests that could not be read. Left unclaimed, it would count
// as shared, and one skill's typo would change the files of every skill beside it.
func (b *repository) filesOfBroken(drafts []*draft) (own []string) {
	broken := map[string]bool{}
	for _, finding := range b.findings {
		broken[finding.File] = true
	}
	for _, d := range drafts {
		broken[d.source] = len(d.findings.Errors()) > 0
	}
	for source, is := range broken {
		if !is || ownsFolder(source) {
			continue
		}
		names := []string{stem(source), b.known[source]}
		content := b.files[source]
		if written := nameLine.FindStringSubmatch(Text(content[:min(len(content), maxDocumentBytes)])); written != nil {
			names = append(names, written[1])
		}
		own = append(own, source)
		for _, name := range names {
			own = append(own, namedFor(path.Dir(source), name)...)
			for _, code := range [][]string{b.code[name], b.code[identifier(name)]} {
				for _, file := range code {
					if !b.inOtherFolder(source, file) {
						own = append(own, file)
					}
				}
			}
		}
	}
	return own
}
