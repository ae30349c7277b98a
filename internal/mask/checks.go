package mask

import (
	"strconv"
	"strings"
)

// isCard checks the issuer and the length as well as Luhn's digit, which one number in ten has by chance.
func isCard(n string) bool {
	if len(n) < 13 || len(n) > 19 || strings.Trim(n, "0123456789") != "" {
		return false
	}
	issued := false
	switch n[0] {
	case '2':
		issued = len(n) == 16 && n[:2] >= "22" && n[:2] <= "27"
	case '3':
		issued = len(n) >= 14 && len(n) <= 16
	case '4':
		issued = len(n)%3 == 1
	case '5':
		issued = len(n) == 16
	case '6':
		issued = len(n) >= 16
	}
	return issued && luhn(n)
}

func luhn(n string) bool {
	sum := 0
	for i := range len(n) {
		digit := int(n[len(n)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}

// hasBirthDate does not ask for the check digit, since a mistyped id still tells a place and a birthday.
func hasBirthDate(n string) bool {
	return n[0] != '0' && (n[6:8] == "19" || n[6:8] == "20") && isMonthAndDay(n[10:14])
}

func isMonthAndDay(n string) bool {
	return n[:2] >= "01" && n[:2] <= "12" && n[2:] >= "01" && n[2:] <= "31"
}

func isKoreanResident(n string) bool { return isMonthAndDay(n[2:6]) && n[6] >= '1' && n[6] <= '8' }
func isChineseMobile(n string) bool  { return n[0] == '1' && n[1] >= '3' }
func isTrunk(n string) bool          { return n[0] == '0' && n[1] != '0' }
func isNationalInsurance(n string) bool {
	return n[len(n)-1] <= 'D'
}

func isDNI(n string) bool {
	number, _ := strconv.Atoi(n[:8])
	return "TRWAGMYFPDXBNJZSQVHLCKE"[number%23] == n[8]
}

// isAadhaar checks Verhoeff's digit, which is a product in the dihedral group of order ten.
func isAadhaar(n string) bool {
	product := 0
	for i := range len(n) {
		digit := int(n[len(n)-1-i] - '0')
		for range i % 8 {
			digit = int("1576283094"[digit] - '0')
		}
		turn := digit
		if product >= 5 {
			turn = 10 - digit
		}
		product = (product+turn)%5 + (product/5^digit/5)*5
	}
	return n[0] >= '2' && product == 0
}
