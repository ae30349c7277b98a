package demo

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"

	"skillyard/examples"
	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/bundle"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

// offering is an example's place in the demo, and how its made-up calls behave.
type offering struct {
	team    string
	typical time.Duration
	// code and message are one of its real refusals, if it has any.
	code    fault.Code
	message string
}

const ms = time.Millisecond

var offerings = map[string]offering{
	"retrieve_knowledge":   {support, 9 * ms, "NO_KEYWORDS", "The query names no subject."},
	"triage_ticket":        {support, 5 * ms, "EMPTY_TICKET", "The message holds no text."},
	"plan_reply":           {support, 24 * ms, "EMPTY_TICKET", "The message holds no text."},
	"redact_personal_data": {support, 7 * ms, "", ""},
	"profile_csv":          {data, 18 * ms, "NO_ROWS", "The table needs a header and at least one row."},
	"find_duplicates":      {data, 140 * ms, "", ""},
	"check_experiment":     {data, 4 * ms, "TOO_LITTLE_DATA", "Let the experiment run longer."},
	"loan_schedule":        {payments, 5 * ms, "TERM_TOO_LONG", "A payment would repay less than a cent."},
	"split_amount":         {payments, 4 * ms, "NO_WEIGHT", "At least one weight must be above zero."},
	"tidy_chinese_text":    {growth, 6 * ms, "NO_CHINESE", "文中没有汉字。The text holds no Chinese characters."},
	"compare_texts":        {growth, 22 * ms, "", ""},
	"add_business_days":    {operations, 3 * ms, "", ""},
	"find_meeting_times":   {operations, 6 * ms, "NO_OVERLAP", "These working hours share no time that long. Widen opens and closes."},
}

// release is a later version: the example with one change to its manifest.
type release struct {
	day            int
	skill, version string
	from, to       string
	// promote is false for a version that stays a canary, or waits.
	promote bool
}

var releases = []release{
	{18, "retrieve_knowledge", "1.1.0", "maximum: 10,", "maximum: 20,", true},
	{slowSpell.lastDay + 1, slowSpell.skill, "1.0.1", "timeout_ms: 10000", "timeout_ms: 20000", true},
	{31, "loan_schedule", "1.1.0", "base_cost_cents: 4", "base_cost_cents: 3", true},
	{38, "find_meeting_times", "1.1.0", "base_cost_cents: 0.5", "base_cost_cents: 0.8", true},
	{39, "triage_ticket", "1.0.1", "timeout_ms: 2000", "timeout_ms: 3000", false},
	{41, "compare_texts", "1.1.0", "maxLength: 20000", "maxLength: 40000", false},
}

func readExamples() (map[string]manifest.Skill, error) {
	files, err := bundle.ReadFS(examples.Skills, bundle.LimitsFor(1<<20))
	if err != nil {
		return nil, err
	}
	skills, findings := manifest.Read(files)
	byName := map[string]manifest.Skill{}
	for _, skill := range skills {
		byName[skill.Manifest.Name], findings = skill, append(findings, skill.Findings...)
	}
	return byName, findings.Refusal()
}

func publishSkills(s *story) {
	for _, name := range slices.Sorted(maps.Keys(offerings)) {
		day := 0
		if len(s.skills[name].Manifest.Dependencies) > 0 { // Its team must first subscribe to them.
			day = 1
		}
		s.publish(day, name, s.skills[name].Files, false)
	}
}

func releaseVersions(s *story) {
	for _, r := range releases {
		s.publish(r.day, r.skill, s.filesOf(r), r.promote)
	}
}

func (s *story) filesOf(r release) bundle.Files {
	files := maps.Clone(s.skills[r.skill].Files)
	changed := bytes.ReplaceAll(files["skill.yaml"], []byte(r.from), []byte(r.to))
	files["skill.yaml"] = bytes.Replace(changed, []byte("version: 1.0.0"), []byte("version: "+r.version), 1)
	return files
}

func (s *story) publish(day int, name string, files bundle.Files, promote bool) {
	team := offerings[name].team
	s.on(day, maintainerOf(team), func(ctx context.Context, actor authz.Actor) error {
		archive, err := files.Zip()
		if err == nil {
			_, err = s.app.Publishing.Publish(ctx, actor, team, publishing.Upload{Bundle: archive, Promote: promote})
		}
		return err
	})
}
