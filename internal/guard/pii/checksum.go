package pii

// position returns a digit's value, or 10 for a, 11 for b and so on.
func position(c rune) int {
	if isDigit(c) {
		return int(c - '0')
	}
	return int(c-'a') + 10
}

// mod97 checks an IBAN (ISO 7064).
func mod97(iban []rune) bool {
	rest := 0
	for i := range iban {
		if n := position(iban[(i+4)%len(iban)]); n < 10 {
			rest = (rest*10 + n) % 97
		} else {
			rest = (rest*100 + n) % 97
		}
	}
	return rest == 1
}

// luhn checks a card number.
func luhn(digits []rune) bool {
	sum := 0
	for i, d := range digits {
		sum += crossSum(position(d) * (2 - (len(digits)-i)%2))
	}
	return sum%10 == 0
}

func crossSum(n int) int { return n/10 + n%10 }

// isBSN checks a Dutch burgerservicenummer by the eleven test.
func isBSN(digits []rune) bool {
	if len(digits) != 9 {
		return false
	}
	sum := -position(digits[8])
	for i, d := range digits[:8] {
		sum += (9 - i) * position(d)
	}
	return sum > 0 && sum%11 == 0
}

// isSteuerID checks a German tax identification number: among its first ten digits exactly one occurs twice or three
// times, and the last is a check digit (ISO 7064 MOD 11,10).
func isSteuerID(digits []rune) bool {
	if len(digits) != 11 || digits[0] == '0' {
		return false
	}
	var count [10]int
	repeated, product := 0, 10
	for _, d := range digits[:10] {
		if count[d-'0']++; count[d-'0'] == 2 {
			repeated++
		} else if count[d-'0'] > 3 {
			return false
		}
		product = ((position(d)+product+9)%10 + 1) * 2 % 11
	}
	return repeated == 1 && (11-product)%10 == position(digits[10])
}

// isSSN checks that a US Social Security number lies in the ranges that are issued. It has no check digit.
func isSSN(digits []rune) bool {
	area := decimal(digits[:3])
	return area != 0 && area != 666 && area < 900 && decimal(digits[3:5]) != 0 && decimal(digits[5:]) != 0
}

// isRijksregister checks a Belgian national number, of someone born before or after 2000.
func isRijksregister(digits []rune) bool {
	body, check := decimal(digits[:9]), 97-decimal(digits[9:])
	return body%97 == check || (body%97+2_000_000_000%97)%97 == check
}

// isPensionNumber checks a German social-insurance number such as 12 070649 C 103.
func isPensionNumber(chars []rune) bool {
	return matches(chars, "99999999a999") && checkWithLetter(chars, 2, 1, 2, 5, 7, 1, 2, 1, 2, 1, 2, 1)
}

// isHealthNumber checks a German health-insurance number such as A123456780.
func isHealthNumber(chars []rune) bool {
	return matches(chars, "a999999999") && checkWithLetter(chars, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2)
}

// checkWithLetter compares the last digit with the cross sums of the weighted others. A letter counts as the two
// digits of its place in the alphabet.
func checkWithLetter(chars []rune, weights ...int) bool {
	sum := 0
	for _, c := range chars[:len(chars)-1] {
		n := position(c)
		if n >= 10 {
			sum += crossSum((n - 9) / 10 * weights[0])
			n, weights = (n-9)%10, weights[1:]
		}
		sum += crossSum(n * weights[0])
		weights = weights[1:]
	}
	return sum%10 == position(chars[len(chars)-1])
}

// isIdentityCard checks the number of a German identity card or passport, with its check digit (ICAO 9303).
func isIdentityCard(chars []rune) bool {
	if !matches(chars, "a________9") {
		return false
	}
	sum := 0
	for i, c := range chars[:9] {
		switch c {
		case 'a', 'b', 'd', 'e', 'i', 'o', 'q', 's', 'u':
			return false
		}
		sum += position(c) * [...]int{7, 3, 1}[i%3]
	}
	return sum%10 == position(chars[9])
}
