package pii

func (s *scanner) iban(i int) Span {
	if s.tokens[i].First < 'a' || s.tokens[i].Len < 4 {
		return Span{}
	}
	chars := make([]byte, 0, 34)
	for j := i; s.tokens[j].IsAlnum() && len(chars)+len(s.bytes(j)) <= cap(chars); j++ {
		if chars = append(chars, s.bytes(j)...); len(chars) >= 15 && mod97(chars) {
			return s.span(i, j, IBAN)
		}
	}
	return Span{}
}

// mod97 checks the two check digits of an IBAN (ISO 7064).
func mod97(iban []byte) bool {
	rest := 0
	for i := range iban {
		if c := iban[(i+4)%len(iban)]; c <= '9' {
			rest = (rest*10 + int(c-'0')) % 97
		} else {
			rest = (rest*100 + int(c|0x20-'a') + 10) % 97
		}
	}
	return rest == 1
}
