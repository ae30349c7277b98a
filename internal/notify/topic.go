package notify

import (
	"slices"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// Topic is a group of messages that a person or a webhook can ask for. The values are stored.
type Topic string

// The topics.
const (
	Alerts        Topic = "alerts"
	Skills        Topic = "skills"
	Subscriptions Topic = "subscriptions"
	Billing       Topic = "billing"
	Other         Topic = "other"
)

// Topics lists them, the most urgent first.
var Topics = []Topic{Alerts, Skills, Subscriptions, Billing, Other}

// DefaultTopics are sent to whoever has not chosen.
var DefaultTopics = []Topic{Alerts}

// topicOf has whole kinds, and the parts of kinds before the dot.
var topicOf = map[string]Topic{
	"alert": Alerts, "budget.warning": Alerts, "ledger": Alerts, "skill.drift": Alerts, "release.withdrawn": Alerts,
	"key.expiring": Alerts, "token.expiring": Alerts, "user.recover": Alerts, "source.failed": Alerts, "run.pause": Alerts, "call.nested_refused": Alerts,
	"skill": Skills, "release": Skills, "breaker": Skills, "call": Skills, "run": Skills, "folder": Skills, "waiver": Skills,
	"subscription": Subscriptions,
	"billing":      Billing, "budget": Billing, "export": Billing, "month": Billing,
}

// Topic is the one that the message belongs to.
func (m Message) Topic() Topic {
	area, _, _ := strings.Cut(m.Kind, ".")
	for _, key := range []string{m.Kind, area} {
		if topic, ok := topicOf[key]; ok {
			return topic
		}
	}
	return Other
}

// ParseTopics checks names, and returns each topic once, in the order of Topics.
func ParseTopics(names []string) ([]Topic, error) {
	for _, name := range names {
		if !slices.Contains(Topics, Topic(name)) {
			return nil, fault.Field("topics", "%q is not a topic. They are alerts, skills, subscriptions, billing and other.", text.Clip(name, 40))
		}
	}
	return slices.DeleteFunc(slices.Clone(Topics), func(t Topic) bool { return !slices.Contains(names, string(t)) }), nil
}
