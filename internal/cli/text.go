package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weir-gateway/weir/internal/vault"
)

// maxSecretBytes has room for SAML metadata, which a config file's variable may hold.
const maxSecretBytes = 1 << 20

// decoded undoes the byte order mark that Windows tools write, and with it their UTF-16.
func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// readText reads all of r, which has a name for the error, unless it is longer than limit.
func readText(r io.Reader, name string, limit int64) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(text)) > limit {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, limit>>20)
	}
	return text, err
}

// readSecretFile reads a key, a token or a certificate.
func readSecretFile(name string) (vault.Secret, error) {
	file, err := os.Open(name)
	if err != nil {
		return vault.Secret{}, err
	}
	defer file.Close()
	text, err := readText(decoded(file), name, maxSecretBytes)
	secret := vault.NewSecret(string(text))
	if err == nil && secret.IsZero() { // taken for unset, an empty database URL would start Weir on a new store
		err = fmt.Errorf("%s is empty", name)
	}
	return secret, err
}
