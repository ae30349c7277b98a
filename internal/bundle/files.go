// Package bundle holds a skill's files, and reads and writes them as archives.
package bundle

// Files maps clean, relative, slash-separated paths to their contents.
type Files map[string][]byte
