package importing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/foreign"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
	"skillyard/internal/text"
)

const (
	maxPrice    = 1_000_000 * money.Unit
	maxCategory = 100
	maxPrefix   = 40
)

// Classifications are those that a Choice may give.
var Classifications = []manifest.Classification{manifest.Public, manifest.Internal, manifest.Confidential, manifest.Restricted}

// Choice is what to publish, as it was typed.
type Choice struct {
	// Keys picks tools, new or changed. If it is nil, New and Changed pick all of those.
	Keys         []string
	New, Changed bool
	// Category, Price and Classification are for new skills. Nil keeps what the last run had.
	Category, Price, Classification *string
	// Prefix goes before a name that is taken. Empty keeps it.
	Prefix string
	// Promote makes a new version live at once.
	Promote bool
	// Secrets binds a document's security schemes anew.
	Secrets map[string]string
	// Revision, unless zero, refuses the choice if the tools have changed since it was shown.
	Revision int
}

// terms checks the choice, and applies it to the last run's terms.
func (c Choice) terms(terms foreign.Terms) (_ foreign.Terms, err error) {
	if c.Category != nil {
		if terms.Category, err = text.Optional("category", *c.Category, maxCategory); err != nil {
			return terms, err
		}
	}
	if c.Price != nil {
		if terms.Price, err = money.Parse(cmp.Or(strings.TrimSpace(*c.Price), "0")); err != nil || terms.Price < 0 || terms.Price > maxPrice {
			return terms, fault.Field("price", "The price is a number from 0 to a million with up to six decimals, such as 0.02.")
		}
	}
	if c.Classification != nil {
		if terms.Classification = manifest.Classification(*c.Classification); !slices.Contains(Classifications, terms.Classification) {
			return terms, fault.Field("data_classification", "The data classification is public, internal, confidential or restricted.")
		}
	}
	switch prefix := strings.TrimSpace(c.Prefix); {
	case prefix != "" && (len(prefix) > maxPrefix || !manifest.ValidName(prefix)):
		return terms, fault.Field("prefix", "A prefix has up to %d letters, digits, _, - and dots.", maxPrefix)
	case c.Keys != nil && len(c.Keys) == 0:
		return terms, fault.Field("keys", "Pick at least one to publish.")
	}
	return terms, nil
}

// pick passes over a key that is published already, so that a choice can be sent twice.
func (c Choice) pick(tools []Tool) (picked []Tool, err error) {
	known, keys := byKey(tools), map[string]bool{}
	for _, key := range c.Keys {
		if _, keys[key] = known[key]; !keys[key] {
			return nil, fault.Field("keys", "There is no %q to import.", text.Clip(key, maxTitle))
		}
	}
	for _, t := range tools {
		wanted := keys[t.Key] || c.Keys == nil && (c.New && t.SkillID == nil || c.Changed && t.SkillID != nil)
		if wanted && (t.State == Fresh || t.State == Changed || t.State == Queued) {
			picked = append(picked, t)
		}
	}
	return picked, nil
}

// Start queues the chosen tools, which are then published in the background.
func (s *Service) Start(ctx context.Context, actor authz.Actor, slug string, id int64, choice Choice) (Detail, error) {
	team, i, err := s.find(ctx, actor, slug, id)
	if err != nil {
		return Detail{}, err
	}
	if _, err := choice.terms(i.Terms); err != nil {
		return Detail{}, err
	}
	if choice.Revision == 0 || choice.Revision == i.Revision {
		if i, err = s.bind(ctx, actor, team, i, choice.Secrets); err != nil {
			return Detail{}, err
		}
		choice.Revision = i.Revision
	}
	if _, err := s.queue(ctx, actor, &i, choice); err != nil {
		return Detail{}, err
	}
	return s.detail(ctx, i)
}

