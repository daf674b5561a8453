package cli

import (
	"errors"
	"fmt"

	"github.com/weir-gateway/weir/internal/vault"
)

// masterKey reads the master key from the environment. fallback, unless empty, stands in for it.
func masterKey(fallback vault.Secret) (vault.MasterKey, error) {
	text, err := secretEnv("WEIR_MASTER_KEY")
	switch {
	case err != nil:
		return nil, err
	case text.IsZero() && fallback.IsZero():
		return nil, errors.New("WEIR_MASTER_KEY is not set. Make one with `weir keygen` and keep it safe, or try Weir with --demo")
	case text.IsZero():
		text = fallback
	}
	key, err := vault.ParseMasterKey(text)
	if err != nil {
		return nil, fmt.Errorf("WEIR_MASTER_KEY: %w", err)
	}
	return key, nil
}
