package cli

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type exportCommand struct {
	Month  string `placeholder:"YYYY-MM" help:"The month, if not the current one."`
	From   string `placeholder:"YYYY-MM-DD" help:"The first day, instead of a month."`
	To     string `placeholder:"YYYY-MM-DD" help:"The last day, which is included."`
	Team   string `placeholder:"TEAM" help:"One team, if not every team that you may read."`
	Format string `placeholder:"FORMAT" help:"csv, xlsx, pdf, focus or journal. The default is csv, or what the file's name ends in."`
	Group  string `placeholder:"GROUP" help:"detail, team, cost_centre, skill, agent, day or call."`
	Output string `short:"o" placeholder:"FILE" predictor:"path" help:"Where to save it, if not to standard output."`
	connection
	scriptable
}

var binaryFormats = []string{"xlsx", "pdf"}

func (c *exportCommand) Run(ctx context.Context, t Terminal) error {
	if ending := strings.ToLower(strings.TrimPrefix(filepath.Ext(c.Output), ".")); c.Format == "" && slices.Contains(binaryFormats, ending) {
		c.Format = ending
	}
	_, onScreen := terminalOf(t.Out)
	if c.Output == "" && (onScreen || c.JSON) && slices.Contains(binaryFormats, strings.ToLower(c.Format)) {
		return usage("A %s file is not text. Save it with --output.", c.Format)
	}
	server, err := c.connect()
	if err != nil {
		return err
	}
	// The file is whole before any of it is passed on, so that one that is cut off replaces nothing.
	file, err := os.CreateTemp("", "skillyard-export-")
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := os.Remove(file.Name()); err != nil {
		return err
	}
	t.progress("Exporting…")
	size, err := server.Export(ctx, map[string]string{"month": c.Month, "from": c.From, "to": c.To, "team": c.Team, "format": c.Format, "group": c.Group}, file)
	t.progress("")
	content := io.NewSectionReader(file, 0, size)
	switch {
	case err != nil:
		return err
	case c.Output != "":
		return c.save(t, content)
	case c.JSON:
		return printRows(t, content)
	case onScreen:
		all, err := io.ReadAll(content)
		t.say("%s", strings.TrimSpace(string(all)))
		return err
	}
	_, err = io.Copy(t.Out, content)
	return err
}

func (c *exportCommand) save(t Terminal, content io.Reader) error {
	file, err := os.Create(c.Output)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if c.JSON {
		t.json(map[string]any{"file": c.Output, "bytes": size})
	} else {
		t.note("Saved %s.", c.Output)
	}
	return nil
}

// printRows prints a CSV file as objects named by its header.
func printRows(t Terminal, file io.Reader) error {
	rows, err := csv.NewReader(asText(file)).ReadAll()
	if err != nil {
		return fmt.Errorf("the export is not CSV: %w", err)
	}
	items := []map[string]string{}
	for i := 1; i < len(rows); i++ {
		item := map[string]string{}
		for column, name := range rows[0] {
			item[name] = rows[i][column]
		}
		items = append(items, item)
	}
	t.json(map[string]any{"items": items})
	return nil
}
