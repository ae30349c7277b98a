// Package bundle holds a skill's files, and reads and writes them as archives.
package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Files maps clean, relative, slash-separated paths to their contents.
type Files map[string][]byte

// Paths lists the files in order.
func (f Files) Paths() []string { return slices.Sorted(maps.Keys(f)) }

// Has reports whether there is a file, even an empty one, at that path.
func (f Files) Has(path string) bool {
	_, ok := f[path]
	return ok
}

// Under returns the files inside a folder, with paths relative to it. The top folder is ".".
func (f Files) Under(dir string) Files {
	inside := Files{}
	for name, content := range f {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok || dir == "." {
			inside[rest] = content
		}
	}
	return inside
}

// Digest is a SHA-256, in hex, of the paths and contents. How the files were packed does not change it.
func (f Files) Digest() string {
	sum := sha256.New()
	for _, name := range f.Paths() {
		sum.Write(fmt.Appendf(nil, "%d %d %s", len(name), len(f[name]), name))
		sum.Write(f[name])
	}
	return hex.EncodeToString(sum.Sum(nil))
}
