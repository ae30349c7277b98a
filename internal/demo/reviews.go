package demo

import (
	"context"

	"skillyard/internal/app/reviews"
	"skillyard/internal/authz"
)

// opinion is a made-up review, and what became of it.
type opinion struct {
	by, skill            string
	stars                int
	text, answer, hiding string
}

var opinions = []opinion{
	{by: ownerOf(payments), skill: "retrieve_knowledge", stars: 5, text: "Our billing assistant quotes the passages as they come, with their source."},
	{
		by: ownerOf(growth), skill: "retrieve_knowledge", stars: 4, text: "Quick and to the point. Long briefs could use more than twenty passages.",
		answer: "We are working on a version that returns fifty.",
	},
	{by: ownerOf(operations), skill: "retrieve_knowledge", stars: 5, text: "It worked on the first call."},
	{by: ownerOf(payments), skill: "triage_ticket", stars: 4, text: "Sorts refund requests well."},
	{by: ownerOf(operations), skill: "triage_ticket", stars: 3, text: "Good for customers' mail, less so for office requests."},
	{by: ownerOf(data), skill: "redact_personal_data", stars: 5, text: "Every import goes through it now."},
	{by: ownerOf(payments), skill: "redact_personal_data", stars: 4},
	{by: ownerEmail, skill: "loan_schedule", stars: 5, text: "The payments add up to the cent, and the price came down."},
	{by: maintainerEmail, skill: "loan_schedule", stars: 4, text: "Its refusals say what to change."},
	{by: memberEmail, skill: "tidy_chinese_text", stars: 5, text: "标点和空格都整理得很干净。"},
	{by: maintainerEmail, skill: "add_business_days", stars: 4, text: "Does one thing, and does it quickly."},
	{by: ownerOf(payments), skill: "profile_csv", stars: 4, text: "A useful first look at a bank's file."},
	{
		by: ownerOf(payments), skill: "find_duplicates", stars: 2, text: "Slow on large lists.",
		answer: "Send the list in smaller parts while we work on it.",
	},
	{by: ownerOf(growth), skill: "find_duplicates", stars: 1, text: "Our budget ran out.", hiding: "It is not about the skill."},
}

// reviewSkills comes late in the story, when each of these teams has made its calls.
func reviewSkills(s *story) {
	for i, o := range opinions {
		day := days - 9 + i%6
		s.on(day, o.by, func(ctx context.Context, actor authz.Actor) error {
			_, err := s.app.Reviews.Write(ctx, actor, o.skill, reviews.Opinion{Stars: o.stars, Text: o.text + " (Demo review.)"})
			return err
		})
		if o.answer != "" {
			s.respond(day+1, maintainerOf(offerings[o.skill].team), o, func(ctx context.Context, actor authz.Actor, id int64) error {
				_, err := s.app.Reviews.Answer(ctx, actor, o.skill, id, o.answer+" (Demo answer.)")
				return err
			})
		}
		if o.hiding != "" {
			s.respond(day+1, "curator@example.com", o, func(ctx context.Context, actor authz.Actor, id int64) error {
				_, err := s.app.Reviews.Hide(ctx, actor, o.skill, id, o.hiding+" (Demo.)")
				return err
			})
		}
	}
}

func (s *story) respond(day int, by string, to opinion, run func(ctx context.Context, actor authz.Actor, reviewID int64) error) {
	s.on(day, by, func(ctx context.Context, actor authz.Actor) error {
		author, err := personActor(s.app.DB.Read(ctx), to.by)
		if err != nil {
			return err
		}
		standing, err := s.app.Reviews.StandingOf(ctx, author, to.skill)
		if err != nil {
			return err
		}
		return run(ctx, actor, standing.Own.ID)
	})
}
