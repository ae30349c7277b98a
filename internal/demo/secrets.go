package demo

import (
	"context"
	"crypto/rand"

	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/bundle"
)

var signer = bundle.Files{
	"skill.yaml": []byte(`name: sign_reply
version: 1.0.0
description: Signs a reply to a customer, so that the help desk can tell that it came from Support (demo).
required_env_vars: [REPLY_SENDER, REPLY_SIGNING_KEY]
input_schema:
  type: object
  required: [text]
  properties:
    text: {type: string, description: The reply to sign.}
output_schema:
  type: object
  properties:
    sender: {type: string, description: Who signed.}
    signature: {type: string, description: HMAC-SHA256 in hex.}
examples:
  - input: {text: Your refund is on its way.}
`),
	"sign_reply.py": []byte(`import hmac
import os


def execute(input_data: dict[str, str]) -> dict[str, str]:
    key = os.environ["REPLY_SIGNING_KEY"].encode()
    signature = hmac.digest(key, input_data["text"].encode(), "sha256").hex()
    return {"sender": os.environ["REPLY_SENDER"], "signature": signature}
`),
}

// keepSecrets gives Support a setting, a secret, and a draft that uses both.
func keepSecrets(s *story) {
	const day = days - 4
	set := func(name, value string, secret bool) {
		s.on(day, maintainerEmail, func(ctx context.Context, actor authz.Actor) error {
			_, err := s.app.Environment.Set(ctx, actor, support, name, value, secret)
			return err
		})
	}
	set("REPLY_SENDER", "Support desk (demo)", false)
	set("REPLY_SIGNING_KEY", rand.Text(), true)
	s.on(day, maintainerEmail, func(ctx context.Context, actor authz.Actor) error {
		archive, err := signer.Zip()
		if err == nil {
			_, err = s.app.Publishing.Publish(ctx, actor, support, publishing.Upload{Bundle: archive, Draft: true})
		}
		return err
	})
}
