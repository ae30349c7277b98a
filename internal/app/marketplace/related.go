package marketplace

import (
	"context"
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/manifest"
	"skillyard/internal/query"
	"skillyard/internal/search"
	"skillyard/internal/text"
)

const (
	usersShown     = 10
	similarShown   = 4
	similarWeighed = 20
	// similarShare is how well a skill filed elsewhere must match, beside the skill itself.
	similarShare = 0.2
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
		related.Similar = neighbours(s.alike(skill, cards, visible))
	})
	return related, err
}

// alike searches with a skill's own words. One stray word in common does not make two skills alike.
func (s *Service) alike(skill Skill, cards map[int64]*Card, visible func(*Card) bool) (alike []*Card) {
	m := skill.Shown.Manifest
	words := text.Clip(strings.Join(slices.Concat([]string{m.Name, m.Title}, m.Tags, []string{m.Description}), " "), similarLetters)
	var own float64
	top := search.NewTop(similarWeighed, search.BestFirst)
	for _, hit := range s.shelf.index.Alike(words) {
		if hit.ID == skill.ID {
			own = hit.Score
		}
		// Much of a catalogue shares some word, so only a hit that would place is asked whether it is visible.
		if top.Wants(hit) && visible(cards[hit.ID]) && !cards[hit.ID].Disabled {
			top.Offer(hit)
		}
	}
	for _, hit := range top.Sorted() {
		card := cards[hit.ID]
		filedTogether := m.Category != "" && card.Category == m.Category || slices.ContainsFunc(card.Tags, func(tag string) bool { return slices.Contains(m.Tags, tag) })
		if len(alike) < similarShown && (filedTogether || hit.Score >= similarShare*own) {
			alike = append(alike, card)
		}
	}
	return alike
}

func neighbours(cards []*Card) (all []Neighbour) {
	for _, card := range cards {
		all = append(all, Neighbour{Card: *card})
	}
	return all
}
