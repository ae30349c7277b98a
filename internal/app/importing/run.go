package importing

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"skillyard/internal/app/core"
	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/bundle"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
)

const (
	// A batch shares one commit and one drop of the caches. Its savepoints stay within the 64 that PostgreSQL tracks cheaply.
	batchSize = 50
	// checkTime ends a batch of costly schemas early, and jobTime a job, well within the queue's limit on one.
	checkTime = 5 * time.Second
	jobTime   = 20 * time.Second
)

// Run is the job that publishes an import's queued tools.
type Run struct {
	ImportID int64 `json:"import_id"`
}

// Kind implements queue.Job.
func (Run) Kind() string { return "run_import" }

// Slow implements queue.SlowJob.
func (Run) Slow() {}

// Work publishes batches for a while, and leaves the rest to another job.
func (s *Service) Work(ctx context.Context, job Run) error {
	for began := time.Now(); time.Since(began) < jobTime; {
		if more, err := s.publishBatch(ctx, job.ImportID); !more {
			return err
		}
	}
	return s.QuietChange(ctx, authz.System(), func(ch *core.Change) error { return ch.Enqueue(job) })
}

// checked is a queued tool with the skill that it makes, or the reason why it makes none.
type checked struct {
	Tool
	skill   manifest.Skill
	refusal string
}

// publishBatch publishes some queued tools in one commit, which also takes them off the queue. So a run
// that is cut off, or that two replicas take up, doubles nothing.
func (s *Service) publishBatch(ctx context.Context, id int64) (more bool, err error) {
	tx := s.DB.Read(ctx)
	var i Import
	if err := tx.Omit("document").Limit(1).Find(&i, id).Error; err != nil || i.ID == 0 {
		return false, err
	}
	stored, _ := s.turns.LoadOrStore(i.TeamID, semaphore.NewWeighted(1))
	turn := stored.(*semaphore.Weighted)
	if err := turn.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer turn.Release(1)
	var tools []Tool
	if err := tx.Order("id").Limit(batchSize).Find(&tools, "import_id = ? AND queued IS NOT NULL", id).Error; err != nil || len(tools) == 0 {
		return false, err
	}
	userID := tools[0].Queued.UserID
	tools = slices.DeleteFunc(tools, func(t Tool) bool { return t.Queued.UserID != userID })
	user, err := identity.UserByID(tx, userID)
	if err != nil {
		return false, err
	}
	// With the rights that they hold now.
	actor, err := core.PersonActor(tx, user)
	if err != nil {
		return false, err
	}
	batch, err := s.checkBatch(ctx, actor, &i, tools)
	if err == nil {
		err = s.Change(ctx, actor, func(ch *core.Change) error { return s.commitBatch(ch, &i, batch) })
	}
	return err == nil, err
}

func (s *Service) checkBatch(ctx context.Context, actor authz.Actor, i *Import, tools []Tool) (batch []checked, err error) {
	tx := s.DB.Read(ctx)
	team, err := identity.TeamByID(tx, i.TeamID)
	if err != nil {
		return nil, err
	}
	named, err := i.namedTools(tx)
	if err != nil {
		return nil, err
	}
	names, began := byKey(named), time.Now()
	batch = make([]checked, 0, len(tools))
	var checking errgroup.Group
	checking.SetLimit(checkedAtOnce)
	for n := 0; n < len(tools) && time.Since(began) < checkTime; n++ {
		batch = append(batch, checked{Tool: tools[n]})
		one := &batch[n]
		if one.SkillID == nil {
			one.Name = names[one.Key].Name
		}
		checking.Go(func() (err error) {
			one.skill, err = s.admit(ctx, actor, team, one.Tool)
			one.refusal, err = reasonOf(err)
			return err
		})
	}
	return batch, checking.Wait()
}

func (s *Service) admit(ctx context.Context, actor authz.Actor, team identity.Team, t Tool) (_ manifest.Skill, err error) {
	var files bundle.Files
	switch {
	case !s.Policy.Allows(actor, authz.Publish, authz.Team(team.ID)):
		err = fault.New(fault.Forbidden, "%s asked for it, but may no longer publish for this team.", actor.Name)
	case t.SkillID == nil:
		files, err = t.Candidate.FirstVersion(t.Name, t.Queued.Terms)
	default:
		files, _, err = nextVersion(s.DB.Read(ctx), team.ID, t)
	}
	if err != nil {
		return manifest.Skill{}, err
	}
	return s.config.Publishing.AdmitOne(ctx, team, files)
}

func (s *Service) commitBatch(ch *core.Change, i *Import, batch []checked) error {
	if err := errors.Join(i.lock(ch.Tx), catalog.Lock(ch.Tx)); err != nil {
		return err
	}
	closed, err := reasonOf(identity.NeedOpen(ch.Tx, i.TeamID))
	if err != nil {
		return err
	}
	now, err := i.tools(ch.Tx)
	if err != nil {
		return err
	}
	var names, taken []string
	for _, one := range batch {
		names = append(names, manifest.NameKey(one.Name))
	}
	if err := ch.Table("skills").Where("name_key IN ?", names).Pluck("name_key", &taken).Error; err != nil {
		return err
	}
	current := byKey(now)
	for _, one := range batch {
		if t := current[one.Key]; t.Queued == nil || *t.Queued != *one.Queued || t.Digest != one.Digest || t.PublishedDigest != one.PublishedDigest {
			continue
		}
		// A name that was taken since the check leaves its tool queued, to get a prefix in the next batch.
		if slices.Contains(taken, manifest.NameKey(one.Name)) {
			continue
		}
		done, columns := Tool{ID: one.ID, Failure: cmp.Or(closed, one.refusal)}, []string{"queued", "failure"}
		if done.Failure == "" {
			listing, err := publishing.AddOneOfMany(ch, i.TeamID, one.skill, one.Queued.Promote)
			if err == nil {
				done.SkillID, done.Version, done.Published, done.PublishedDigest = &listing.ID, one.skill.Manifest.Version, one.Candidate, one.Digest
				columns = append(columns, "skill_id", "version", "published", "published_digest", "offer")
			} else if done.Failure, err = reasonOf(err); err != nil {
				s.Log.Error("an imported skill was not stored", "import", i.ID, "skill", one.skill.Manifest.Name, "error", err)
				done.Failure = "The server could not store it. Its log says why."
			}
		}
		if err := ch.Select(columns).Updates(&done).Error; err != nil {
			return err
		}
	}
	return nil
}
