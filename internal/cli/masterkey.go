package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/vault"
)

var errNoMasterKey = errors.New("WEIR_MASTER_KEY is not set. Make one with `weir keygen` and keep it safe, or try Weir with --demo")

// masterKeys reads the master key from the environment and, during a rotation, the previous one.
// The demo's, unless empty, goes before them, whatever the shell has exported.
func masterKeys(demo vault.Secret) (keys []vault.MasterKey, err error) {
	if !demo.IsZero() {
		key, err := vault.ParseMasterKey(demo)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", demoFile, err)
		}
		keys = append(keys, key)
	}
	for _, variable := range []string{"WEIR_MASTER_KEY", "WEIR_PREVIOUS_MASTER_KEY"} {
		switch key, err := masterKey(variable); {
		case err != nil:
			return nil, err
		case key != nil:
			keys = append(keys, key)
		case keys == nil:
			return nil, errNoMasterKey
		}
	}
	return keys, nil
}

// masterKey reads a key, or the address of one in a transit engine. It returns nil if neither is set.
func masterKey(variable string) (key vault.MasterKey, err error) {
	text, err := secretEnv(variable)
	switch {
	case err != nil || text.IsZero():
		return nil, err
	case strings.Contains(text.Reveal(), "://"):
		key, err = transitKey(text.Reveal())
	default:
		key, err = vault.ParseMasterKey(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", variable, err)
	}
	return key, nil
}

func transitKey(address string) (vault.MasterKey, error) {
	transports, err := newTransports(nil)
	if err != nil {
		return nil, err
	}
	client := egress.NewClient(transports.Operator)
	client.Timeout = 15 * time.Second
	return vault.NewTransitKey(address, func() (vault.Secret, error) {
		token, err := secretEnv("WEIR_VAULT_TOKEN")
		if err == nil && token.IsZero() {
			err = errors.New("WEIR_VAULT_TOKEN is not set")
		}
		return token, err
	}, client)
}

type masterKeyRotateCommand struct {
	storeFlags
}

// Run can be repeated after any failure: each step either is atomic or goes on where it stopped.
func (c *masterKeyRotateCommand) Run(ctx context.Context, term console) error {
	masters, err := masterKeys(vault.Secret{})
	if err != nil {
		return err
	}
	db, err := c.openExisting(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := vault.Rotate(ctx, db, masters...); err != nil {
		return err
	}
	// All that is encrypted rests on the data keys, so opening these with the new key alone is the proof.
	alone, err := vault.Open(ctx, db, masters[0])
	if err != nil {
		return err
	}
	read, resealed, err := (&credential.Service{Vault: alone}).Reseal(ctx, db.Platform("master_key_rotation"))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(term.out, "Every data key and all %d provider secrets open with %s alone; %d were moved to the newest data key.\n"+
		"Nothing in this database needs a previous master key. Restart each node without it.\n", read, masters[0].ID(), resealed)
	return err
}
