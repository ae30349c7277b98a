package sources

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/notify"
	"skillyard/internal/text"
)

const (
	maxReason = 600
	maxTitle  = 300
)

// sync must hold the source's lock. Cut off and run again, it doubles nothing.
func (s *Service) sync(ctx context.Context, id int64, saved bool) error {
	tx := s.DB.Read(ctx)
	var before Source
	if err := named(tx, "results").Limit(1).Find(&before, "id = ?", id).Error; err != nil || before.ID == 0 || !saved && !s.due(before) {
		return err
	}
	// Before it is read, so that a webhook which comes meanwhile makes it due again. A long interval is
	// granted only afterwards, or a push whose sync failed or was cut off would wait for all of it.
	began, interval := s.Clock.Now(), before.Settings.Interval(before.Kind)
	retry := began.Add(min(interval, pollEvery[before.Kind]))
	if err := tx.Model(&Source{ID: id}).Update("next_sync_at", retry).Error; err != nil {
		return err
	}
	after := before
	after.Answered, after.Failure = before.Asked, ""
	switch err := s.read(ctx, &after, before.Asked > before.Answered); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		after.Failure = s.reasonOf(id, err)
	default:
		after.SyncedAt = new(s.Clock.Now())
	}
	return s.QuietChange(ctx, authz.System(), func(ch *core.Change) error {
		if after.Failure == "" && after.Revision != "" && interval > pollEvery[before.Kind] {
			if err := ch.Model(&Source{ID: id}).Where("next_sync_at = ?", retry).Update("next_sync_at", began.Add(interval)).Error; err != nil {
				return err
			}
		}
		columns := []string{"answered", "failure", "synced_at", "revision", "last_commit"}
		if !slices.Equal(before.Results, after.Results) {
			columns = append(columns, "results", "failed")
		}
		stored := ch.Select(columns).Updates(&after)
		if stored.Error != nil || stored.RowsAffected == 0 {
			return stored.Error
		}
		return s.tell(ch, before, after)
	})
}

// read publishes what has changed, and notes in source how each skill stands.
func (s *Service) read(ctx context.Context, source *Source, everything bool) error {
	actor, err := s.publisher(s.DB.Read(ctx), *source)
	if err != nil {
		return err
	}
	o := source.Settings
	secrets, err := s.secrets(ctx, source.TeamID, o.TokenSecret, o.AccessKeySecret, o.SecretKeySecret)
	if err != nil {
		return err
	}
	from, err := s.open(ctx, *source, secrets)
	if err != nil {
		return err
	}
	if !everything {
		if revision, err := from.Revision(ctx); err != nil || revision == source.Revision {
			return err
		}
	}
	snapshot, err := from.Fetch(ctx)
	if err != nil {
		return err
	}
	s.publishAll(ctx, actor, source, snapshot, everything)
	return nil
}

func (s *Service) reasonOf(id int64, err error) string {
	if f := fault.From(err); f.Code != fault.Internal {
		return text.Clip(f.Message, maxReason)
	}
	s.Log.Error("a sync failed", "source", id, "error", err)
	return "The server failed, and will try again. Its log says why."
}

// ports differ between two tries that fail for the same cause.
var ports = regexp.MustCompile(`:\d+`)

// tell sends one message for the failures that the last sync did not have.
func (s *Service) tell(ch *core.Change, before, after Source) error {
	told := map[[2]string]bool{}
	for _, r := range before.Results {
		told[[2]string{r.Path, r.Reason}] = true
	}
	fresh := slices.DeleteFunc(slices.Clone(after.Results), func(r Result) bool { return r.Outcome != Failed || told[[2]string{r.Path, r.Reason}] })
	var title string
	switch address := text.Clip(after.Address, 100); {
	case after.Failure != "" && ports.ReplaceAllString(after.Failure, "") != ports.ReplaceAllString(before.Failure, ""):
		title = fmt.Sprintf("The source %s cannot be synced. %s", address, after.Failure)
	case len(fresh) == 1:
		title = fmt.Sprintf("%s in %s was not published. %s", fresh[0].Path, address, fresh[0].Reason)
	case len(fresh) > 1:
		title = fmt.Sprintf("%s and %d more in %s were not published.", fresh[0].Path, len(fresh)-1, address)
	default:
		return nil
	}
	people, err := ch.MembersWhoMay(after.TeamID, authz.ManageSources)
	if err != nil {
		return err
	}
	// An administrator may have linked it without being in the team.
	if _, err := s.publisher(ch.Tx, after); err == nil && !slices.Contains(people, after.UserID) {
		people = append(people, after.UserID)
	}
	return ch.NotifyInTeam(after.TeamID, people, notify.Message{
		Kind: "source.failed", Title: text.Clip(title, maxTitle), Link: fmt.Sprintf("/teams/%s/sources/%d", after.Team, after.ID),
	})
}
