package vault

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// A Secret is a key or token. It prints as "[secret]" and refuses to be marshalled, so that it
// leaves the process only through a deliberate call of Reveal. The zero Secret is empty.
type Secret struct {
	// A function, because fmt prints what a string or pointer in an unexported field holds.
	reveal func() string
}

// NewSecret wraps s, without the spaces and line ends that pasting adds.
func NewSecret(s string) Secret {
	s = strings.Trim(s, " \t\r\n\u00a0\u200b\ufeff")
	return Secret{func() string { return s }}
}

// Reveal returns the secret itself.
func (s Secret) Reveal() string {
	if s.reveal == nil {
		return ""
	}
	return s.reveal()
}

// IsZero reports whether s is empty.
func (s Secret) IsZero() bool { return s.Reveal() == "" }

// Format implements [fmt.Formatter].
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "[secret]") }

// MarshalText always fails.
func (Secret) MarshalText() ([]byte, error) { return nil, errors.New("a secret cannot be marshalled") }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Secret) UnmarshalText(text []byte) error {
	*s = NewSecret(string(text))
	return nil
}
