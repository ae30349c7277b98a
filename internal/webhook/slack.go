package webhook

import (
	"strings"

	"skillyard/internal/text"
)

// Slack takes 3,000 characters in a section, and escaping makes at most five of one.
const maxSlackLength = 590

var escapeSlack = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// Slack is the body for one of Slack's incoming webhooks. The title is one line, and can hold no mention, link or markup.
func Slack(title, link string) any {
	type object = map[string]any
	title = escapeSlack(text.Clip(text.OneLine(title), maxSlackLength))
	link = escapeSlack(strings.ReplaceAll(link, "|", "%7C"))
	return object{
		"text": title + "\n" + link, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
		"blocks": []object{
			{"type": "section", "text": object{"type": "plain_text", "text": title, "emoji": false}},
			{"type": "context", "elements": []object{{"type": "mrkdwn", "text": "<" + link + "|Open in Skillyard>", "verbatim": true}}},
		},
	}
}
