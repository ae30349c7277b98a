package ui

import (
	"fmt"
	"hash/fnv"
)

// icons are stroked paths on a 16 by 16 grid.
var icons = map[string]string{
	"agent":    "M4.5 5h7A1.5 1.5 0 0 1 13 6.5V12a1.5 1.5 0 0 1-1.5 1.5h-7A1.5 1.5 0 0 1 3 12V6.5A1.5 1.5 0 0 1 4.5 5ZM8 5V2.5M6 8.5V10M10 8.5V10M1 8.5V10M15 8.5V10",
	"alert":    "M8 2 14.5 13.5h-13ZM8 6.5v3M8 11.5v.01",
	"audit":    "M8 1.8 13.2 3.6V8c0 3-2.2 5.2-5.2 6.3C5 13.2 2.8 11 2.8 8V3.6ZM5.8 8l1.6 1.6 2.9-3.1",
	"award":    "M8 10a4 4 0 1 0 0-8 4 4 0 0 0 0 8ZM5.6 9.3 5 14.5 8 13l3 1.5-.6-5.2",
	"back":     "M9.5 4 5.5 8l4 4",
	"calendar": "M2.5 3.5h11v10h-11ZM2.5 6.5h11M5.5 2v3M10.5 2v3",
	"calls":    "M1.5 8.5h3L6.5 3l3 10 2-4.5h3",
	"check":    "m3.5 8.5 3 3 6-7",
	"chip":     "M4 4h8v8H4ZM6.5 1.5V4M9.5 1.5V4M6.5 12v2.5M9.5 12v2.5M1.5 6.5H4M1.5 9.5H4M12 6.5h2.5M12 9.5h2.5",
	"clock":    "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2ZM8 4.8V8l2.2 1.5",
	"copy":     "M6 6h7.5v7.5H6ZM3.5 10h-1V2.5H10v1",
	"download": "M8 2.5v8M4.8 7.5 8 10.7l3.2-3.2M2.5 13.5h11",
	"health":   "M8 13.5C4 10.6 2 8.4 2 5.9a3.1 3.1 0 0 1 6-1.1 3.1 3.1 0 0 1 6 1.1c0 2.5-2 4.7-6 7.6Z",
	"home":     "M2.5 7 8 2.3 13.5 7v6.5h-3.7v-4H6.2v4H2.5Z",
	"inbox":    "M2 9l2-6h8l2 6v4H2ZM2 9h3.5l1 1.7h3l1-1.7H14",
	"info":     "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2ZM8 7.5V11M8 5.2v.01",
	"key":      "M5 8a3 3 0 1 0 0 6 3 3 0 0 0 0-6ZM7.2 8.8 13.5 2.5M11.5 4.5l2 2",
	"ledger":   "M3.5 2h9v12l-2.25-1.3L8 14l-2.25-1.3L3.5 14ZM6 5.5h4M6 8.5h4",
	"leave":    "M6.5 2.5H3v11h3.5M7 8h7M11.2 5.2 14 8l-2.8 2.8",
	"menu":     "M2.5 4h11M2.5 8h11M2.5 12h11",
	"next":     "m6.5 4 4 4-4 4",
	"pack":     "M8 1.8 13.7 4.7v6.6L8 14.2 2.3 11.3V4.7ZM2.3 4.7 8 7.7l5.7-3M8 7.7v6.5",
	"people":   "M6 2.7a2.4 2.4 0 1 0 0 4.8 2.4 2.4 0 0 0 0-4.8ZM1.5 13.5c.3-2.4 2-3.7 4.5-3.7s4.2 1.3 4.5 3.7M11 3a2.3 2.3 0 0 1 0 4.3M12.3 10.2c1.3.6 2 1.7 2.2 3.3",
	"play":     "M4.5 2.8 12.8 8l-8.3 5.2Z",
	"plug":     "M6 2v3M10 2v3M4 5h8v2.5a4 4 0 0 1-8 0ZM8 11.5v3",
	"plus":     "M8 3v10M3 8h10",
	"publish":  "M8 10.5v-8M4.8 5.5 8 2.3l3.2 3.2M2.5 10.5v3h11v-3",
	"search":   "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.4 10.4 14 14",
	"send":     "M14 2 2 6.5l5 2.5 2.5 5ZM14 2 7 9",
	"skills":   "M1.8 9h5.2v4.5H1.8ZM9 9h5.2v4.5H9ZM5.4 2.5h5.2V7H5.4Z",
	"sliders":  "M2 5h6M11 5h3M2 11h3M8 11h6M9.5 3.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3ZM6.5 9.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3Z",
	"switch":   "m5 6 3-3 3 3M5 10l3 3 3-3",
	"team":     "M2.5 13.5v-11h7v11M9.5 6.5h4v7M1.5 13.5h13M5 5.5h2M5 8h2M5 10.5h2",
	"up":       "M8 13V3M4.5 6.5 8 3l3.5 3.5",
	"wallet":   "M13.5 5.5v8h-10A1.5 1.5 0 0 1 2 12V4a1.5 1.5 0 0 1 1.5-1.5h8M2 4a1.5 1.5 0 0 0 1.5 1.5h10M10.5 9.5h.5",
}

func iconPath(name string) (string, error) {
	path, ok := icons[name]
	if !ok {
		return "", fmt.Errorf("no icon is named %q", name)
	}
	return path, nil
}

type crate struct {
	x, y int
	pale bool
}

// crates draws a name as three stacks of crates, so that each skill has a mark of its own.
func crates(name string) []crate {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(name)) // A hash never fails to write.
	bits := hash.Sum32()
	var out []crate
	for column := range 3 {
		height := 1 + int(bits%3)
		bits /= 3
		for level := range height {
			out = append(out, crate{x: 7 + column*8, y: 23 - level*8, pale: level > 0 && bits%2 == 0})
			bits /= 2
		}
	}
	return out
}
