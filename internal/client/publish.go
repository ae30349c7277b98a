package client

import (
	"bytes"
	"context"
	"errors"
	"mime/multipart"
	"net/http"
	"strconv"

	"skillyard/internal/manifest"
)

// Upload is a zip of one skill or several, and what to do with it.
type Upload struct {
	Bundle                 []byte
	Promote, Draft, Online bool
	Hotfix, Shadow         bool
	SunsetDays             int
}

// Published is a version that the server took.
type Published struct {
	Name     string            `json:"name"`
	Version  string            `json:"version"`
	Status   string            `json:"status"`
	Rollout  string            `json:"rollout"`
	Percent  int               `json:"percent"`
	Findings manifest.Findings `json:"findings"`
}

// Publication is one version, or Items if the bundle held several.
type Publication struct {
	Published
	Items []Published `json:"items"`
}

// Verdict is what the admission gate makes of a bundle.
type Verdict struct {
	OK bool `json:"ok"`
	// Findings holds all of them, those of the items too.
	Findings manifest.Findings `json:"findings"`
	Items    []Checked         `json:"items"`
}

// Checked is one skill of a Verdict.
type Checked struct {
	Name     string            `json:"name"`
	Version  string            `json:"version"`
	Score    int               `json:"score"`
	Findings manifest.Findings `json:"findings"`
}

// Publish publishes a bundle for a team.
func (c *Client) Publish(ctx context.Context, team string, upload Upload) (Reply[Publication], error) {
	return sendUpload[Publication](ctx, c, upload, "teams", team, "skills")
}

// Validate runs the checks of a publish, and changes nothing.
func (c *Client) Validate(ctx context.Context, team string, upload Upload) (Reply[Verdict], error) {
	return sendUpload[Verdict](ctx, c, upload, "teams", team, "skills", "validate")
}

func sendUpload[T any](ctx context.Context, c *Client, upload Upload, path ...string) (Reply[T], error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("bundle", "bundle.zip")
	if err == nil {
		_, err = file.Write(upload.Bundle)
	}
	for name, on := range map[string]bool{"promote": upload.Promote, "hotfix": upload.Hotfix, "shadow": upload.Shadow, "draft": upload.Draft, "online": upload.Online} {
		if on {
			err = errors.Join(err, form.WriteField(name, "true"))
		}
	}
	if upload.SunsetDays != 0 {
		err = errors.Join(err, form.WriteField("sunset_days", strconv.Itoa(upload.SunsetDays)))
	}
	if err := errors.Join(err, form.Close()); err != nil {
		return Reply[T]{}, err
	}
	// With Expect, a server that refuses the size or the token says so before the bundle is sent.
	header := http.Header{"Content-Type": {form.FormDataContentType()}, "Expect": {"100-continue"}}
	return exchange[T](ctx, c, request{method: http.MethodPost, path: path, header: header, body: body.Bytes()})
}
