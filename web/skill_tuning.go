package web

import (
	"skillyard/internal/app/tuning"
	"skillyard/internal/manifest"
	"skillyard/views"
)

func (v *visit) skillTuning() (t views.Tuning, err error) {
	if t.Overrides, err = v.app.Tuning.Overrides(v.ctx, v.actor, v.Param("name")); err != nil {
		return t, err
	}
	t.Suggestions, err = v.app.Tuning.Suggestions(v.ctx, v.actor, v.Param("name"))
	return t, err
}

// setOverrides sends on only what was edited, so that a page left open undoes nobody else's change.
func setOverrides(v *visit) error {
	values := manifest.Overrides{}
	for _, name := range manifest.SettingNames() {
		if typed := v.FormValue(name); typed != v.FormValue(views.ShownPrefix+name) {
			values[name] = typed
		}
	}
	if err := v.app.Tuning.Override(v.ctx, v.actor, v.Param("name"), values, v.FormValue("why")); err != nil {
		return v.refuse(err, func(v *visit) error {
			// The page has another field named reason.
			if v.form.Field == "reason" {
				v.form.Field = "why"
			}
			return showSkillSettings(v)
		})
	}
	return v.finish(nil, v.skillURL("/settings"), "The limits are saved, and hold from the next call on.")
}

func applySuggestion(v *visit) error {
	applied, err := v.app.Tuning.Apply(v.ctx, v.actor, v.Param("name"), tuning.Kind(v.Param("kind")), v.FormValue("value"))
	if err != nil {
		return v.refuse(err, showSkillSettings)
	}
	if applied.Drafted {
		return v.finish(nil, v.skillURL("/settings"), "The change is in the draft. Callers get it once you publish that.")
	}
	return v.finish(nil, v.skillURL("/settings"), "The new time limit holds from the next call on.")
}
