package money

import "golang.org/x/text/currency"

// Decimals is how many a currency's minor unit has: two for USD, none for JPY.
func Decimals(code string) int {
	unit, _ := currency.ParseISO(code) // An unknown code has two.
	decimals, _ := currency.Standard.Rounding(unit)
	return decimals
}

// Minor is a currency's minor unit.
func Minor(code string) Amount {
	minor := Unit
	for range Decimals(code) {
		minor /= 10
	}
	return minor
}

// Round goes to the nearest multiple of minor, a half away from zero.
func (a Amount) Round(minor Amount) Amount {
	half := minor / 2
	if a < 0 {
		half = -half
	}
	return (a + half) / minor * minor
}
