package privacy

import (
	"context"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

const (
	maxDays = 3650
	// CacheSweepEvery is how often each replica runs ExpireCached.
	CacheSweepEvery = time.Minute
	// maxBatches bounds one run for a classification, so that a backlog does not keep the job for hours.
	maxBatches = 2000
)

// Retention is how many days payloads are kept, by classification. Restricted data has none to keep.
type Retention struct {
	Public, Internal, Confidential int
	// RecordMonths is how long a month's call records outlast it, or zero for good. Nil leaves it as it is.
	RecordMonths *int
	// RecordsFrom is when the oldest call that can still have a record began. It is zero until records are dropped, and cannot be set.
	RecordsFrom time.Time
}

func (r *Retention) byClass() map[manifest.Classification]*int {
	return map[manifest.Classification]*int{manifest.Public: &r.Public, manifest.Internal: &r.Internal, manifest.Confidential: &r.Confidential}
}

type rule struct {
	Classification manifest.Classification
	Days           int
	SweptTo        uuid.UUID
}

func (r rule) oldest(now time.Time) time.Time {
	return now.Add(-time.Duration(r.Days) * 24 * time.Hour)
}

func readRules(tx db.Tx) (rules []rule, err error) {
	err = tx.Table("payload_retention").Order("days").Scan(&rules).Error
	return rules, err
}

// Retention is for anyone who may call a skill to know.
func (s *Service) Retention(ctx context.Context, actor authz.Actor) (r Retention, err error) {
	if err := s.Authorize(actor, authz.ReadCatalog, authz.Org()); err != nil {
		return r, err
	}
	records, err := calls.ReadRetention(s.DB.Read(ctx))
	if err != nil {
		return r, err
	}
	r.RecordMonths, r.RecordsFrom = &records.Months, records.KeptFrom
	rules, err := readRules(s.DB.Read(ctx))
	for _, rule := range rules {
		if days := r.byClass()[rule.Classification]; days != nil {
			*days = rule.Days
		}
	}
	return r, err
}

// SetRetention applies to past calls too, from the job's next run.
func (s *Service) SetRetention(ctx context.Context, actor authz.Actor, r Retention) error {
	if err := s.Authorize(actor, authz.ManagePrivacy, authz.Org()); err != nil {
		return err
	}
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := ch.Lock("payload retention"); err != nil {
			return err
		}
		rules, err := readRules(ch.Tx)
		if err != nil {
			return err
		}
		event := audit.Event{Action: "retention.set", Target: "payloads", Before: audit.Fields{}, After: audit.Fields{}}
		for _, rule := range rules {
			days, field := r.byClass()[rule.Classification], string(rule.Classification)+"_days"
			if days == nil {
				continue
			}
			if *days < 1 || *days > maxDays {
				return fault.Field(field, "Keep %s payloads for 1 to %d days.", rule.Classification, maxDays)
			}
			event.Before[field], event.After[field] = rule.Days, *days
			if err := ch.Exec("UPDATE payload_retention SET days = ? WHERE classification = ?", *days, rule.Classification).Error; err != nil {
				return err
			}
		}
		if r.RecordMonths != nil {
			if err := setRecordMonths(ch.Tx, *r.RecordMonths, event); err != nil {
				return err
			}
		}
		return ch.Audit(event)
	})
}

// Expire removes the payloads whose time is up, a batch to a transaction, from where it last stopped.
func (s *Service) Expire(ctx context.Context) error {
	rules, err := readRules(s.DB.Read(ctx))
	for _, r := range rules {
		for i, more := 0, true; more && err == nil && i < maxBatches; i++ {
			err = s.DB.Tx(ctx, func(tx db.Tx) (err error) {
				more, err = expireBatch(tx, r.Classification, s.Clock.Now())
				return err
			})
		}
	}
	return err
}

func expireBatch(tx db.Tx, class manifest.Classification, now time.Time) (more bool, err error) {
	// Read for each batch, so that a time that was shortened by mistake can be taken back.
	var r rule
	if err := tx.Raw("SELECT * FROM payload_retention WHERE classification = ? FOR UPDATE", class).Scan(&r).Error; err != nil {
		return false, err
	}
	var batch []struct {
		ID             uuid.UUID
		Classification manifest.Classification
		Sensitive      bool
	}
	// A trace that begins with "removed" has no payloads left.
	err = tx.Raw(`
		WITH batch AS (SELECT id, version_id, trace FROM calls WHERE id > ? AND id < ? ORDER BY id LIMIT ?),
		classes AS MATERIALIZED (SELECT id, readable(manifest) #>> '{security,data_classification}' AS classification
			FROM skill_versions WHERE id IN (SELECT version_id FROM batch))
		SELECT batch.id, CASE WHEN starts_with(trace, '{"removed"') THEN '' ELSE coalesce(classification, 'restricted') END AS classification,
			coalesce(strpos(trace, '"sensitive":true') > 0, false) AS sensitive
		FROM batch LEFT JOIN classes ON classes.id = version_id ORDER BY batch.id`, r.SweptTo, gateway.NewCallID(r.oldest(now)), batchSize).Scan(&batch).Error
	if err != nil || len(batch) == 0 {
		return false, err
	}
	var due []uuid.UUID
	for _, call := range batch {
		// A backup's call is as sensitive as the call that asked it.
		if call.Sensitive && call.Classification != "" && !call.Classification.Sensitive() {
			call.Classification = manifest.Confidential
		}
		if call.Classification == class {
			due = append(due, call.ID)
		}
	}
	if err := removePayloads(tx, due, gateway.Expired); err != nil {
		return false, err
	}
	return len(batch) == batchSize, tx.Exec("UPDATE payload_retention SET swept_to = ? WHERE classification = ?", batch[len(batch)-1].ID, class).Error
}

// ExpireCached drops from this replica's cache the results whose time would be up before its next run.
func (s *Service) ExpireCached(ctx context.Context) error {
	rules, err := readRules(s.DB.Read(ctx))
	oldest := map[manifest.Classification]time.Time{}
	for _, r := range rules {
		oldest[r.Classification] = r.oldest(s.Clock.Now().Add(CacheSweepEvery))
	}
	s.gateway.ForgetOlder(oldest)
	return err
}
