// Package compare works out which version bump a change to a skill's schemas needs.
//
// An input schema that it calls compatible (below Major) accepts every value that the old version
// did, apart from values that use a name the old one did not declare. That exception lets a minor
// version add an optional, typed field to an open object, where the old schema took anything under
// that name. For output it is the reverse: the old schema accepts every value that the new one does,
// with the same exception. At Patch the two accept exactly the same values. What cannot be proved
// is Major.
package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"skillyard/internal/text"
)

// Level is the size of a version bump.
type Level int

// The levels, from least to most.
const (
	Patch Level = iota
	Minor
	Major
)

func (l Level) String() string { return [...]string{"patch", "minor", "major"}[l] }

// MarshalText writes the level as its name.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// The values of Change.Side.
const (
	Input  = "input"
	Output = "output"
)

// Change is one difference between two versions.
type Change struct {
	Side string `json:"side"`
	// Path is the field, such as /address/city. A * stands for any item or undeclared name.
	Path string `json:"path"`
	// Pointer leads into the new schema, to the change or to what held the part that was removed.
	Pointer string `json:"pointer"`
	Level   Level  `json:"level"`
	// Message is a sentence that names the field.
	Message string `json:"message"`
}

// Changes lists differences, the most serious first.
type Changes []Change

// Level is the least bump that the changes need.
func (changes Changes) Level() Level {
	level := Patch
	for _, change := range changes {
		level = max(level, change.Level)
	}
	return level
}

// Schemas compares two versions of a skill's schemas. A missing schema accepts any object.
func Schemas(oldInput, newInput, oldOutput, newOutput json.RawMessage) Changes {
	changes := slices.Concat(compareSide(Input, oldInput, newInput), compareSide(Output, oldOutput, newOutput))
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(b.Level, a.Level), cmp.Compare(a.Side, b.Side), cmp.Compare(a.Path, b.Path))
	})
	return changes
}

// comparison gathers the changes to one side.
type comparison struct {
	side    string
	budget  budget
	changes Changes
	// removed holds the fields that are gone, of which nothing more need be said.
	removed []string
}

func compareSide(side string, oldRaw, newRaw json.RawMessage) (changes Changes) {
	c := &comparison{side: side}
	before, oldErr := read(oldRaw)
	after, newErr := read(newRaw)
	if oldErr != nil || newErr != nil {
		c.add(Major, "", "", "has a schema that cannot be read, so the change cannot be shown to be safe")
		return c.changes
	}
	onlyWording := sameButForWording(before.value, after.value)
	defer func() {
		switch cause := recover(); cause.(type) {
		case nil:
		case overBudget:
			if !onlyWording {
				c.add(Major, "", "", "has a schema too intricate to compare, so the change cannot be shown to be safe")
			}
			changes = c.changes
		default:
			panic(cause)
		}
	}()
	c.outline(before.root, after.root)
	switch {
	case onlyWording:
	case before.indirect || after.indirect:
		c.add(Major, "", "", `has references other than "#/…", so the change cannot be shown to be safe`)
	default:
		c.prove(before.root, after.root)
	}
	return c.changes
}

// prove looks for values that only one of the versions accepts.
func (c *comparison) prove(before, after *node) {
	lost, gained := Major, Minor
	if c.side == Output {
		lost, gained = Minor, Major
	}
	both := func(lenient bool, most Level) {
		c.report(min(lost, most), true, newProver(&c.budget, true, lenient).gaps(nodes{before}, after, nodes{before}))
		c.report(min(gained, most), false, newProver(&c.budget, false, lenient).gaps(nodes{after}, before, nodes{before}))
	}
	both(true, Major)
	if c.changes.Level() == Patch {
		// A patch gets no allowance for undeclared names.
		both(false, Minor)
	}
}

const maxChanges = 200

func (c *comparison) add(level Level, path, pointer, predicate string) {
	subject := "The " + c.side
	if path != "" {
		subject += " field " + text.Clip(path, 200)
	}
	change := Change{Side: c.side, Path: path, Pointer: pointer, Level: level, Message: fmt.Sprintf("%s %s.", subject, predicate)}
	if len(c.changes) >= maxChanges && level <= c.changes.Level() {
		return
	}
	if !slices.ContainsFunc(c.changes, func(other Change) bool { return other.Message == change.Message && other.Level >= level }) {
		c.changes = append(c.changes, change)
	}
}
