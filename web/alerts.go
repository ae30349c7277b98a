package web

import (
	"context"
	"strconv"
	"strings"

	"skillyard/internal/alert"
	"skillyard/internal/app/alerting"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/views"
)

func (v *visit) alertList(skill, state string, page paging.Request) (views.AlertList, error) {
	found, err := v.app.Alerting.List(v.ctx, v.actor, skill, state, page)
	return views.AlertList{Alerts: found.Items, Pages: v.pages(found.Next), Now: v.app.Clock.Now(), Manages: v.app.Policy.Scope(v.actor, authz.ManageAlerts)}, err
}

// openAlerts is empty for a reader from outside the skill's team.
func (v *visit) openAlerts(head views.SkillHead) (views.AlertList, error) {
	if !head.MayReadAlerts {
		return views.AlertList{}, nil
	}
	return v.alertList(head.Name, alerting.Open, paging.Request{})
}

func showAlerts(v *visit) error {
	state := v.QueryParam("state")
	list, err := v.alertList("", state, v.paging())
	if err != nil {
		return err
	}
	return v.page("Alerts", views.Alerts(list, state == alerting.Resolved))
}

func showSkillAlerts(v *visit) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	p := views.SkillAlertsPage{SkillHead: head, Form: v.form, MayManage: v.may(authz.ManageAlerts, authz.Team(head.Team.ID))}
	if p.Rules, err = v.app.Alerting.Rules(v.ctx, v.actor, head.Name); err != nil {
		return err
	}
	if p.Open, err = v.openAlerts(head); err != nil {
		return err
	}
	if p.Resolved, err = v.alertList(head.Name, alerting.Resolved, v.paging()); err != nil {
		return err
	}
	return v.page("Alerts · "+head.Name, views.SkillAlerts(p))
}

// saveAlertRules turns anything but a number into -1, which the use case refuses beside its field.
func saveAlertRules(v *visit) error {
	whole := func(field string) int {
		if n, err := strconv.Atoi(strings.TrimSpace(v.FormValue(field))); err == nil {
			return n
		}
		return -1
	}
	percent := func(field string) float64 {
		if n, err := strconv.ParseFloat(strings.Trim(v.FormValue(field), " %"), 64); err == nil {
			return n
		}
		return -1
	}
	_, err := v.app.Alerting.ChangeRules(v.ctx, v.actor, v.Param("name"), func(r *alert.Rules) {
		*r = alert.Rules{
			LeastCalls: whole("least_calls"), YellowPercent: percent("yellow_percent"), OrangePercent: percent("orange_percent"),
			OrangeP95MS: whole("orange_p95_ms"), DownMinutes: whole("down_minutes"), Degrade: v.FormValue("degrade") != "", RollBack: v.FormValue("roll_back") != "",
		}
	})
	if err != nil {
		return v.refuse(err, showSkillAlerts)
	}
	return v.finish(nil, v.skillURL("/alerts"), "The alert rules are saved.")
}

func acknowledgeAlert(v *visit) error {
	_, err := v.app.Alerting.Acknowledge(v.ctx, v.actor, v.Param("name"), v.id())
	return v.finish(err, v.FormValue("back"), "Acknowledged. You hear again if it gets worse, and when it resolves.")
}

func muteAlert(v *visit) error {
	// Anything but a number becomes 0, which the use case refuses.
	minutes, _ := strconv.Atoi(v.FormValue("minutes"))
	_, err := v.app.Alerting.Mute(v.ctx, v.actor, v.Param("name"), v.id(), minutes)
	return v.finish(err, v.FormValue("back"), "Muted.")
}

func unmuteAlert(v *visit) error {
	_, err := v.app.Alerting.Unmute(v.ctx, v.actor, v.Param("name"), v.id())
	return v.finish(err, v.FormValue("back"), "The mute has ended.")
}

func alertNeeds(ctx context.Context, v *visit) ([]views.Need, error) {
	alerts, err := v.app.Alerting.Unanswered(ctx, v.actor)
	return needsOf(alerts, views.AlertNeed), err
}
