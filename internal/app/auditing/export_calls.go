package auditing

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"skillyard/internal/app/exporting"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/export"
	"skillyard/internal/export/pdf"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/query"
	"skillyard/internal/text"
)

// CallsRequest asks for all calls to a skill. From and To are days in UTC, both included.
type CallsRequest struct{ Skill, From, To, Format string }

// shownOfHash is how many hex digits of an end user's hash a PDF has room for.
const shownOfHash = 16

// ExportCalls puts every call to a skill over a period in a file, with its agent, end user and authorising rule.
func (s *Service) ExportCalls(ctx context.Context, actor authz.Actor, request CallsRequest) (*exporting.File, error) {
	if err := cmp.Or(s.mayRead(actor), s.Authorize(actor, authz.ReadCalls, authz.Org())); err != nil {
		return nil, err
	}
	from, until, err := parseDays(request.From, request.To)
	if err != nil {
		return nil, err
	}
	if from.IsZero() || until.IsZero() {
		return nil, fault.Field("from", "Give the first day and the last, as from and to.")
	}
	if err := calls.RequireKept(s.DB.Read(ctx), "from", from); err != nil {
		return nil, err
	}
	skill, err := text.Required("skill", request.Skill, maxFilter)
	if err != nil {
		return nil, err
	}
	listing, err := s.SkillFor(s.DB.Read(ctx), actor, authz.ReadCatalog, skill)
	if err != nil {
		return nil, err
	}
	report := callReport{
		scope: query.CallScope{Teams: s.Policy.Scope(actor, authz.ReadCalls)}, filter: query.CallFilter{Skill: listing.Name, From: from, Until: until},
		by: actor.Name, now: s.Clock.Now().UTC(),
	}
	write, known := map[string]func(db.Tx, io.Writer) error{"pdf": report.writePDF, "csv": report.writeCSV, "jsonl": report.writeLines}[request.Format]
	if !known {
		return nil, fault.Field("format", "The format is pdf, csv or jsonl.")
	}
	first, last := from.Format(time.DateOnly), report.lastDay().Format(time.DateOnly)
	event := audit.Event{Action: "audit.export_calls", TeamID: listing.TeamID, Target: listing.Name, After: audit.Fields{"from": first, "to": last}}
	return s.file(ctx, actor, fmt.Sprintf("skillyard-calls-%s-%s-to-%s.%s", listing.Name, first, last, request.Format), request.Format, event, write)
}

type callReport struct {
	scope  query.CallScope
	filter query.CallFilter
	by     string
	now    time.Time
}

func (r callReport) lastDay() time.Time { return r.filter.Until.AddDate(0, 0, -1) }

func (r callReport) table(tx db.Tx) export.Table {
	columns := textColumns("skill", "version", "call_id", "at", "team", "caller_id", "caller", "end_user", "purpose", "consent_id", "authorized_by", "outcome", "error_code")
	return export.Table{Columns: append(columns, export.Column{Name: "cost", Kind: export.Money}), Each: func(visit func([]any) error) error {
		return query.EachAuditedCall(tx, r.scope, r.filter, func(c query.AuditedCall) error {
			return visit([]any{
				r.filter.Skill, c.Version, c.ID, c.StartedAt.UTC(), c.Team, c.CallerID, c.Caller, c.EndUser, c.Purpose, c.ConsentID, c.AuthorizedBy, c.Outcome, c.ErrorCode, c.Cost,
			})
		})
	}}
}

func (r callReport) writeCSV(tx db.Tx, w io.Writer) error { return export.CSV(w, r.table(tx)) }

func (r callReport) writeLines(tx db.Tx, w io.Writer) error {
	table, out, line := r.table(tx), json.NewEncoder(w), map[string]string{}
	return table.Each(func(row []any) error {
		for i, column := range table.Columns {
			line[column.Name] = column.Format(row[i])
		}
		return out.Encode(line)
	})
}

func (r callReport) writePDF(tx db.Tx, w io.Writer) error {
	var rows [][]any
	var total money.Amount
	decimals := 2
	err := query.EachAuditedCall(tx, r.scope, r.filter, func(c query.AuditedCall) error {
		if len(rows) == pdf.MaxRows {
			return fault.Field("format", "A PDF holds at most %d calls, and this period has more. Choose a shorter one, or CSV or JSON Lines.", pdf.MaxRows)
		}
		_, fraction, _ := strings.Cut(c.Cost.String(), ".")
		total, decimals = total+c.Cost, max(decimals, len(fraction))
		rows = append(rows, []any{
			c.StartedAt.UTC().Format(time.DateTime), c.ID, c.Version, c.Team, strings.TrimSpace(c.Caller + " (" + c.CallerID + ")"),
			cmp.Or(c.EndUser[:min(len(c.EndUser), shownOfHash)], "none"), c.AuthorizedBy, strings.TrimSpace(c.Outcome + " " + c.ErrorCode), c.Cost,
		})
		return nil
	})
	if err != nil {
		return err
	}
	head, currency, err := r.heading(tx, len(rows))
	if err != nil {
		return err
	}
	document := pdf.New(head.Title, r.now, true)
	document.Begin(head)
	document.Table("Calls, oldest first", []export.Column{
		{Label: "Time", Width: 11}, {Label: "Call", Width: 19}, {Label: "Version", Width: 8}, {Label: "Team", Width: 12}, {Label: "Agent or person", Width: 21},
		{Label: "End user", Width: 17}, {Label: "Authorised by", Width: 22}, {Label: "Outcome", Width: 16}, {Label: currency, Kind: export.Money, Width: 8},
	}, decimals, rows, []any{"Total", nil, nil, nil, nil, nil, nil, nil, total})
	document.Note("An end user is shown by the start of the hash that is stored in place of their id. " +
		"Requests that were turned away before they became calls are refusals in the audit log.")
	return document.Write(w)
}

func (r callReport) heading(tx db.Tx, count int) (head pdf.Head, currency string, err error) {
	organisation, err := identity.GetOrganisation(tx)
	if err != nil {
		return head, "", err
	}
	settings, err := ledger.ReadSettings(tx)
	if err != nil {
		return head, "", err
	}
	chain, err := audit.ReadHead(tx)
	period := pdf.Dates(r.filter.From, r.lastDay())
	return pdf.Head{
		Issuer: organisation.Name, Title: "Calls to " + r.filter.Skill, Footer: r.filter.Skill + " · " + period,
		Facts: [][2]string{
			{"Period", period + ", UTC"}, {"Calls", fmt.Sprint(count)}, {"Made", r.now.Format("2 January 2006, 15:04") + " by " + r.by}, {"Chain's head", chain.String()},
		},
	}, settings.Currency, err
}
