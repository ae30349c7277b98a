// Package migrations holds the database's schema as numbered SQL files. A released file never changes.
package migrations

import "embed"

// Files is every migration.
//
//go:embed *.sql
var Files embed.FS
