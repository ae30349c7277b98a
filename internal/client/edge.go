package client

import (
	"context"
	"io"

	"skillyard/internal/device"
	"skillyard/internal/manifest"
)

// EdgeHoldings is all that an agent's device should hold.
type EdgeHoldings struct {
	CallerID       string      `json:"caller_id"`
	CallerName     string      `json:"caller_name"`
	Team           string      `json:"team"`
	MaxResultChars int         `json:"max_result_chars"`
	MaxResultItems int         `json:"max_result_items"`
	Items          []EdgeSkill `json:"items"`
}

// EdgeSkill is the version of a skill that a device runs.
type EdgeSkill struct {
	Digest       string            `json:"digest"`
	AuthorizedBy string            `json:"authorized_by"`
	Hints        []string          `json:"hints"`
	Manifest     manifest.Manifest `json:"manifest"`
}

// EdgeHoldings asks what the device should hold.
func (c *Client) EdgeHoldings(ctx context.Context) (EdgeHoldings, error) {
	reply, err := exchange[EdgeHoldings](ctx, c, get(nil, "edge", "skills"))
	if err == nil && reply.Value.CallerID == "" {
		err = c.stranger("JSON that names no agent")
	}
	return reply.Value, err
}

// EdgeBundle downloads a version's files, as a zip.
func (c *Client) EdgeBundle(ctx context.Context, skill, version string) ([]byte, error) {
	body, err := c.send(ctx, get(nil, "edge", "skills", skill, "versions", version, "bundle"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	archive, err := io.ReadAll(body)
	if err != nil {
		return nil, c.cutOff(err)
	}
	return archive, nil
}

// ReportEdgeCounts tells the server of a device's calls, and returns how many of the counts it ignored.
func (c *Client) ReportEdgeCounts(ctx context.Context, counts []device.Count) (int, error) {
	r, err := post(map[string]any{"counts": counts}, "edge", "counts")
	if err != nil {
		return 0, err
	}
	reply, err := exchange[struct{ Ignored *int }](ctx, c, r)
	if err != nil {
		return 0, err
	}
	if reply.Value.Ignored == nil {
		return 0, c.stranger("JSON that is no receipt")
	}
	return *reply.Value.Ignored, nil
}
