package feed

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"unicode/utf16"

	"skillyard/internal/bundle"
	"skillyard/internal/manifest"
)

const mainFile = "SKILL.md"

// The skills command passes over a package that is past any of these.
const (
	maxDescription = 1024
	maxFiles       = 1000
	maxBytes       = 50 << 20
)

var marks = regexp.MustCompile(`[._-]+`)

// Package is one version of a skill, ready to install.
type Package struct {
	Name, Description string
	// Problem says why it cannot be installed. If it is set, the fields below are not.
	Problem string
	Files   bundle.Files
	Archive []byte
	// Digest is of Archive, as "sha256:…".
	Digest string
}

// Name is a skill's name as the command accepts it. It differs only in case and marks, so it is as unique.
func Name(skill string) string {
	return strings.Trim(marks.ReplaceAllString(strings.ToLower(skill), "-"), "-")
}

// Pack makes a SKILL.md skill's package. The same version always gives the same bytes.
func Pack(m *manifest.Manifest, stored bundle.Files) (p *Package, err error) {
	p = &Package{Name: Name(m.Name), Description: shorten(m.Description)}
	files := maps.Clone(stored)
	delete(files, m.Instructions)
	if files[mainFile], err = conform(stored[m.Instructions], p.Name, p.Description); err != nil {
		return nil, err
	}
	if len(files) > maxFiles || size(files) > maxBytes {
		p.Problem = fmt.Sprintf("The skills command takes at most %d files and %d MiB.", maxFiles, maxBytes>>20)
		return p, nil
	}
	p.Files = files
	p.Archive, err = files.Zip()
	p.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256(p.Archive))
	return p, err
}

// Size is roughly the memory that the package takes.
func (p *Package) Size() int { return len(p.Description) + len(p.Archive) + size(p.Files) }

func size(files bundle.Files) (bytes int) {
	for _, content := range files {
		bytes += len(content)
	}
	return bytes
}

// shorten counts as JavaScript does, where an emoji is two.
func shorten(description string) string {
	length, cut := 0, 0
	for i, r := range description {
		if length < maxDescription {
			cut = i
		}
		if length += utf16.RuneLen(r); length > maxDescription {
			return description[:cut] + "…"
		}
	}
	return description
}
