package cli

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
)

type exportCommand struct {
	Month  string `placeholder:"YYYY-MM" help:"The month, if not the current one."`
	Team   string `placeholder:"TEAM" help:"One team, if not every team that you may read."`
	Format string `default:"csv" help:"The kind of file, among those that the server offers."`
	Output string `short:"o" placeholder:"FILE" predictor:"path" help:"Where to save it, if not to standard output."`
	connection
	scriptable
}

func (c *exportCommand) Run(ctx context.Context, t Terminal) error {
	_, onScreen := terminalOf(t.Out)
	if c.Output == "" && (onScreen || c.JSON) && slices.Contains([]string{"xlsx", "pdf"}, c.Format) {
		return usage("A %s file is not text. Save it with --output.", c.Format)
	}
	server, err := c.connect()
	if err != nil {
		return err
	}
	t.progress("Exporting…")
	file, err := server.Export(ctx, c.Month, c.Team, c.Format)
	t.progress("")
	switch {
	case err != nil:
		return err
	case c.Output != "":
		return c.save(t, file)
	case c.JSON:
		return printRows(t, file)
	case onScreen:
		t.say("%s", strings.TrimSpace(string(file)))
		return nil
	}
	_, err = t.Out.Write(file)
	return err
}

func (c *exportCommand) save(t Terminal, file []byte) error {
	if err := os.WriteFile(c.Output, file, 0o666); err != nil {
		return err
	}
	if c.JSON {
		t.json(map[string]any{"file": c.Output, "bytes": len(file)})
	} else {
		t.note("Saved %s.", c.Output)
	}
	return nil
}

// printRows prints a CSV file as objects named by its header.
func printRows(t Terminal, file []byte) error {
	rows, err := csv.NewReader(asText(bytes.NewReader(file))).ReadAll()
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
