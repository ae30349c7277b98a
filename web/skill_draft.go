package web

import (
	"errors"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

func publishDraft(v *visit) error {
	published, err := v.app.Publishing.PublishDraft(v.ctx, v.actor, v.Param("name"), false)
	if err != nil {
		findings, _ := errors.AsType[manifest.Findings](err)
		return v.refuse(err, func(v *visit) error { return drawReleases(v, findings) })
	}
	return v.finish(nil, v.skillURL("/releases"), "The draft is published as "+published.Version.Version+".")
}

func discardDraft(v *visit) error {
	if err := v.app.Publishing.DiscardDraft(v.ctx, v.actor, v.Param("name")); err != nil {
		return err
	}
	to := v.skillURL("/releases")
	if _, err := v.openSkill(); fault.Is(err, fault.NotFound) {
		to = "/skills"
	}
	return v.finish(nil, to, "The draft is discarded.")
}
