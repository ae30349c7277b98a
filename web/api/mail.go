package api

import (
	"context"
	"net/http"

	"skillyard/internal/authz"
	"skillyard/internal/notify"
)

// MailChoice is what of their inbox a person is mailed.
type MailChoice struct {
	Topics    []notify.Topic `json:"topics" nullable:"false"`
	SendsMail bool           `json:"sends_mail" doc:"False if the installation has no mail server."`
}

func (a *API) mountMailChoice() {
	const tag, path = "Inbox", "/notifications/mail"
	route(a, op{"get-mail-choice", http.MethodGet, path, 0, tag, "Read what you are mailed"}, a.getMailChoice)
	route(a, op{"set-mail-choice", http.MethodPut, path, 0, tag, "Choose what you are mailed"}, a.setMailChoice)
}

func (a *API) getMailChoice(ctx context.Context, actor authz.Actor, _ *struct{}) (MailChoice, error) {
	topics, err := a.app.Notifying.MailTopics(ctx, actor)
	return MailChoice{topics, a.app.SendsMail}, err
}

type setMailChoiceInput struct {
	Body struct {
		Topics []string `json:"topics" nullable:"false" doc:"Of alerts, skills, subscriptions, billing and other."`
	}
}

func (a *API) setMailChoice(ctx context.Context, actor authz.Actor, in *setMailChoiceInput) (MailChoice, error) {
	topics, err := a.app.Notifying.ChooseMail(ctx, actor, in.Body.Topics)
	return MailChoice{topics, a.app.SendsMail}, err
}
