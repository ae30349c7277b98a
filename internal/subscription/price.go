package subscription

import (
	"time"

	"skillyard/internal/money"
)

// PriceNotice is how long a price holds after a subscriber is told of a higher one.
const PriceNotice = 30 * 24 * time.Hour

// Allows reports whether the dearest call at a price is within the ceiling.
func (s Subscription) Allows(price money.Price) bool {
	return s.Ceiling == nil || price.Ceiling() <= *s.Ceiling
}

func (s Subscription) noticeOver(now time.Time) bool {
	return s.NextPriceFrom != nil && !now.Before(*s.NextPriceFrom)
}

// Outpriced reports whether the notice has run out on a price that the ceiling keeps out.
// Versions dearer than the price in force are then closed, so a ceiling cannot freeze an owner's price.
func (s Subscription) Outpriced(now time.Time) bool {
	return s.noticeOver(now) && !s.Allows(s.NextPrice)
}

// AsOf gives the subscription with a rise whose notice has run out put in force, if the ceiling allows.
func (s Subscription) AsOf(now time.Time) Subscription {
	if s.noticeOver(now) && s.Allows(s.NextPrice) {
		s.SetPrice(s.NextPrice)
	}
	return s
}

// SetPrice puts a price in force, and ends any notice.
func (s *Subscription) SetPrice(price money.Price) {
	s.Price, s.NextPrice, s.NextPriceFrom = price, money.Price{}, nil
}

// KeepPrice carries over another subscription's price and notice.
func (s *Subscription) KeepPrice(from Subscription) {
	s.Price, s.NextPrice, s.NextPriceFrom = from.Price, from.NextPrice, from.NextPriceFrom
}

// PriceOf gives what the team pays for a version: its listed price, held down to the one in force.
func (s Subscription) PriceOf(listed money.Price, now time.Time) money.Price {
	inForce := s.AsOf(now).Price
	switch {
	case !listed.Exceeds(inForce):
		return listed
	case inForce.Each == 0:
		return inForce
	case listed.Noun() == inForce.Noun():
		listed.Each = min(listed.Each, inForce.Each)
		listed.MaxUnits = min(listed.MaxUnits, int64(inForce.Ceiling()/listed.Each))
		return listed
	case inForce.Unit == money.PerCall || inForce.Unit == money.PerSecond:
		return inForce
	}
	// The version does not count the unit that was agreed, so a call is one of those.
	return money.Price{Unit: money.PerCall, Each: inForce.Each, MaxUnits: 1}
}

// PriceNews is what a subscriber should hear of a change of price.
type PriceNews int

// The outcomes of Reprice.
const (
	NoNews PriceNews = iota
	Fell
	RiseNoticed
	RiseLessened
	RiseWithdrawn
)

// Reprice moves toward the price that the skill now asks. A lower one is in force at once. A higher
// one starts a notice, unless one is already running for at least as much.
func (s *Subscription) Reprice(asked money.Price, now time.Time) PriceNews {
	*s = s.AsOf(now)
	before := *s
	switch {
	case !asked.Exceeds(s.Price):
		s.SetPrice(asked)
		if before.Price.Exceeds(asked) {
			return Fell
		} else if before.NextPriceFrom != nil {
			return RiseWithdrawn
		}
	case s.NextPriceFrom == nil || asked.Exceeds(s.NextPrice):
		s.NextPrice, s.NextPriceFrom = asked, new(now.Add(PriceNotice))
		return RiseNoticed
	case asked != s.NextPrice:
		s.NextPrice = asked
		return RiseLessened
	}
	return NoNews
}
