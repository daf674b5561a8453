// Package vault encrypts provider keys and payloads with AES-256-GCM. The master key wraps
// versioned data keys, which the database keeps; only this package sees either.
package vault

import (
	"bytes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"sync/atomic"
)

// A ciphertext is: format (1 byte), data key version (4), salt (16), nonce (12), sealed bytes.
// Each process derives its own key from a fresh salt and counts its nonces, so none ever repeats;
// with random nonces a busy cluster would wear out one key within a day.
const (
	format     = 1
	saltStart  = 1 + 4
	nonceStart = saltStart + 16
	headerSize = nonceStart + 12

	// Overhead is how much longer a ciphertext is than its plaintext.
	Overhead = headerSize + 16
)

// ErrUnreadable is returned for a ciphertext that was changed, moved or made under another key.
var ErrUnreadable = errors.New("the ciphertext was changed, moved or made under another key")

// A Vault seals and opens data. It is safe for concurrent use.
type Vault struct {
	keys        atomic.Pointer[[][]byte] // by version, from 1
	reload      func() ([][]byte, error)
	fingerprint []byte
	prefix      []byte // of all that this process seals
	aead        cipher.AEAD
	nonces      atomic.Uint64
	// others are the keys of other processes, by the first byte of their salt. Deriving one takes ten
	// times as long as opening a row.
	others [256]atomic.Pointer[derived]
}

type derived struct {
	prefix [nonceStart]byte
	aead   cipher.AEAD
}

func newVault(keys [][]byte, reload func() ([][]byte, error)) (*Vault, error) {
	v := &Vault{reload: reload}
	v.keys.Store(&keys)
	v.prefix = append(binary.BigEndian.AppendUint32([]byte{format}, uint32(len(keys))), random(nonceStart-saltStart)...)
	var err error
	if v.aead, err = v.derive(v.prefix); err != nil {
		return nil, err
	}
	v.fingerprint, err = v.Key("fingerprint")
	return v, err
}

// Key derives a secret for one purpose. It comes from the first data key, and so is the same on every
// node and after every rotation.
func (v *Vault) Key(purpose string) ([]byte, error) {
	return hkdf.Key(sha256.New, (*v.keys.Load())[0], nil, "weir "+purpose, keySize)
}

// opener returns the key of the process that made a ciphertext.
func (v *Vault) opener(ciphertext []byte) (cipher.AEAD, error) {
	prefix, slot := [nonceStart]byte(ciphertext), &v.others[ciphertext[saltStart]]
	if bytes.HasPrefix(ciphertext, v.prefix) {
		return v.aead, nil
	}
	if known := slot.Load(); known != nil && known.prefix == prefix {
		return known.aead, nil
	}
	aead, err := v.derive(ciphertext)
	if err == nil {
		slot.Store(&derived{prefix, aead})
	}
	return aead, err
}

func (v *Vault) derive(prefix []byte) (cipher.AEAD, error) {
	if prefix[0] != format {
		return nil, ErrUnreadable
	}
	dataKey, err := v.dataKey(int(binary.BigEndian.Uint32(prefix[1:])))
	if err != nil {
		return nil, err
	}
	key, err := hkdf.Key(sha256.New, dataKey, prefix[saltStart:nonceStart], "weir data", keySize)
	if err != nil {
		return nil, err
	}
	return newGCM(key), nil
}

// dataKey looks in the database for a version that a rotation has added since this process began.
func (v *Vault) dataKey(version int) (key []byte, err error) {
	keys := *v.keys.Load()
	if version > len(keys) {
		if keys, err = v.reload(); err != nil {
			return nil, errors.Join(ErrUnreadable, err)
		}
		v.keys.Store(new(keys))
	}
	if version < 1 || version > len(keys) {
		return nil, ErrUnreadable
	}
	return keys[version-1], nil
}

// IsCurrent reports whether a ciphertext was made with the data key that v seals with.
func (v *Vault) IsCurrent(ciphertext []byte) bool {
	return bytes.HasPrefix(ciphertext, v.prefix[:saltStart])
}

// Seal appends the encrypted plaintext to dst. It opens only with the same location, which names
// the row that it is kept in.
func (v *Vault) Seal(dst, plaintext, location []byte) []byte {
	dst = append(append(dst, v.prefix...), 0, 0, 0, 0)
	dst = binary.BigEndian.AppendUint64(dst, v.nonces.Add(1))
	return v.aead.Seal(dst, dst[len(dst)-(headerSize-nonceStart):], plaintext, location)
}

// Unseal returns the plaintext of what Seal made for this location.
func (v *Vault) Unseal(ciphertext, location []byte) ([]byte, error) {
	if len(ciphertext) < Overhead {
		return nil, ErrUnreadable
	}
	if ciphertext[0] == apartFormat {
		return v.unsealApart(ciphertext, location)
	}
	aead, err := v.opener(ciphertext)
	if err != nil {
		return nil, err
	}
	return open(aead, ciphertext[nonceStart:headerSize], ciphertext[headerSize:], location)
}

// Fingerprint tells secrets apart without helping anyone who has the database to guess one.
func (v *Vault) Fingerprint(s Secret) string {
	mac := hmac.New(sha256.New, v.fingerprint)
	mac.Write([]byte(s.Reveal()))
	return hex.EncodeToString(mac.Sum(nil)[:12])
}
