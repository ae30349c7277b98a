package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/term"

	"skillyard/internal/text"
)

// scriptable is the --json flag.
type scriptable struct {
	JSON bool `help:"Print the result, or the error, as JSON."`
}

func (s scriptable) wantsJSON() bool { return s.JSON }

// printable spells out the characters that a terminal would obey, in a way that is also valid in JSON.
func printable(s string) string {
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func count(n int, noun string) string { return english.Plural(n, noun, "") }

// say prints a line of the result.
func (t Terminal) say(format string, args ...any) {
	_, _ = fmt.Fprintln(t.Out, printable(fmt.Sprintf(format, args...)))
}

// note prints a line that is about the result, and stays out of a pipe.
func (t Terminal) note(format string, args ...any) {
	_, _ = fmt.Fprintln(t.Err, printable(fmt.Sprintf(format, args...)))
}

func (t Terminal) json(value any) {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // Every value here is a plain struct, or JSON that has been parsed.
	t.say("%s", strings.TrimSpace(encoded.String()))
}

func (t Terminal) table(rows [][]string) {
	var lines strings.Builder
	table := tabwriter.NewWriter(&lines, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable(oneLine(cell))
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush()
	t.say("%s", strings.TrimSuffix(lines.String(), "\n"))
}

// progress shows what long work is doing, on one line that "" clears. Only a terminal gets it.
func (t Terminal) progress(format string, args ...any) {
	fd, ok := terminalOf(t.Err)
	if !ok {
		return
	}
	line := printable(oneLine(fmt.Sprintf(format, args...)))
	if width, _, err := term.GetSize(fd); err == nil && width > 2 {
		line = text.Clip(line, width-2)
	}
	_, _ = fmt.Fprint(t.Err, "\r\x1b[K", line)
}

func terminalOf(stream any) (fd int, ok bool) {
	if keeper, wrapped := stream.(*errorKeeper); wrapped {
		stream = keeper.Writer
	}
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// errorKeeper remembers a failed write, so that output lost to a full disk fails the command.
type errorKeeper struct {
	io.Writer
	err error
}

func (k *errorKeeper) Write(p []byte) (int, error) {
	n, err := k.Writer.Write(p)
	if err != nil {
		k.err = err
	}
	return n, err
}

func (t Terminal) writingTo(out io.Writer) Terminal {
	t.Out = out
	return t
}
