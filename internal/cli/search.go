package cli

import (
	"context"
	"strings"

	"skillyard/internal/client"
	"skillyard/internal/text"
)

type searchCommand struct {
	Words    []string `arg:"" optional:"" help:"A few words, or a whole sentence. With none, every skill is listed."`
	Category string   `placeholder:"NAME" help:"Only skills in this category."`
	Tag      string   `placeholder:"NAME" help:"Only skills with this tag."`
	// SKILLYARD_TEAM says who acts, and must not narrow a search.
	Team   string `placeholder:"TEAM" env:"SKILLYARD_SEARCH_TEAM" help:"Only this team's skills."`
	Kind   string `placeholder:"KIND" help:"Only skills of this kind, such as python or mcp."`
	Price  string `placeholder:"BAND" help:"free, paid, under_0.01, 0.01_to_0.10, 0.10_to_1 or 1_and_up."`
	Health string `placeholder:"GRADE" help:"healthy, degraded, failing or no_data."`
	Sort   string `placeholder:"ORDER" help:"relevance, rating, updated, usage or price."`
	Limit  int    `default:"20" help:"How many to show, up to 200."`
	Cursor string `placeholder:"CURSOR" help:"Where the last page ended."`
	connection
	scriptable
}

func (c *searchCommand) Run(ctx context.Context, t Terminal) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	reply, err := server.Search(ctx, client.Search{
		Words: strings.Join(c.Words, " "), Category: c.Category, Tag: c.Tag, Team: c.Team, Kind: c.Kind, Price: c.Price, Health: c.Health,
		Sort: c.Sort, Cursor: c.Cursor, Limit: c.Limit,
	})
	switch {
	case err != nil:
		return err
	case c.JSON:
		t.json(reply.Raw)
		return nil
	case len(reply.Value.Items) == 0:
		t.note("No skill matches.")
		return nil
	}
	rows := [][]string{{"NAME", "VERSION", "TEAM", "PRICE", "DESCRIPTION"}}
	for _, skill := range reply.Value.Items {
		rows = append(rows, []string{skill.Name, skill.Version, skill.Team, price(skill.Price, skill.Unit), text.Clip(skill.Description, 120)})
	}
	t.table(rows)
	if reply.Value.NextCursor != "" {
		t.note("There are more: add --cursor=%s", reply.Value.NextCursor)
	}
	return nil
}

func price(amount, unit string) string {
	if strings.Trim(amount, "0.") == "" {
		return "free"
	}
	return amount + " " + strings.ReplaceAll(unit, "_", " ")
}
