package demo

import (
	"context"
	"time"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/paging"
)

// searchInVain has several teams look for what the catalogue lacks. It is no step of the story, since
// a search is not audited, and doing it again changes nothing.
func (s *story) searchInVain(ctx context.Context) error {
	for i, words := range []string{"geocode postcodes", "transcribe voicemail", "payroll deductions"} {
		s.clock.Set(s.until.Add(-time.Duration(1+19*i) * time.Hour))
		for _, team := range teams[i:] {
			actor, err := personActor(s.app.DB.Read(ctx), ownerOf(team.slug))
			if err != nil {
				return err
			}
			if _, err := s.app.Marketplace.Search(ctx, actor, marketplace.Search{Words: words}, paging.Request{}); err != nil {
				return err
			}
		}
	}
	s.clock.Set(s.until)
	return s.app.Marketplace.Learn(ctx)
}
