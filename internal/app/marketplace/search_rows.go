package marketplace

import (
	"encoding/binary"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/money"
)

// row is what a search reads of every card. Rows lie side by side, since following a pointer
// to each card costs several times the work itself.
type row struct {
	// card is nil if no skill has this id.
	card *Card
	// open is set if everyone may see the card.
	open   bool
	labels []label

	// name is in lower case, and nameStart its first bytes, which settle most comparisons.
	name      string
	nameStart uint64
	standing  float64
	updated   int64
	price     money.Amount
}

func rowOf(card *Card, labels []label) row {
	name := strings.ToLower(card.Name)
	var start [8]byte
	copy(start[:], name)
	return row{
		card: card, open: card.visible(authz.Scope{}), labels: labels, name: name, nameStart: binary.BigEndian.Uint64(start[:]),
		standing: card.Rating.standing(), updated: card.UpdatedAt.UnixMicro(), price: card.Price.Each,
	}
}

func (s *shelf) put(card *Card) {
	if lacking := card.ID + 1 - int64(len(s.rows)); lacking > 0 {
		s.rows = append(s.rows, make([]row, lacking)...)
	}
	s.cards[card.ID], s.rows[card.ID] = card, rowOf(card, s.labels.on(card))
}

func (s *shelf) remove(skillID int64) {
	if s.cards[skillID] != nil {
		delete(s.cards, skillID)
		s.rows[skillID] = row{}
	}
}
