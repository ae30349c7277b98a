package importing

import (
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/alert"
	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
)

// ToolVanished is the alert about a skill whose MCP server no longer lists its tool.
const ToolVanished alert.Kind = "tool_vanished"

// rowsAtOnce keeps an insert within PostgreSQL's limit on parameters.
const rowsAtOnce = 200

// difference counts what one reading found that the last had not.
type difference struct{ added, changed, vanished, other int }

// reconcile makes the stored tools those of a whole reading.
func (i *Import) reconcile(ch *core.Change, team identity.Team, read []Tool) error {
	before, err := i.tools(ch.Tx)
	if err != nil {
		return err
	}
	var found difference
	var added []Tool
	stored, listed := byKey(before), byKey(read)
	for _, t := range read {
		if old, known := stored[t.Key]; known {
			err = i.update(ch, old, t, &found)
		} else {
			t.ImportID = i.ID
			if added = append(added, t); t.Unfit == "" {
				found.added++
			}
		}
		if err != nil {
			return err
		}
	}
	if len(added) > 0 {
		if err := ch.CreateInBatches(added, rowsAtOnce).Error; err != nil {
			return err
		}
	}
	for _, old := range before {
		if _, there := listed[old.Key]; !there {
			if err := i.lose(ch, old, &found); err != nil {
				return err
			}
		}
	}
	return i.record(ch, team, found)
}

func (i *Import) update(ch *core.Change, old, t Tool, found *difference) error {
	t.ID = old.ID
	columns := []string{"offer"}
	switch {
	case old.Digest != t.Digest || old.Unfit != t.Unfit || old.Gone:
		// It leaves the queue too, since nobody has asked for it as it is now.
		columns = append(columns, "wanted", "summary", "notes", "candidate", "digest", "unfit", "gone", "queued", "failure")
		if t.Offer != nil && t.Unfit == "" {
			found.changed++
		} else {
			found.other++
		}
	case !slices.Equal(old.Notes, t.Notes): // as when its address is no longer blocked
		columns = append(columns, "notes")
	case t.Offer == nil:
		return nil
	}
	if err := ch.Select(columns).Updates(&t).Error; err != nil || !old.Gone {
		return err
	}
	listing, err := catalog.FindByID(ch.Tx, *old.SkillID)
	if err != nil {
		return err
	}
	return asSystem(ch).ResolveAlert(listing, ToolVanished)
}

// lose deals with a tool that is no longer listed. Its alert fires once, and ends when its skill is switched off.
func (i *Import) lose(ch *core.Change, old Tool, found *difference) error {
	if old.SkillID == nil {
		found.other++
		return ch.Delete(&Tool{}, old.ID).Error
	}
	if !old.Gone {
		found.vanished++
		if err := ch.Select("gone", "queued", "offer", "failure").Updates(&Tool{ID: old.ID, Gone: true}).Error; err != nil {
			return err
		}
	}
	if i.Kind != MCP {
		return nil
	}
	listing, err := catalog.FindByID(ch.Tx, *old.SkillID)
	switch {
	case err != nil:
		return err
	case listing.Disabled || !listing.Current().Usable(ch.Now):
		return asSystem(ch).ResolveAlert(listing, ToolVanished)
	case old.Gone:
		return nil
	}
	return asSystem(ch).FireAlert(listing, ToolVanished, alert.Red, fmt.Sprintf(
		"The MCP server of %s no longer lists its tool, so its calls are likely to fail. Bring the tool back, or disable or retire the skill.", listing.Name))
}

// asSystem also tells the person who asked for the reading, whom their own change would pass over.
func asSystem(ch *core.Change) *core.Change {
	system := *ch
	system.Actor = authz.System()
	return &system
}

// record audits a reading, unless it was the schedule's and found nothing, and tells the team what the schedule found.
func (i *Import) record(ch *core.Change, team identity.Team, found difference) error {
	scheduled := ch.Actor.UserID == 0
	if found != (difference{}) {
		i.Revision++
		if err := ch.Select("revision").Updates(i).Error; err != nil {
			return err
		}
	} else if scheduled {
		return nil
	}
	after := audit.Fields{"kind": i.Kind, "address": i.ShownAddress(), "new": found.added, "changed": found.changed, "vanished": found.vanished}
	if i.Origin.Secret != "" {
		after["sent"] = i.Origin.Secret
	}
	if err := ch.Audit(i.event("import.read", after)); err != nil || !scheduled || found.added+found.changed == 0 {
		return err
	}
	return ch.NotifyTeam(team.ID, authz.Publish, notify.Message{
		Kind: "skill.import", Link: fmt.Sprintf("/teams/%s/imports/%d", team.Slug, i.ID),
		Title: fmt.Sprintf("The MCP server %s has tools to publish: %d changed and %d new.", i.Title, found.changed, found.added),
	})
}

// ShownAddress leaves out the query, which may hold a key.
func (i *Import) ShownAddress() string {
	address, _, _ := strings.Cut(i.Address, "?")
	return address
}
