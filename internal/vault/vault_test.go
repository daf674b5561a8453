package vault_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/store/storetest"
	"github.com/weir-gateway/weir/internal/vault"
)

func newMaster(t *testing.T) vault.MasterKey {
	key, err := vault.ParseMasterKey(vault.GenerateMasterKey())
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func TestSealedDataOpensAfterARestartAndOnlyUnchangedInItsPlace(t *testing.T) {
	db, master := storetest.Open(t, ""), newMaster(t)
	first, err := vault.Open(t.Context(), db, master)
	if err != nil {
		t.Fatal(err)
	}
	sealed := first.Seal(nil, []byte("plain"), []byte("row 1"))
	if bytes.Equal(sealed, first.Seal(nil, []byte("plain"), []byte("row 1"))) || len(sealed) != 5+vault.Overhead {
		t.Errorf("sealed as %x", sealed)
	}

	second, err := vault.Open(t.Context(), db, master)
	if err != nil {
		t.Fatal(err)
	}
	if secret := vault.NewSecret("key"); first.Fingerprint(secret) != second.Fingerprint(secret) {
		t.Error("the fingerprint changed")
	}
	head, body := first.SealApart(nil, []byte("plain"), []byte("row 1"))
	for _, sealed := range [][]byte{sealed, append(head, body...)} {
		if got, err := second.Unseal(sealed, []byte("row 1")); string(got) != "plain" || bytes.Contains(sealed, got) {
			t.Errorf("got %q, %v", got, err)
		}
		if _, err := second.Unseal(sealed, []byte("row 2")); !errors.Is(err, vault.ErrUnreadable) {
			t.Errorf("moved: %v", err)
		}
		for i := range sealed {
			changed := bytes.Clone(sealed)
			changed[i] ^= 1
			for _, damaged := range [][]byte{changed, sealed[:i]} {
				if _, err := second.Unseal(damaged, []byte("row 1")); !errors.Is(err, vault.ErrUnreadable) {
					t.Errorf("damaged at byte %d: %v", i, err)
				}
			}
		}
	}
	if _, err := vault.Open(t.Context(), db, newMaster(t)); err == nil || !strings.Contains(err.Error(), master.ID()) {
		t.Errorf("with another master key: %v", err)
	}
}

func TestOneProcessOpensWhatHundredsOfOthersHaveSealed(t *testing.T) {
	db, master := storetest.Open(t, ""), newMaster(t)
	var reader *vault.Vault
	var sealed [][]byte
	for i := range 300 {
		v, err := vault.Open(t.Context(), db, master)
		if err != nil {
			t.Fatal(err)
		}
		reader, sealed = v, append(sealed, v.Seal(nil, fmt.Append(nil, i), nil))
	}
	for range 2 {
		for i := range sealed {
			if got, err := reader.Unseal(sealed[i], nil); string(got) != fmt.Sprint(i) {
				t.Fatalf("that of process %d opens as %q, %v", i, got, err)
			}
		}
	}
}

func TestASecretCannotBePrintedOrMarshalled(t *testing.T) {
	secret := vault.NewSecret(" sk-marker\r\n")
	holder := struct{ Public, private vault.Secret }{secret, secret}
	var out bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q"} {
		fmt.Fprintf(&out, verb+verb, secret, holder)
	}
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "a", secret, "b", holder)
	if _, err := json.Marshal(holder); err == nil || strings.Contains(out.String(), "marker") || secret.Reveal() != "sk-marker" {
		t.Errorf("marshalling gave %v, printing %s", err, &out)
	}
}
