package marketplace

import (
	"context"
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/manifest"
	"skillyard/internal/query"
	"skillyard/internal/text"
)

const (
	usersShown   = 10
	similarShown = 4
	// similarLetters bounds the search for similar skills: a description says most in its first words.
	similarLetters = 200
)

// Related is the skills around one skill, less those that the reader may not see.
type Related struct {
	Uses, UsedBy, Similar []Neighbour
	// MoreUsers counts those that UsedBy has no room for.
	MoreUsers int
}

// Neighbour is a related skill. The other fields say how it is used, and are set only in Uses.
type Neighbour struct {
	Card
	Range           string
	Backup, MayFail bool
}

// Related finds what a skill's shown version uses, whose current version uses it, and what is like it.
func (s *Service) Related(ctx context.Context, actor authz.Actor, skill Skill) (related Related, err error) {
	m, tx := skill.Shown.Manifest, s.DB.Read(ctx)
	unlisted := s.Policy.Scope(actor, authz.ReadUnlisted)
	visible := func(card *Card) bool { return card != nil && card.ID != skill.ID && card.visible(unlisted) }

	var keys []string
	for _, dependency := range m.Dependencies {
		keys = append(keys, manifest.NameKey(dependency.Skill))
	}
	backup := manifest.NameKey(m.Fallback.Skill)
	used, err := query.SkillIDs(tx, append(keys, backup))
	if err != nil {
		return related, err
	}
	userIDs, err := query.SkillsUsing(tx, skill.Name)
	if err != nil {
		return related, err
	}
	err = s.shelf.read(ctx, func(cards map[int64]*Card) {
		for i, dependency := range m.Dependencies {
			if card := cards[used[keys[i]]]; visible(card) {
				related.Uses = append(related.Uses, Neighbour{Card: *card, Range: dependency.Range(), MayFail: dependency.IgnoreFailure})
			}
		}
		if card := cards[used[backup]]; visible(card) {
			related.Uses = append(related.Uses, Neighbour{Card: *card, Backup: true})
		}
		var users []*Card
		for _, id := range userIDs {
			if visible(cards[id]) {
				users = append(users, cards[id])
			}
		}
		slices.SortFunc(users, func(a, b *Card) int { return strings.Compare(a.Name, b.Name) })
		related.UsedBy, related.MoreUsers = neighbours(users[:min(len(users), usersShown)]), max(len(users)-usersShown, 0)
	})
	if err != nil {
		return related, err
	}
	words := text.Clip(strings.Join(slices.Concat([]string{m.Name, m.Title}, m.Tags, []string{m.Description}), " "), similarLetters)
	similar, err := s.best(ctx, words, similarShown, func(card *Card) bool { return visible(card) && !card.Disabled })
	related.Similar = neighbours(similar)
	return related, err
}

func neighbours(cards []*Card) (all []Neighbour) {
	for _, card := range cards {
		all = append(all, Neighbour{Card: *card})
	}
	return all
}
