package demo

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"skillyard/internal/outside"
)

// outsideTools are made-up tools that the demo's agents still run themselves.
var outsideTools = []struct {
	name       string
	teams      []string
	daily      int
	typicalMS  float64
	failing    float64
	replacedBy string
}{
	{"demo_geocode_postcode", []string{support, payments, growth, operations}, 30, 310, 0.02, ""},
	{"demo_search_knowledge", []string{support, data, growth}, 45, 24, 0.05, "retrieve_knowledge"},
	{"demo_find_duplicates", []string{support, operations}, 15, 650, 0.03, ""},
	{"demo_transcribe_voicemail", []string{support}, 20, 4200, 0.07, ""},
}

// reportOutsideTools is no step of the story, since a report is not audited, and doing it again changes nothing.
func (s *story) reportOutsideTools(ctx context.Context) error {
	const daysInBatch, batches = 6, 5
	random := rand.New(rand.NewPCG(1, 1))
	for _, team := range teams {
		reporter, err := agents[slices.IndexFunc(agents, func(a *agent) bool { return a.team == team.slug })].actor(s.app.DB.Read(ctx))
		if err != nil {
			return err
		}
		for n := range batches {
			sent := s.until.AddDate(0, 0, -n*daysInBatch)
			batch := outside.Batch{ID: fmt.Sprint("demo-", n)}
			for _, tool := range outsideTools {
				if !slices.Contains(tool.teams, team.slug) {
					continue
				}
				for range tool.daily*daysInBatch - random.IntN(2*tool.daily) {
					batch.Uses = append(batch.Uses, outside.Use{
						Tool: tool.name, At: sent.Add(-time.Duration(random.Int64N(int64(daysInBatch * 24 * time.Hour)))),
						DurationMS: tool.typicalMS * math.Exp(random.NormFloat64()/2), Failed: random.Float64() < tool.failing,
					})
				}
			}
			s.clock.Set(sent)
			if _, err := s.app.Adoption.Report(ctx, reporter, "", batch); err != nil {
				return err
			}
		}
	}
	s.clock.Set(s.until)
	return s.linkOutsideTools(ctx)
}

func (s *story) linkOutsideTools(ctx context.Context) error {
	admin, err := personActor(s.app.DB.Read(ctx), adminEmail)
	for _, tool := range outsideTools {
		if err == nil && tool.replacedBy != "" {
			err = s.app.Adoption.Link(ctx, admin, "", tool.name, tool.replacedBy)
		}
	}
	return err
}
