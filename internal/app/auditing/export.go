package auditing

import (
	"bufio"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"time"

	"skillyard/internal/app/exporting"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/export"
	"skillyard/internal/fault"
	"skillyard/internal/query"
	"skillyard/internal/text"
)

// ContentTypes has the type of each format, which is also its extension.
var ContentTypes = map[string]string{"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl", "pdf": "application/pdf"}

// Export puts the entries that a filter lets through in a file, in the order of the chain.
func (s *Service) Export(ctx context.Context, actor authz.Actor, filter Filter, format string) (*exporting.File, error) {
	scope, err := s.scope(actor)
	if err != nil {
		return nil, err
	}
	parsed, err := s.parse(ctx, filter)
	if err != nil {
		return nil, err
	}
	write, known := map[string]func(db.Tx, io.Writer, authz.Scope, query.AuditFilter) error{"csv": writeEntries, "jsonl": writeRecords}[format]
	if !known {
		return nil, fault.Field("format", "The format is csv or jsonl. A PDF is made of a skill's calls.")
	}
	name := "skillyard-audit-" + s.Clock.Now().UTC().Format(time.DateOnly) + "." + format
	event := audit.Event{Action: "audit.export", Target: name, After: filter.fields()}
	return s.file(ctx, actor, name, format, event, func(tx db.Tx, w io.Writer) error { return write(tx, w, scope, parsed) })
}

// file makes an export, and gives it out once it is audited.
func (s *Service) file(ctx context.Context, actor authz.Actor, name, format string, event audit.Event, write func(db.Tx, io.Writer) error) (*exporting.File, error) {
	file, err := s.files.Spool(ctx, name, ContentTypes[format], func(tx db.Tx, w io.Writer) error {
		buffered := bufio.NewWriter(w)
		if err := write(tx, buffered); err != nil {
			return err
		}
		return buffered.Flush()
	})
	if err != nil {
		return nil, err
	}
	event.After["format"], event.After["bytes"] = format, file.Size
	if err := s.Record(ctx, actor, event); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func textColumns(names ...string) []export.Column {
	columns := make([]export.Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

func writeEntries(tx db.Tx, w io.Writer, scope authz.Scope, filter query.AuditFilter) error {
	return export.CSV(w, export.Table{
		Columns: textColumns("position", "id", "at", "kind", "actor", "actor_name", "address", "action", "team", "target", "before", "after", "hash"),
		Each: func(visit func([]any) error) error {
			return query.EachAuditLine(tx, scope, filter, func(l query.AuditLine) error {
				return visit([]any{
					strconv.FormatInt(l.Position, 10), strconv.FormatInt(l.ID, 10), l.At.UTC(), string(audit.KindOf(l.Action)), l.Actor, l.ActorName,
					l.Address, l.Action, l.Team, l.Target, jsonOf(l.Before), jsonOf(l.After), hex.EncodeToString(l.Hash),
				})
			})
		},
	})
}

func jsonOf(fields audit.Fields) string {
	if len(fields) == 0 {
		return ""
	}
	written, _ := json.Marshal(fields) // It was read from JSON.
	return text.PlainJSON(string(written))
}

// writeRecords leaves each record as it was hashed, at the end of its line, so that the file alone can be rechecked.
func writeRecords(tx db.Tx, w io.Writer, scope authz.Scope, filter query.AuditFilter) error {
	return query.EachAuditRecord(tx, scope, filter, func(r query.AuditRecord) error {
		team, _ := json.Marshal(r.Team) // Strings always encode.
		_, err := fmt.Fprintf(w, `{"position":%d,"previous":"%x","hash":"%x","team":%s,"record":%s}`+"\n", r.Position, r.Previous, r.Hash, team, r.Record)
		return err
	})
}
