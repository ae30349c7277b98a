package demo

import (
	"context"

	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/bundle"
)

var ageCheck = bundle.Files{
	"skill.yaml": []byte(`name: confirm_age
version: 1.0.0
description: Says whether a customer is an adult on a given day, from their date of birth (demo). Use before an age-limited sale.
category: privacy
input_schema:
  type: object
  required: [born, day]
  properties:
    born: {type: string, format: date, x-sensitive: true, description: The date of birth.}
    day: {type: string, format: date, description: The day of the sale.}
output_schema:
  type: object
  required: [adult]
  properties:
    adult: {type: boolean, description: True from the 18th birthday.}
security_policy: {data_classification: restricted, mark_results: true}
examples:
  - input: {born: "2000-05-17", day: "2026-05-16"}
    output: {adult: true}
`),
	"confirm_age.py": []byte(`from datetime import date


def execute(input_data: dict[str, str]) -> dict[str, bool]:
    born, day = date.fromisoformat(input_data["born"]), date.fromisoformat(input_data["day"])
    return {"adult": (born.year + 18, born.month, born.day) <= (day.year, day.month, day.day)}
`),
}

// restrictASkill gives Support a skill whose calls need consent, and whose answers carry a mark.
func restrictASkill(s *story) {
	s.on(days-1, maintainerEmail, func(ctx context.Context, actor authz.Actor) error {
		archive, err := ageCheck.Zip()
		if err == nil {
			_, err = s.app.Publishing.Publish(ctx, actor, support, publishing.Upload{Bundle: archive})
		}
		return err
	})
}
