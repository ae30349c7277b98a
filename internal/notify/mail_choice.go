package notify

import (
	"slices"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/text"
)

const maxSubjectLength = 150

// MailChoicePage is where a person chooses what is mailed.
const MailChoicePage = "/account/mail"

// MailChoice is the topics of their inbox that a person also wants by mail.
type MailChoice struct {
	UserID int64   `gorm:"primaryKey"`
	Topics []Topic `gorm:"serializer:json"`
}

// MailChoices returns the topics that each of some people wants.
func MailChoices(tx db.Tx, userIDs ...int64) (map[int64][]Topic, error) {
	var chosen []MailChoice
	err := tx.Find(&chosen, "user_id IN ?", userIDs).Error
	topics := map[int64][]Topic{}
	for _, id := range userIDs {
		topics[id] = DefaultTopics
	}
	for _, choice := range chosen {
		topics[choice.UserID] = choice.Topics
	}
	return topics, err
}

// SaveMailChoice replaces a person's choice.
func SaveMailChoice(tx db.Tx, choice MailChoice) error {
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&choice).Error
}

// WantingMail returns those of some people who want a topic mailed.
func WantingMail(tx db.Tx, userIDs []int64, topic Topic) ([]int64, error) {
	topics, err := MailChoices(tx, userIDs...)
	return slices.DeleteFunc(slices.Clone(userIDs), func(id int64) bool { return !slices.Contains(topics[id], topic) }), err
}

// AsMail words the message as a mail. It has no HTML, and the title is one line, so that what a user
// wrote can pass neither for markup nor for the lines below it.
func (m Message) AsMail(publicURL string) Mail {
	title := text.OneLine(m.Title)
	return Mail{
		Subject: "[Skillyard] " + text.Clip(title, maxSubjectLength),
		Text:    title + "\n\n" + publicURL + m.Link + "\n\nChoose what Skillyard mails you: " + publicURL + MailChoicePage + "\n",
	}
}
