package web

import (
	"cmp"
	"strconv"
	"strings"

	"skillyard/internal/app/teams"
	"skillyard/internal/fault"
	"skillyard/views"
)

func showAgentSettings(v *visit) error {
	agent, err := v.app.Teams.Agent(v.ctx, v.actor, v.team.Slug, v.id())
	if err != nil {
		return err
	}
	choices, err := v.app.Teams.Choices(v.ctx, v.actor, v.team.Slug)
	if err != nil {
		return err
	}
	return v.page(agent.Name+" · "+v.team.Name, views.AgentSettings(v.team, agent, choices, v.form))
}

func configureAgent(v *visit) error {
	chars, charsErr := v.resultLimit("max_result_chars")
	items, itemsErr := v.resultLimit("max_result_items")
	err := cmp.Or(charsErr, itemsErr)
	if err == nil {
		changes := teams.AgentChanges{ToolMode: new(v.FormValue("tool_mode")), MaxResultChars: &chars, MaxResultItems: &items}
		switch ticked := v.Request().PostForm; v.FormValue("limited") {
		case "true":
			changes.Packs, changes.Skills, changes.Categories = new(ticked["packs"]), v.tickedSkills(), new(ticked["categories"])
		case "false":
			changes.Limited = new(false)
		}
		_, err = v.app.Teams.ConfigureAgent(v.ctx, v.actor, v.team.Slug, v.id(), changes)
	}
	if err != nil {
		return v.refuse(err, showAgentSettings)
	}
	return v.finish(nil, v.teamURL("/agents"), "The agent's settings are saved. Reconnect it, so that it reads its tools again.")
}

func (v *visit) resultLimit(field string) (int, error) {
	limit, err := strconv.Atoi(cmp.Or(strings.TrimSpace(v.FormValue(field)), "0"))
	if err != nil {
		return 0, fault.Field(field, "Type a whole number in digits alone, such as 4000, or nothing for no limit.")
	}
	return limit, nil
}
