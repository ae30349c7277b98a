package web

import (
	"github.com/a-h/templ"

	"skillyard/internal/health"
	"skillyard/views"
)

func (v *visit) skillHealth(head views.SkillHead) (views.SkillHealth, error) {
	summary, err := v.app.Monitoring.Summary(v.ctx, v.actor, head.Name, health.OneDay.Name)
	return views.SkillHealth{Skill: head.Name, Summary: summary, Grade: v.app.Monitoring.Pulses(v.ctx).Of(head.ID).Grade}, err
}

// showPulse draws only the health card, for the script that keeps it fresh.
func showPulse(v *visit) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	figures, err := v.skillHealth(head)
	if err != nil {
		return err
	}
	return v.draw(views.LiveHealth(figures), templ.NopComponent)
}
