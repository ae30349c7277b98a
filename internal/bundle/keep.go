package bundle

import (
	"slices"
	"strings"
)

// KeptAs gives the path that a file would have in a bundle, "" for clutter, or why it can have none.
func KeptAs(raw string) (string, error) {
	name, err := cleanPath(raw)
	if err != nil || slices.ContainsFunc(strings.Split(name, "/"), isClutter) {
		return "", err
	}
	return name, nil
}
