package views

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"skillyard/internal/alert"
	"skillyard/internal/app/reporting"
	"skillyard/internal/catalog"
	"skillyard/views/ui"
)

// reportSection is one part of a report, laid out once for the page, the HTML mail and the text mail.
type reportSection struct {
	title, lead string
	// empty stands in for the table if there are no rows.
	empty   string
	columns []ui.Column
	rows    [][]reportCell
	// more counts the rows that were left out.
	more int
}

// reportCell is words, with a note below. It links to path if it has one, and is a badge if it has a tone.
type reportCell struct {
	text, note, path string
	tone             ui.Tone
}

func (s *reportSection) add(cells ...reportCell) { s.rows = append(s.rows, cells) }

func (s reportSection) numeric(column int) bool {
	return s.columns[column] == ui.Number(s.columns[column].Label)
}

func skillCell(about reporting.About, tab, note string) reportCell {
	return reportCell{text: about.Skill, path: SkillURL(about.Skill) + tab, note: note}
}

func reportSections(ctx context.Context, r reporting.Report, mostRows int) (sections []reportSection) {
	switch r.Cadence {
	case reporting.Daily:
		sections = []reportSection{healthChangesSection(r), openAlertsSection(r), releasesSection(r)}
	case reporting.Weekly:
		sections = []reportSection{trendSection(ctx, r), failuresSection(r), unusedSection(r)}
	case reporting.Monthly:
		sections = []reportSection{winnersSection(r, catalog.Steadiest), winnersSection(r, catalog.Easiest), estimatesSection(r)}
	}
	for i, s := range sections {
		if len(s.rows) > mostRows {
			sections[i].rows, sections[i].more = s.rows[:mostRows], len(s.rows)-mostRows
		}
	}
	return sections
}

const reportMoment = "Jan 2, 15:04"

func healthChangesSection(r reporting.Report) reportSection {
	s := reportSection{
		title: "Largest changes in health", lead: "The score of the last 24 hours, from 0 to 1, against the 24 before.",
		empty:   "No score moved, among the skills with enough calls on both days.",
		columns: []ui.Column{ui.Text("Skill"), ui.Text("Health"), ui.Number("Change")},
	}
	for _, c := range r.HealthChanges {
		s.add(skillCell(c.About, "/health", ui.Plural(c.Calls, "call")), reportCell{text: ui.HealthWord(c.Grade), tone: ui.HealthTone(c.Grade)},
			reportCell{text: withSign("%+.2f", (math.Round(100*c.After)-math.Round(100*c.Before))/100), note: fmt.Sprintf("%.2f → %.2f", c.Before, c.After)})
	}
	return s
}

func openAlertsSection(r reporting.Report) reportSection {
	s := reportSection{title: "Open alerts", empty: "No alert was open.", columns: []ui.Column{ui.Text("Skill"), ui.Text("Level"), ui.Number("Since")}}
	if !r.ShowsAlerts {
		s.empty = "Your role does not show other teams' alerts."
	}
	for _, a := range r.Alerts {
		level, since := reportCell{text: ui.Words(a.Level), tone: ui.Warn}, reportCell{text: a.FiredAt.In(r.Location).Format(reportMoment)}
		if a.Level == alert.Red {
			level.tone = ui.Bad
		}
		if a.Acknowledged {
			since.note = "Acknowledged"
		}
		s.add(skillCell(a.About, "/health", a.Summary), level, since)
	}
	return s
}

func releasesSection(r reporting.Report) reportSection {
	s := reportSection{title: "Releases", empty: "Nothing was released or withdrawn.", columns: []ui.Column{ui.Text("Version"), ui.Text("Step"), ui.Number("When")}}
	for _, e := range r.Releases {
		version, step := skillCell(e.About, "/releases", e.Reason), reportCell{text: fmt.Sprintf("Canary, %d%%", e.Percent), tone: ui.Accent}
		version.text += " " + e.Version
		switch e.Percent {
		case 0:
			step = reportCell{text: "Withdrawn", tone: ui.Bad}
		case 100:
			step = reportCell{text: "Released", tone: ui.Neutral}
		}
		if e.Automatic {
			step.note = "automatically"
		}
		s.add(version, step, reportCell{text: e.At.In(r.Location).Format(reportMoment)})
	}
	return s
}

func trendSection(ctx context.Context, r reporting.Report) reportSection {
	s := reportSection{
		title: "Trend", lead: "Each week against the one before. Cost is what callers paid.",
		columns: []ui.Column{ui.Text("Week of"), ui.Number("Calls"), ui.Number("Result tokens")},
	}
	if r.ShowsCost {
		s.columns = append(s.columns, ui.Number("Cost"))
	} else {
		s.lead = "Each week against the one before."
	}
	var before reporting.Week
	for _, week := range r.Trend {
		s.add([]reportCell{
			{text: week.First.Format("Jan\u00a02")},
			{text: ui.Count(week.Calls), note: growthSince(before.Calls, week.Calls)},
			{text: ui.Count(week.Tokens), note: growthSince(before.Tokens, week.Tokens)},
			{text: ui.Money(ctx, week.Cost), note: growthSince(int64(before.Cost), int64(week.Cost))},
		}[:len(s.columns)]...)
		before = week
	}
	slices.Reverse(s.rows)
	return s
}

func failuresSection(r reporting.Report) reportSection {
	s := reportSection{title: "Worst causes of failure", empty: "No call failed.", columns: []ui.Column{ui.Text("Skill and cause"), ui.Number("Failed calls")}}
	for _, f := range r.Failures {
		s.add(skillCell(f.About, "/health?window=7d", f.Code), reportCell{text: ui.Count(f.Count), note: "of " + ui.Count(f.Calls)})
	}
	return s
}

