// Package examples holds working skills to learn from. The demo publishes them.
package examples

import "embed"

// Skills holds one folder for each skill, named as the skill. It leaves out manifest-repo,
// which readers publish themselves.
//
//go:embed *_*/*.yaml *_*/*.py *_*/*.md retrieve_knowledge/documents
var Skills embed.FS

// Instructions holds the skills that are only a SKILL.md, each in a folder of its name.
//
//go:embed */SKILL.md
var Instructions embed.FS
