package billing

import (
	"context"
	"io"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/query"
)

// ExportRequest says what to export. Left empty, it is this month, every team that the reader
// may see, and CSV.
type ExportRequest struct{ Month, Team, Format string }

// File is an export that has been allowed and is ready to be streamed.
type File struct {
	// Name is plain ASCII, safe in a header.
	Name        string
	ContentType string
	// Write streams the file. If it fails part way, break the connection, so that half a bill
	// cannot pass for a whole one.
	Write func(io.Writer) error
}

// Export prepares a month's charges, with a row for each day, team, agent, skill and version.
func (s *Service) Export(ctx context.Context, actor authz.Actor, request ExportRequest) (File, error) {
	scope, err := s.readable(ctx, actor, request.Team)
	if err != nil {
		return File{}, err
	}
	period, err := s.period(ctx, request.Month)
	if err != nil {
		return File{}, err
	}
	if request.Format != "" && !strings.EqualFold(request.Format, "csv") {
		return File{}, fault.Field("format", "There is no format %.20q. The one format is csv.", request.Format)
	}
	name := "skillyard-charges-" + period.Month.String()
	if request.Team != "" {
		name += "-" + strings.ToLower(request.Team)
	}
	return File{Name: name + ".csv", ContentType: "text/csv; charset=utf-8", Write: func(w io.Writer) error {
		return writeCSV(w, period, func(visit func(query.ChargeRow) error) error {
			return query.EachChargeRow(s.DB.Read(ctx), scope, period.Month, visit)
		})
	}}, nil
}
