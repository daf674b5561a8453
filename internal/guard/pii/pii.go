// Package pii finds personal data and secrets in German, Dutch and English text, with no language setting.
//
// Text is cut into tokens once. Rules with checksums and cue words find everything that has a format; a small
// embedded model, helped by rules for salutations and signatures, finds names. docs/detection.md has the figures.
package pii

import "slices"

// Type is a kind of personal data.
type Type string

// The types that Detect finds.
const (
	Person      Type = "PERSON"
	Email       Type = "EMAIL"
	Phone       Type = "PHONE"
	IBAN        Type = "IBAN"
	CreditCard  Type = "CREDIT_CARD"
	IP          Type = "IP"
	Address     Type = "ADDRESS"
	NationalID  Type = "NATIONAL_ID"
	DateOfBirth Type = "DATE_OF_BIRTH"
	Secret      Type = "SECRET"
)

// Types lists every Type.
var Types = []Type{Person, Email, Phone, IBAN, CreditCard, IP, Address, NationalID, DateOfBirth, Secret}

// Set is a set of types. The zero value is empty.
type Set uint16

// All holds every type.
const All Set = 1<<10 - 1

// SetOf returns the set of the given types, ignoring any that Types does not list.
func SetOf(types ...Type) Set {
	var set Set
	for _, t := range types {
		if i := slices.Index(Types, t); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

// Has reports whether t is in the set.
func (s Set) Has(t Type) bool { return s&SetOf(t) != 0 }

// Span is one value in a text. Its offsets count UTF-8 bytes and lie on rune boundaries; End is exclusive.
type Span struct {
	Start int  `json:"start"`
	End   int  `json:"end"`
	Type  Type `json:"type"`
}
