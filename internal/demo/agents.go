package demo

import (
	"context"

	"skillyard/internal/authz"
)

// agent is one of the demo's callers.
type agent struct {
	team, name string
	// batch is true for one that works at all hours, and false for one that serves people.
	batch  bool
	habits []habit
}

// habit is an agent's use of one skill.
type habit struct {
	skill string
	// since is the day on which its team subscribes. Calls begin on the next.
	since int
	// daily is the calls of a working day at the story's end.
	daily float64
}

// No two agents of a team use the same skill.
var agents = []*agent{
	{support, "demo-help-desk", false, []habit{
		{"retrieve_knowledge", 0, 150}, {"triage_ticket", 0, 90}, {"add_business_days", 0, 40},
		{"loan_schedule", 0, 35}, {"tidy_chinese_text", 15, 60}, {"find_meeting_times", 8, 25},
	}},
	{support, "demo-article-editor", false, []habit{{"compare_texts", 0, 25}, {"profile_csv", 27, 8}}},
	{data, "demo-import-checker", true, []habit{
		{"redact_personal_data", 0, 90}, {"profile_csv", 0, 30}, {"find_duplicates", 0, 15},
	}},
	{payments, "demo-billing-assistant", false, []habit{
		{"retrieve_knowledge", 0, 90}, {"split_amount", 0, 40}, {"triage_ticket", 13, 45}, {"redact_personal_data", 21, 30},
	}},
	{payments, "demo-reconciler", true, []habit{{"profile_csv", 0, 15}, {"find_duplicates", 3, 20}}},
	{growth, "demo-campaign-writer", false, []habit{
		{"check_experiment", 0, 20}, {"retrieve_knowledge", 6, 50}, {"find_duplicates", 19, 15}, {"tidy_chinese_text", 0, 25},
	}},
	{operations, "demo-office-assistant", false, []habit{
		{"retrieve_knowledge", 2, 60}, {"triage_ticket", 10, 40}, {"compare_texts", 33, 20}, {"find_meeting_times", 0, 30},
		{"plan_reply", days - 1, 60},
	}},
}

func createAgents(s *story) {
	for _, a := range agents {
		s.on(0, maintainerOf(a.team), func(ctx context.Context, actor authz.Actor) error {
			_, _, err := s.app.Teams.CreateAgent(ctx, actor, a.team, a.name, 0)
			return err
		})
	}
}
