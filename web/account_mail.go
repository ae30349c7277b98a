package web

import (
	"skillyard/internal/notify"
	"skillyard/views"
)

func showMailChoice(v *visit) error {
	topics, err := v.app.Notifying.MailTopics(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.page("Mail", views.MailChoice(views.MailChoicePage{Person: v.actor, Topics: topics, SendsMail: v.app.SendsMail, Form: v.form}))
}

func chooseMail(v *visit) error {
	if _, err := v.app.Notifying.ChooseMail(v.ctx, v.actor, v.Request().PostForm["topics"]); err != nil {
		return v.refuse(err, showMailChoice)
	}
	return v.finish(nil, notify.MailChoicePage, "Your choice is saved.")
}
