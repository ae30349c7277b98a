package sheet

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"

	"skillyard/internal/money"
)

// Amounts reads the amounts of one file. Show it all of them with Learn before asking for any.
type Amounts struct {
	// Currency is the ISO code that every amount must be in.
	Currency string
	// point and comma say which decimal marks the file is known to use.
	point, comma bool
}

var (
	signAndFigure = regexp.MustCompile(`^([\pL\p{Sc}]*)\s*(.*?)\s*([\pL\p{Sc}]*)$`)
	spacers       = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ")
	withPoint     = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|[1-9]\d{0,2}( \d{3})+)(\.\d+)?$`)
	withComma     = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(\.\d{3})+|[1-9]\d{0,2}( \d{3})+)(,\d+)?$`)
	scientific    = regexp.MustCompile(`^[\d.,]+[eE][+-]?\d+$`)
	moneySign     = regexp.MustCompile(`\pL*\p{Sc}|\b[A-Z]{3}\b`)
	otherSigns    = map[string][]string{"CNY": {"元", "RMB"}, "JPY": {"円"}}
)

func split(c Cell) (figure string, signs []string) {
	text := strings.TrimSpace(spacers.Replace(width.Fold.String(c.Text)))
	parts := signAndFigure.FindStringSubmatch(text)
	if parts == nil {
		return text, nil
	}
	return parts[2], []string{parts[1], parts[3]}
}

// Learn notes a decimal mark that the cell leaves in no doubt.
func (a *Amounts) Learn(c Cell) {
	if figure, _ := split(c); c.number == "" {
		point, comma := withPoint.MatchString(figure), withComma.MatchString(figure)
		a.point, a.comma = a.point || point && !comma, a.comma || comma && !point
	}
}

// CheckCurrency refuses a code or a sign that is not the currency's. Its error completes "The amount …".
func (a *Amounts) CheckCurrency(sign string) error {
	ours := append([]string{"", a.Currency}, otherSigns[a.Currency]...)
	if unit, err := currency.ParseISO(a.Currency); err == nil {
		ours = append(ours, fmt.Sprint(currency.Symbol(unit)), fmt.Sprint(currency.NarrowSymbol(unit)))
	}
	if slices.ContainsFunc(ours, func(s string) bool { return strings.EqualFold(width.Fold.String(s), width.Fold.String(sign)) }) {
		return nil
	}
	return fmt.Errorf("is in %.20s, but the currency here is %s", sign, a.Currency)
}

// CheckSignsIn is CheckCurrency for each sign or code in a text, such as a header's "Budget (EUR)".
func (a *Amounts) CheckSignsIn(text string) error {
	for _, sign := range moneySign.FindAllString(text, -1) {
		if err := a.CheckCurrency(sign); err != nil {
			return err
		}
	}
	return nil
}

var (
	errNotAmount = errors.New("is not an amount, such as 1250.50")
	errNegative  = errors.New("is below zero")
)

// Read returns a cell's amount, which is not below zero. Its errors complete the sentence "The amount …".
func (a *Amounts) Read(c Cell) (money.Amount, error) {
	if c.number != "" {
		return a.readStored(c)
	}
	figure, signs := split(c)
	point, comma := withPoint.MatchString(figure), withComma.MatchString(figure)
	switch {
	case strings.IndexAny(figure, "-−(") == 0 && strings.ContainsAny(figure, "0123456789"):
		return 0, errNegative
	case scientific.MatchString(figure):
		return 0, errors.New("is in scientific notation, which may have lost digits. Write it out in full")
	case figure == "" || !point && !comma:
		return 0, errNotAmount
	}
	for _, sign := range signs {
		if err := a.CheckCurrency(sign); err != nil {
			if !moneySign.MatchString(sign) {
				return 0, fmt.Errorf("is not an amount in %s, such as 1250.50", a.Currency)
			}
			return 0, err
		}
	}
	asPoint, asComma := strings.NewReplacer(",", "", " ", "").Replace(figure), strings.NewReplacer(".", "", " ", "", ",", ".").Replace(figure)
	if point && comma && asPoint != asComma {
		if a.point == a.comma {
			return 0, fmt.Errorf("is ambiguous: it could be %s or %s. Write it with two decimals, or with no separator", asPoint, asComma)
		}
		point = a.point
	}
	if point {
		return money.Parse(asPoint)
	}
	return money.Parse(asComma)
}

// readStored takes the shortest decimal that a workbook's binary number stands for or, where arithmetic
// has left noise at its end, the 15 digits that a spreadsheet shows.
func (a *Amounts) readStored(c Cell) (money.Amount, error) {
	if err := a.CheckSignsIn(c.Text); err != nil {
		return 0, err
	}
	number, err := strconv.ParseFloat(c.number, 64)
	switch {
	case err != nil, strings.ContainsAny(c.Text, "%/:"), strings.Count(c.Text, "-") > 1:
		return 0, errNotAmount
	case number < 0:
		return 0, errNegative
	}
	if amount, err := money.Parse(strconv.FormatFloat(number, 'f', -1, 64)); err == nil {
		return amount, nil
	}
	shown, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'e', 14, 64), 64) // What was just written parses.
	return money.Parse(strconv.FormatFloat(shown, 'f', -1, 64))
}
