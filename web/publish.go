package web

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/manifest"
	"skillyard/views"
)

func showPublish(v *visit) error { return drawPublish(v, nil) }

func drawPublish(v *visit, findings manifest.Findings) error {
	teams, err := v.teamOptions(authz.Publish)
	if err != nil {
		return err
	}
	return v.page("Publish", views.Publish(views.PublishPage{
		Teams: teams, TeamInView: v.teamInView().Slug, Paste: v.QueryParam("by") == "paste", Findings: findings, Form: v.form,
	}))
}

func publish(v *visit) error {
	archive, err := uploaded(v, "bundle")
	if err != nil {
		return err
	}
	published, err := v.app.Publishing.Publish(v.ctx, v.actor, v.FormValue("team"), publishing.Upload{
		Bundle: archive, Spec: pasted(v, "spec"), Code: pasted(v, "code"), Promote: v.FormValue("promote") != "",
	})
	if err != nil {
		findings, _ := errors.AsType[manifest.Findings](err)
		return v.refuse(err, func(v *visit) error { return drawPublish(v, findings) })
	}
	return v.page("Published", views.Published(published))
}

func uploaded(v *visit, field string) ([]byte, error) {
	file, _, err := v.Request().FormFile(field)
	if errors.Is(err, http.ErrMissingFile) || errors.Is(err, http.ErrNotMultipart) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(file)
	return content, errors.Join(err, file.Close())
}

// pasted undoes the CRLF that browsers put at the end of a textarea's lines.
func pasted(v *visit, field string) []byte {
	return []byte(strings.ReplaceAll(v.FormValue(field), "\r\n", "\n"))
}
