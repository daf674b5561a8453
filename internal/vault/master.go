package vault

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
)

const keySize = 32

// A MasterKey wraps the data keys, and nothing else.
type MasterKey interface {
	// ID names the key without revealing it.
	ID() string
	Wrap(ctx context.Context, key []byte) ([]byte, error)
	Unwrap(ctx context.Context, wrapped []byte) ([]byte, error)
}

// GenerateMasterKey returns a new key in the form that [ParseMasterKey] reads.
func GenerateMasterKey() Secret { return NewSecret(base64.StdEncoding.EncodeToString(random(keySize))) }

// ParseMasterKey reads 32 bytes in base64.
func ParseMasterKey(text Secret) (MasterKey, error) {
	key, err := base64.StdEncoding.DecodeString(text.Reveal())
	if err != nil || len(key) != keySize {
		return nil, errors.New("a master key is 32 bytes in base64; `weir keygen` prints one")
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	id := sha256.Sum256(append([]byte("weir master key "), key...))
	return localKey{"local:" + hex.EncodeToString(id[:8]), aead}, err
}

type localKey struct {
	id   string
	aead cipher.AEAD
}

func (k localKey) ID() string { return k.id }

func (k localKey) Wrap(_ context.Context, key []byte) ([]byte, error) {
	return k.aead.Seal(nil, nil, key, nil), nil
}

func (k localKey) Unwrap(_ context.Context, wrapped []byte) ([]byte, error) {
	return k.aead.Open(nil, nil, wrapped, nil)
}

func random(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.Read(b) // never fails
	return b
}
