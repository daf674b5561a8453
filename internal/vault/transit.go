package vault

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

var transitPath = regexp.MustCompile(`^/v1/(.+)/keys/([^/]+)$`)

// transitKey is a master key that never leaves the transit engine of Vault or OpenBao.
type transitKey struct {
	origin, mount, name string
	token               func() (Secret, error)
	client              *http.Client
}

// NewTransitKey returns the key at an address such as https://vault:8200/v1/transit/keys/weir. token
// is asked before each call, so that an agent can renew it.
func NewTransitKey(address string, token func() (Secret, error), client *http.Client) (MasterKey, error) {
	u, err := url.Parse(address)
	if err != nil || u.User != nil || !transitPath.MatchString(u.Path) {
		return nil, errors.New("a transit key's address looks like https://vault:8200/v1/transit/keys/weir")
	}
	match := transitPath.FindStringSubmatch(u.Path)
	return &transitKey{u.Scheme + "://" + u.Host, match[1], match[2], token, client}, nil
}

// ID leaves the host out, so that the server may move.
func (k *transitKey) ID() string { return "transit:" + k.mount + "/" + k.name }

func (k *transitKey) Wrap(ctx context.Context, key []byte) ([]byte, error) {
	out, err := k.call(ctx, "encrypt", transitData{Plaintext: key})
	return []byte(out.Ciphertext), err
}

func (k *transitKey) Unwrap(ctx context.Context, wrapped []byte) ([]byte, error) {
	out, err := k.call(ctx, "decrypt", transitData{Ciphertext: string(wrapped)})
	if err == nil && len(out.Plaintext) != keySize {
		err = fmt.Errorf("%s returned no data key", k.ID())
	}
	return out.Plaintext, err
}

type transitData struct {
	Plaintext  []byte `json:"plaintext,omitempty"`
	Ciphertext string `json:"ciphertext,omitempty"`
}

func (k *transitKey) call(ctx context.Context, operation string, in transitData) (out transitData, err error) {
	token, err := k.token()
	if err != nil {
		return out, err
	}
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, k.origin+"/v1/"+k.mount+"/"+operation+"/"+k.name, bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	req.Header.Set("X-Vault-Token", token.Reveal())
	resp, err := k.client.Do(req)
	if err != nil {
		return out, fmt.Errorf("%s: %w", k.ID(), err)
	}
	defer resp.Body.Close()
	var answer struct {
		Data   transitData `json:"data"`
		Errors []string    `json:"errors"`
	}
	err = json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&answer)
	if resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s refused to %s with %s: %s", k.ID(), operation, resp.Status, strings.Join(answer.Errors, "; "))
	}
	return answer.Data, err
}
