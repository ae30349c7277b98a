package python

import (
	"io"

	"skillyard/internal/text"
)

// printout is what is kept of a skill's standard output and standard error.
type printout struct {
	tail    string
	flooded bool
}

// drain reads until the output ends, or until it passes its limit, which calls onFlood.
func drain(output io.Reader, onFlood func()) printout {
	var kept []byte
	total, chunk := 0, make([]byte, 4096)
	for total <= maxPrinted {
		n, err := output.Read(chunk)
		total += n
		if kept = append(kept, chunk[:n]...); len(kept) > maxLog {
			kept = kept[len(kept)-maxLog:]
		}
		if err != nil {
			break
		}
	}
	if total > maxPrinted {
		onFlood()
	}
	return printout{tail: text.Clip(string(kept), maxLog), flooded: total > maxPrinted}
}
