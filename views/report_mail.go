package views

import (
	"context"
	"fmt"
	"strings"

	"github.com/a-h/templ"

	"skillyard/internal/app/reporting"
	"skillyard/internal/notify"
	"skillyard/internal/text"
	"skillyard/views/ui"
)

// mostMailedRows keeps a mail under the size at which mail programs cut it off.
const mostMailedRows = 20

// ReportMail writes a reader's copy of a report as HTML and as text. origin starts its links.
func ReportMail(ctx context.Context, r reporting.Report, origin string) (notify.Mail, error) {
	sections := reportSections(ctx, r, mostMailedRows)
	var html strings.Builder
	err := reportLetter(r, sections, origin).Render(ctx, &html)
	return notify.Mail{
		Subject: fmt.Sprintf("%s: %s", ReportTitle(r), ReportHeadline(r)),
		Text:    reportText(r, sections, origin), HTML: html.String(),
	}, err
}

// reportText uses lists, since columns do not line up in the fonts that most people read mail in.
func reportText(r reporting.Report, sections []reportSection, origin string) string {
	var out strings.Builder
	line := func(indent, words string) { out.WriteString(indent + text.OneLine(words) + "\n") }
	line("", ReportTitle(r))
	line("", reportLead(r))
	line("", ReportHeadline(r))
	for _, s := range sections {
		line("\n", s.title)
		line("", strings.Repeat("-", len(s.title)))
		if len(s.rows) == 0 {
			line("", s.empty)
		} else if s.lead != "" {
			line("", s.lead)
		}
		for _, row := range s.rows {
			line("* ", row[0].plain())
			for i, cell := range row[1:] {
				line("  ", s.columns[i+1].Label+": "+cell.plain())
			}
		}
		if s.more > 0 {
			line("", "And "+ui.Count(s.more)+" more.")
		}
	}
	fmt.Fprintf(&out, "\nOpen this report: %s%s\nSchedule and recipients: %s%s\n", origin, ReportURL(r.ID), origin, ReportsURL(r.Subject.Slug))
	return out.String()
}

func (c reportCell) plain() string {
	if c.note == "" {
		return c.text
	}
	return c.text + " (" + c.note + ")"
}

// Mail programs take neither style sheets nor custom properties, so the portal's light colours are spelt out here.
var mailTones = map[ui.Tone]string{
	ui.Neutral: "color:#484a55;background:#eeede8", ui.Accent: "color:#3040c4;background:#eef0fd",
	ui.Good: "color:#146c3c;background:#e6f5ec", ui.Warn: "color:#855200;background:#fdf3dc", ui.Bad: "color:#b3261e;background:#fdecea",
}

func mailBadge(tone ui.Tone) templ.Attributes {
	return templ.Attributes{"style": "display:inline-block;padding:1px 7px;border-radius:5px;font-size:12px;font-weight:600;white-space:nowrap;" + mailTones[tone]}
}

func (s reportSection) mailCell(column int, style string) templ.Attributes {
	switch {
	case s.numeric(column):
		style += ";text-align:right;white-space:nowrap;padding-left:12px"
	case column > 0:
		style += ";text-align:left;padding-left:12px"
	default:
		style += ";text-align:left;word-break:break-word"
	}
	return templ.Attributes{"style": style}
}
