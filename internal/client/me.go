package client

import "context"

// Me is whoever holds the token or key.
type Me struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Teams []struct {
		Team string `json:"team"`
	} `json:"teams"`
}

// Slugs lists their teams.
func (m Me) Slugs() (slugs []string) {
	for _, seat := range m.Teams {
		slugs = append(slugs, seat.Team)
	}
	return slugs
}

// Me asks who holds the token, which also shows that it works.
func (c *Client) Me(ctx context.Context) (Reply[Me], error) {
	reply, err := exchange[Me](ctx, c, get(nil, "me"))
	if err == nil && reply.Value.ID == "" {
		err = c.stranger("JSON that names nobody")
	}
	return reply, err
}
