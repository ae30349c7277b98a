package core

import (
	"slices"

	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
)

// NotifyTeam tells those of a team's people who may take the action, and the team's webhooks.
func (ch *Change) NotifyTeam(teamID int64, whoMay authz.Action, message notify.Message) error {
	people, err := ch.MembersWhoMay(teamID, whoMay)
	if err != nil {
		return err
	}
	return ch.NotifyInTeam(teamID, people, message)
}

// NotifyInTeam tells some people of a team's affair, and the team's webhooks.
func (ch *Change) NotifyInTeam(teamID int64, userIDs []int64, message notify.Message) error {
	hooks, err := notify.Listening(ch.Tx, teamID, message.Topic())
	if err != nil {
		return err
	}
	for _, hook := range hooks {
		delivery := notify.NewDelivery(hook.ID, message, ch.Now)
		if err := ch.Create(&delivery).Error; err != nil {
			return err
		}
		if err := ch.Enqueue(notify.Post{DeliveryID: delivery.ID}); err != nil {
			return err
		}
	}
	return ch.Notify(userIDs, message)
}

// NotifyOwners tells those who answer for a team and its money: its owners, and the custom roles like them.
func (ch *Change) NotifyOwners(teamID int64, message notify.Message) error {
	owners, err := ch.MembersWhoMay(teamID, authz.ManageMembers, authz.ReadBilling)
	if err != nil {
		return err
	}
	return ch.NotifyInTeam(teamID, owners, message)
}

// Notify tells active people, other than the one who made the change: in their inboxes, and by mail if they want that.
func (ch *Change) Notify(userIDs []int64, message notify.Message) error {
	others, err := identity.ActiveAmong(ch.Tx, slices.DeleteFunc(slices.Clone(userIDs), func(id int64) bool { return id == ch.Actor.UserID }))
	if err != nil {
		return err
	}
	if err := notify.Send(ch.Tx, others, message, ch.Now); err != nil {
		return err
	}
	return ch.mailMessage(others, message)
}

// NotifyWhoMay tells the people whose organisation role allows the action, or the administrators if nobody else's does.
func (ch *Change) NotifyWhoMay(action authz.Action, message notify.Message) error {
	people, err := ch.PeopleWhoMay(action)
	if err != nil {
		return err
	}
	if len(people) == 0 {
		return ch.NotifyRole(authz.Admin, message)
	}
	return ch.Notify(people, message)
}

// NotifyRole tells the people who hold an organisation role, or the administrators if nobody does.
func (ch *Change) NotifyRole(role string, message notify.Message) error {
	people, err := identity.UsersWithRole(ch.Tx, role)
	if err == nil && len(people) == 0 {
		people, err = identity.UsersWithRole(ch.Tx, authz.Admin)
	}
	if err != nil {
		return err
	}
	return ch.Notify(people, message)
}

func (ch *Change) mailMessage(userIDs []int64, message notify.Message) error {
	if !ch.core.SendsMail || len(userIDs) == 0 {
		return nil
	}
	wanting, err := notify.WantingMail(ch.Tx, userIDs, message.Topic())
	if err != nil || len(wanting) == 0 {
		return err
	}
	var addresses []string
	if err := ch.Model(&identity.User{}).Where("id IN ?", wanting).Order("id").Pluck("email", &addresses).Error; err != nil {
		return err
	}
	return ch.Mail(message.AsMail(ch.core.PublicURL), addresses...)
}