func unusedSection(r reporting.Report) reportSection {
	s := reportSection{title: "Unused skills", empty: "No skill went the whole week without a call.", columns: []ui.Column{ui.Text("Skill"), ui.Number("Last called")}}
	for _, u := range r.Unused {
		last := "No call on record"
		if u.LastCalled != nil {
			last = day(*u.LastCalled)
		}
		s.add(skillCell(u.About, "", ""), reportCell{text: last})
	}
	return s
}

func winnersSection(r reporting.Report, badge catalog.Badge) reportSection {
	s := reportSection{
		title: ui.Words(badge), lead: "These won the badge, out of the whole catalogue.",
		empty:   fmt.Sprintf("No skill that you can see qualified. It takes %d calls over %d days, in good health.", reporting.BadgeCalls, reporting.BadgeDays),
		columns: []ui.Column{ui.Text("Skill"), ui.Number("Steadiness")},
	}
	format, scale := "%.3f", 1.0
	if badge == catalog.Easiest {
		s.columns[1], format, scale = ui.Number("Calls with bad input"), "%.2f%%", 100
	}
	if r.AskedBy != "" {
		s.lead = "The best of the whole catalogue so far. Badges are given when the month ends."
	}
	for _, w := range r.Winners {
		if w.Badge == badge {
			s.add(skillCell(w.About, "", ui.Plural(w.Calls, "call")), reportCell{text: fmt.Sprintf(format, w.Figure*scale)})
		}
	}
	return s
}

func estimatesSection(r reporting.Report) reportSection {
	s := reportSection{
		title: "Estimated cost against measured", lead: "One call as measured, and the manifest's estimate. The furthest out come first.",
		empty: "No call succeeded.", columns: []ui.Column{ui.Text("Version"), ui.Number("Result tokens"), ui.Number("Median time")},
	}
	against := func(declared, measured int64, words string) string {
		if declared == 0 {
			return "no estimate"
		}
		return "est. " + words + ", " + growthSince(declared, measured)
	}
	for _, e := range r.Estimates {
		version := skillCell(e.About, "", ui.Plural(e.Calls, "call"))
		version.text += " " + e.Version
		s.add(version, reportCell{text: ui.Count(e.Tokens), note: against(e.DeclaredTokens, e.Tokens, ui.Count(e.DeclaredTokens))},
			reportCell{text: ui.Duration(e.Time), note: against(int64(e.DeclaredTime), int64(e.Time), ui.Duration(e.DeclaredTime))})
	}
	return s
}

// growthSince is a change in percent, or "" if there is nothing to compare with.
func growthSince(before, after int64) string {
	if before <= 0 {
		return ""
	}
	percent := math.Round(100 * float64(after-before) / float64(before))
	if percent == 0 {
		return "±0%"
	}
	return withSign("%+.0f%%", percent)
}

func withSign(format string, n float64) string {
	return strings.Replace(fmt.Sprintf(format, n), "-", "−", 1)
}

func reportTitle(r reporting.Report) string { return ui.Words(r.Cadence) + " report" }

// reportPeriod says what time a report covers.
func reportPeriod(r reporting.Report) string {
	from, until := r.StartsAt.In(r.Location), r.EndsAt.In(r.Location)
	switch {
	case r.Cadence == reporting.Daily:
		return from.Format(reportMoment) + " to " + until.Format("Jan 2, 2006, 15:04")
	case r.Cadence == reporting.Monthly && r.AskedBy == "":
		return r.StartsAt.UTC().Format("January 2006")
	case r.Cadence == reporting.Monthly:
		return r.StartsAt.UTC().Format("January 2006") + " so far"
	case r.AskedBy == "":
		until = until.Add(-time.Second)
	}
	return from.Format("Jan 2") + " to " + until.Format("Jan 2, 2006")
}

// reportLead is the period with its zone, and who asked for the report.
func reportLead(r reporting.Report) string {
	lead := reportPeriod(r)
	if r.Cadence != reporting.Monthly {
		lead += " (" + r.Zone + ")"
	}
	if r.AskedBy != "" {
		lead += " · Sent by " + r.AskedBy
	}
	return lead
}

// ReportHeadline sums a reader's copy up in a few words.
func ReportHeadline(r reporting.Report) string {
	var parts []string
	count := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, ui.Plural(n, noun))
		}
	}
	withdrawn, released, far := 0, map[string]bool{}, 0
	for _, e := range r.Releases {
		if e.Percent == 0 {
			withdrawn++
		} else {
			released[e.Skill+" "+e.Version] = true
		}
	}
	for _, e := range r.Estimates {
		if e.Miss() >= 2 {
			far++
		}
	}
	count(len(r.Alerts), "open alert")
	count(withdrawn, "withdrawal")
	count(len(released), "release")
	count(len(r.HealthChanges), "health change")
	if n := len(r.Trend); n > 1 {
		calls := ui.Plural(r.Trend[n-1].Calls, "call")
		if growth := growthSince(r.Trend[n-2].Calls, r.Trend[n-1].Calls); growth != "" {
			calls += " (" + growth + ")"
		}
		parts = append(parts, calls)
	}
	count(len(r.Unused), "unused skill")
	count(len(r.Estimates), "measured version")
	count(far, "far-off estimate")
	if len(parts) == 0 {
		return "All quiet"
	}
	return strings.Join(parts, ", ")
}