// bind reads the document again, if a security scheme is to use another secret.
func (s *Service) bind(ctx context.Context, actor authz.Actor, team identity.Team, i Import, secrets map[string]string) (Import, error) {
	if err := checkBindings(secrets, i.Secrets); err != nil {
		return i, err
	}
	bound := map[string]string{}
	for _, secret := range i.Secrets {
		bound[secret.Key] = secret.Name
	}
	origin := i.Origin
	origin.Secrets = map[string]string{}
	for key, name := range secrets {
		if name = strings.TrimSpace(name); name != bound[key] {
			origin.Secrets[key] = name
		}
	}
	if len(origin.Secrets) == 0 {
		return i, nil
	}
	if err := s.DB.Read(ctx).Raw("SELECT document FROM skill_imports WHERE id = ?", i.ID).Row().Scan(&origin.Document); err != nil {
		return i, err
	}
	if err := origin.check(); err != nil {
		return i, err
	}
	return s.refresh(ctx, actor, team, origin)
}

func (s *Service) queue(ctx context.Context, actor authz.Actor, i *Import, choice Choice) (picked []Tool, err error) {
	err = s.change(ctx, actor, i, func(ch *core.Change) error {
		if choice.Revision != 0 && choice.Revision != i.Revision {
			return fault.New(fault.Conflict, "%s has changed since you looked. Look again, then publish.", i.Title)
		}
		if err := identity.NeedOpen(ch.Tx, i.TeamID); err != nil {
			return err
		}
		if i.Terms, err = choice.terms(i.Terms); err != nil {
			return err
		}
		tools, err := i.tools(ch.Tx)
		if err != nil {
			return err
		}
		if picked, err = choice.pick(tools); err != nil || len(picked) == 0 {
			return err
		}
		ids := make([]int64, len(picked))
		for n, t := range picked {
			ids[n] = t.ID
		}
		order := &Order{UserID: actor.UserID, Terms: i.Terms, Promote: choice.Promote}
		if err := ch.Select("queued", "failure").Where("id IN ?", ids).Updates(&Tool{Queued: order}).Error; err != nil {
			return err
		}
		var size int64
		if err := ch.Model(&Tool{}).Where("import_id = ? AND queued IS NOT NULL", i.ID).Count(&size).Error; err != nil {
			return err
		}
		i.Prefix, i.RunSize = cmp.Or(strings.TrimSpace(choice.Prefix), i.Prefix), int(size)
		if err := ch.Select("terms", "prefix", "run_size").Updates(i).Error; err != nil {
			return err
		}
		if err := ch.Enqueue(Run{ImportID: i.ID}); err != nil {
			return err
		}
		return ch.Audit(i.event("import.start", audit.Fields{"tools": len(picked), "category": i.Terms.Category, "price": i.Terms.Price.String()}))
	})
	return picked, err
}

// Outcome is what an import published, and why it left the rest.
type Outcome struct {
	Detail
	Made []Tool
	Left []foreign.Skipped
}

// ImportNow is Preview and Start together, and waits for the end. If the caller hangs up, it goes on in the background.
func (s *Service) ImportNow(ctx context.Context, actor authz.Actor, slug string, origin Origin, choice Choice) (out Outcome, err error) {
	if _, err := s.TeamFor(ctx, actor, authz.Publish, slug); err != nil {
		return out, err
	}
	if _, err := choice.terms(foreign.Terms{}); err != nil {
		return out, err
	}
	if out.Detail, err = s.Preview(ctx, actor, slug, origin); err != nil {
		return out, err
	}
	picked, err := s.queue(ctx, actor, &out.Import, choice)
	for more := err == nil; more; {
		more, err = s.publishBatch(ctx, out.ID)
	}
	if err == nil {
		out.Detail, err = s.detail(ctx, out.Import)
	}
	wanted := byKey(picked)
	for _, t := range out.Tools {
		if _, asked := wanted[t.Key]; asked && t.State == Imported {
			out.Made = append(out.Made, t)
		} else {
			out.Left = append(out.Left, foreign.Skipped{Key: t.Key, Reason: t.whyLeft()})
		}
	}
	return out, err
}

func (t Tool) whyLeft() string {
	switch {
	case t.State == Vanished:
		return fmt.Sprintf("It is no longer listed. Its skill %s stays as it is.", t.Name)
	case t.Reason() != "":
		return t.Reason()
	case t.State == Imported:
		return fmt.Sprintf("It is already imported as %s %s, and has not changed.", t.Name, t.Version)
	case t.State == Changed && t.Offer != nil:
		return fmt.Sprintf("It has changed, and is offered as %s %s. Send update to publish it.", t.Name, t.Offer.Version)
	}
	return "It was not picked."
}
