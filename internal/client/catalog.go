package client

import (
	"context"
	"strconv"
)

// Search narrows the catalogue. Only Limit must be set.
type Search struct {
	Words, Category, Tag, Team, Kind, Price, Health, Sort, Cursor string
	Limit                                                         int
}

// Skills is a page of the catalogue.
type Skills struct {
	Items []struct {
		Name        string `json:"name"`
		Version     string `json:"version"`
		Description string `json:"description"`
		Team        string `json:"team"`
		Price       string `json:"price"`
		Unit        string `json:"unit"`
	} `json:"items"`
	NextCursor string `json:"next_cursor"`
}

// Search lists the skills that match.
func (c *Client) Search(ctx context.Context, s Search) (Reply[Skills], error) {
	return exchange[Skills](ctx, c, get(map[string]string{
		"q": s.Words, "category": s.Category, "tag": s.Tag, "team": s.Team, "kind": s.Kind, "price": s.Price, "health": s.Health,
		"sort": s.Sort, "cursor": s.Cursor, "limit": strconv.Itoa(s.Limit),
	}, "skills"))
}

// Skill is a skill's team and its versions, highest first.
type Skill struct {
	Team     string `json:"team"`
	Versions []struct {
		Digest  string `json:"digest"`
		Status  string `json:"status"`
		Rollout string `json:"rollout"`
	} `json:"versions"`
}

// Skill reads a skill.
func (c *Client) Skill(ctx context.Context, name string) (Reply[Skill], error) {
	return exchange[Skill](ctx, c, get(nil, "skills", name))
}

// SubscriptionRequest asks for the use of a skill.
type SubscriptionRequest struct {
	Skill        string `json:"skill,omitempty"`
	Category     string `json:"category,omitempty"`
	PriceCeiling string `json:"price_ceiling,omitempty"`
	Range        string `json:"range,omitempty"`
	Reason       string `json:"reason,omitempty"`
}

// Subscription lets a team call a skill.
type Subscription struct {
	Skill    string `json:"skill"`
	Category string `json:"category"`
	Skills   int    `json:"skills"`
	Range    string `json:"range"`
	Status   string `json:"status"`
	Price    string `json:"price"`
	Unit     string `json:"unit"`
}

// Subscribe subscribes a team to a skill.
func (c *Client) Subscribe(ctx context.Context, team string, wanted SubscriptionRequest) (Reply[Subscription], error) {
	r, err := post(wanted, "teams", team, "subscriptions")
	if err != nil {
		return Reply[Subscription]{}, err
	}
	return exchange[Subscription](ctx, c, r)
}
