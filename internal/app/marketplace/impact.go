package marketplace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/subscription"
)

// Effect is what becomes of a skill when one that it calls stops answering.
type Effect string

// The effects.
const (
	Breaks      Effect = "breaks"
	GoesWithout Effect = "goes_without"
	LosesBackup Effect = "loses_backup"
	Moves       Effect = "moves"
)

var worstFirst = []Effect{Breaks, GoesWithout, LosesBackup, Moves}

// Impact is who would be hit if a skill, or one of its versions, stopped answering.
type Impact struct {
	// Subscribers is the slugs of the teams whose subscription covers what would stop.
	Subscribers []string
	// Skills is worst first.
	Skills []Dependant
	// Hidden counts those that the reader may not see.
	Hidden int
}

// Dependant is one skill that would be hit, with the worst effect and the versions that it falls on.
type Dependant struct {
	Name     string
	Versions []string
	Effect   Effect
	// Through is the skill that it calls, unless the reader may not see that.
	Through string
	// MovesTo is the version that it would get instead.
	MovesTo     string
	Subscribers int

	listing *catalog.Listing
}

// Impact follows the loss of a version, or of the whole skill if version is "", up through what it breaks.
func (s *Service) Impact(ctx context.Context, actor authz.Actor, name, version string) (impact Impact, err error) {
	tx := s.DB.Read(ctx)
	listing, err := s.SkillFor(tx, actor, authz.ReadTeam, name)
	if err != nil {
		return impact, err
	}
	l := &loss{root: listing, now: s.Clock.Now(), lost: map[int64]bool{}, hit: map[int64]*Dependant{}}
	l.sees = func(other *catalog.Listing) bool { return s.MaySee(actor, other) }
	stopping := listing.Versions
	if version != "" {
		v, err := core.VersionOf(listing, version)
		if err != nil {
			return impact, err
		}
		stopping = []*catalog.Version{v}
	}
	for _, v := range stopping {
		l.lost[v.ID] = true
	}
	for page := (paging.Request{Limit: paging.MaxLimit}); ; {
		found, err := s.Subscribers(ctx, actor, name, page, subscription.Active)
		if err != nil {
			return impact, err
		}
		l.subscriptions = append(l.subscriptions, found.Items...)
		if page.Cursor = found.Next; page.Cursor == "" {
			break
		}
	}
	for _, sub := range l.subscriptions {
		if slices.ContainsFunc(stopping, func(v *catalog.Version) bool { return sub.Covers(v.Number()) }) {
			impact.Subscribers = append(impact.Subscribers, sub.Team)
		}
	}
	broken := map[string]*catalog.Listing{manifest.NameKey(listing.Name): listing}
	for level := 0; level < gateway.MaxDepth && len(broken) > 0; level++ {
		if broken, err = l.spread(tx, broken); err != nil {
			return impact, err
		}
	}
	if len(l.hit) == 0 {
		return impact, nil
	}
	subscribers, err := query.SubscriberCounts(tx, slices.Collect(maps.Keys(l.hit)))
	for id, d := range l.hit {
		if d.Subscribers = subscribers[id]; l.sees(d.listing) {
			impact.Skills = append(impact.Skills, *d)
		} else {
			impact.Hidden++
		}
	}
	slices.SortFunc(impact.Skills, func(a, b Dependant) int {
		return cmp.Or(a.Effect.rank()-b.Effect.rank(), cmp.Compare(a.Name, b.Name))
	})
	return impact, err
}

func (e Effect) rank() int { return slices.Index(worstFirst, e) }

type loss struct {
	root          *catalog.Listing
	subscriptions []query.Subscription
	now           time.Time
	sees          func(*catalog.Listing) bool
	// lost is by version id, and hit by skill id.
	lost map[int64]bool
	hit  map[int64]*Dependant
}

// spread finds the users of skills that have lost a version, and returns those that lose one in turn.
func (l *loss) spread(tx db.Tx, broken map[string]*catalog.Listing) (map[string]*catalog.Listing, error) {
	keys, err := query.SkillsEverUsing(tx, slices.Collect(maps.Keys(broken))...)
	if err != nil {
		return nil, err
	}
	users, err := catalog.FindAll(tx, keys)
	next := map[string]*catalog.Listing{}
	for _, key := range slices.Sorted(maps.Keys(users)) {
		user := users[key]
		for _, v := range user.Versions {
			if user.ID == l.root.ID || user.Disabled || v.Disabled || !v.Usable(l.now) {
				continue
			}
			for _, use := range usesOf(v.Manifest) {
				if used := broken[manifest.NameKey(use.To)]; used != nil && l.strike(user, v, use, used) == Breaks && !l.lost[v.ID] {
					l.lost[v.ID], next[key] = true, user
				}
			}
		}
	}
	return next, err
}

// strike notes what the loss does to one use. It is "" if the use does not get a lost version.
func (l *loss) strike(user *catalog.Listing, v *catalog.Version, use Edge, used *catalog.Listing) Effect {
	covered := func(other *catalog.Version) bool {
		return used != l.root || user.TeamID == used.TeamID || slices.ContainsFunc(l.subscriptions, func(sub query.Subscription) bool {
			return sub.TeamID == user.TeamID && sub.Covers(other.Number())
		})
	}
	if got := answering(used, use.Range, l.now, covered); got == nil || !l.lost[got.ID] {
		return ""
	}
	d := &Dependant{Name: user.Name, Versions: []string{v.Version}, Effect: Breaks, listing: user}
	if l.sees(used) {
		d.Through = used.Name
	}
	// Only a version that is stopped is passed over. One that is broken still gets the calls.
	switch other := answering(used, use.Range, l.now, func(other *catalog.Version) bool { return covered(other) && !l.lost[other.ID] }); {
	case other != nil && used == l.root:
		d.Effect, d.MovesTo = Moves, other.Version
	case use.Backup:
		d.Effect = LosesBackup
	case use.MayFail:
		d.Effect = GoesWithout
	}
	if known := l.hit[user.ID]; known == nil || d.Effect.rank() < known.Effect.rank() {
		l.hit[user.ID] = d
	} else if d.Effect == known.Effect && !slices.Contains(known.Versions, v.Version) {
		known.Versions = append(known.Versions, v.Version)
	}
	return d.Effect
}
