package releasing

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/gateway"
	"skillyard/internal/rollout"
)

const shownDifferences = 10

// Shadow is how a version compared in its latest runs in shadow.
type Shadow struct {
	Version *catalog.Version
	Runs    int
	Found   map[gateway.Finding]int
	// The median times of the shadow, and of the version that answered.
	Took, AnswerTook time.Duration
	// Differences are the commonest.
	Differences []Difference
}

// Difference is the runs that differed in one way.
type Difference struct {
	Finding gateway.Finding
	Detail  string
	Runs    int
	// CallID is the latest call on which it was seen.
	CallID uuid.UUID
}

// Shadow sums up a version's runs in shadow for those who may release it.
func (s *Service) Shadow(ctx context.Context, actor authz.Actor, name, number string) (shadow Shadow, err error) {
	tx := s.DB.Read(ctx)
	listing, err := s.SkillFor(tx, actor, authz.Release, name)
	if err != nil {
		return shadow, err
	}
	if shadow.Version, err = core.VersionOf(listing, number); err != nil {
		return shadow, err
	}
	runs, err := rollout.ShadowRuns(tx, shadow.Version.ID)
	shadow.sum(runs)
	return shadow, err
}

func (s *Shadow) sum(runs []rollout.ShadowRun) {
	s.Runs, s.Found = len(runs), map[gateway.Finding]int{}
	var took, answerTook []time.Duration
	for _, run := range runs {
		finding := gateway.Finding(run.Finding)
		s.Found[finding]++
		if finding != gateway.UnfitInput {
			took, answerTook = append(took, run.Took), append(answerTook, run.AnswerTook)
		}
		if i := slices.IndexFunc(s.Differences, func(d Difference) bool { return d.Finding == finding && d.Detail == run.Detail }); i >= 0 {
			s.Differences[i].Runs++
		} else if finding != gateway.SameAnswer {
			s.Differences = append(s.Differences, Difference{finding, run.Detail, 1, run.CallID})
		}
	}
	slices.SortStableFunc(s.Differences, func(a, b Difference) int { return cmp.Compare(b.Runs, a.Runs) })
	s.Differences = s.Differences[:min(len(s.Differences), shownDifferences)]
	s.Took, s.AnswerTook = median(took), median(answerTook)
}

func median(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return times[len(times)/2]
}
