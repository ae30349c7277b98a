package privacy

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"skillyard/internal/app/exporting"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/export"
	"skillyard/internal/fault"
)

// LogName is the file that lists the calls for restricted data.
const LogName = "privacy_audit_log.csv"

var logColumns = strings.Fields("timestamp call_id skill version team caller_id caller end_user purpose consent_id outcome error_code authorized_by")

// Log lists the calls to restricted skills from one day to another (UTC, both included; either may be empty),
// oldest first. The file is whole before any of it is sent.
func (s *Service) Log(ctx context.Context, actor authz.Actor, from, to string) (*exporting.File, error) {
	if err := s.Authorize(actor, authz.ReadAudit, authz.Org()); err != nil {
		return nil, err
	}
	first, badFirst := parseDay("from", from, time.Unix(0, 0))
	last, badLast := parseDay("to", to, s.Clock.Now())
	if err := errors.Join(badFirst, badLast); err != nil {
		return nil, fault.From(err)
	}
	if to != "" && last.Before(first) {
		return nil, fault.Field("to", "The last day is before the first.")
	}
	if from != "" {
		if err := calls.RequireKept(s.DB.Read(ctx), "from", first); err != nil {
			return nil, err
		}
	}
	spool, err := os.CreateTemp(s.dataFolder, "privacy-log-")
	if err != nil {
		return nil, err
	}
	file := &exporting.File{Name: LogName, ContentType: "text/csv; charset=utf-8", ReadCloser: spool}
	// Unlinked at once, it goes when it is closed or the server dies.
	err = errors.Join(os.Remove(spool.Name()), export.PlainCSV(spool, logTable(s.DB.Read(ctx), first, last.AddDate(0, 0, 1))))
	if err == nil {
		file.Size, _ = spool.Seek(0, io.SeekCurrent) // An open file always seeks.
		_, _ = spool.Seek(0, io.SeekStart)
		err = s.Record(ctx, actor, audit.Event{Action: "privacy_log.export", Target: LogName, After: audit.Fields{"from": from, "to": to}})
	}
	if err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	return file, nil
}

func parseDay(field, written string, otherwise time.Time) (time.Time, error) {
	if written == "" {
		return otherwise, nil
	}
	day, err := time.Parse(time.DateOnly, strings.TrimSpace(written))
	if err != nil {
		return day, fault.Field(field, "Write the day in %q as 2026-12-31.", field)
	}
	return day, nil
}

// logTable has the calls that were refused before a version was chosen too.
func logTable(tx db.Tx, from, until time.Time) export.Table {
	table := export.Table{}
	for _, name := range logColumns {
		table.Columns = append(table.Columns, export.Column{Name: name})
	}
	table.Each = func(visit func([]any) error) error {
		rows, err := tx.Raw(`
			WITH restricted AS MATERIALIZED (SELECT id, skill_id, version FROM skill_versions WHERE readable(manifest) #>> '{security,data_classification}' = 'restricted')
			SELECT to_char(c.started_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), c.id::text, s.name, v.version, t.slug,
				coalesce('agent:' || c.agent_id, 'user:' || u.email, 'system'), coalesce(a.name, u.name), encode(c.end_user, 'hex'),
				c.purpose, c.consent_id, c.outcome, c.error ->> 'code', c.authorized_by
			FROM calls c JOIN skills s ON s.id = c.skill_id JOIN teams t ON t.id = c.team_id LEFT JOIN restricted v ON v.id = c.version_id
				LEFT JOIN agents a ON a.id = c.agent_id LEFT JOIN users u ON u.id = c.user_id
			WHERE c.skill_id = ANY(ARRAY(SELECT skill_id FROM restricted)) AND (v.id IS NOT NULL OR c.version_id IS NULL)
				AND c.id >= ? AND c.id < ?
			ORDER BY c.id`, calls.LowestID(from), calls.LowestID(until)).Rows()
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }()
		row, into := make([]any, len(logColumns)), make([]any, len(logColumns))
		for i := range row {
			into[i] = &row[i]
		}
		for rows.Next() {
			if err := rows.Scan(into...); err != nil {
				return err
			}
			if err := visit(row); err != nil {
				return err
			}
		}
		return rows.Err()
	}
	return table
}
