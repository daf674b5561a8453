package delivery

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
)

// maxAnswer has room for Elasticsearch's verdict on each event of a batch.
const maxAnswer = 4 << 20

// A poster is what the sinks over HTTP share. It follows no redirect.
type poster struct {
	transport http.RoundTripper
	url       *url.URL
	header    http.Header
	secret    vault.Secret
	basic     vault.Secret // the secret as Basic authentication encodes it
}

func newPoster(transport http.RoundTripper, u *url.URL, secret vault.Secret) *poster {
	return &poster{transport: transport, url: u, secret: secret, header: http.Header{"User-Agent": {"weir"}, "Content-Type": {"application/json"}}}
}

// authorize sends the secret, if there is one, as a user's password or else under a scheme.
func (p *poster) authorize(scheme, username string) {
	switch {
	case username != "":
		p.basic = vault.NewSecret(base64.StdEncoding.EncodeToString([]byte(username + ":" + p.secret.Reveal())))
		p.header.Set("Authorization", "Basic "+p.basic.Reveal())
	case !p.secret.IsZero():
		p.header.Set("Authorization", scheme+" "+strings.TrimPrefix(p.secret.Reveal(), scheme+" "))
	}
}

// A refusal is an answer that is not a success.
type refusal struct {
	status     int
	retryAfter time.Duration
	words      string
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("it answered %d %s: %s", r.status, http.StatusText(r.status), r.words), ": ")
}

// post returns the body of a 2xx answer.
func (p *poster) post(ctx context.Context, body []byte, more http.Header) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, sendTimeout, errTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = p.header.Clone()
	maps.Copy(req.Header, more)
	resp, err := p.transport.RoundTrip(req)
	if err != nil {
		return nil, errors.New(p.quote(err.Error())) // it may quote what a server of another protocol said
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	if resp.StatusCode/100 != 2 {
		return nil, &refusal{resp.StatusCode, retryAfter(resp.Header.Get("Retry-After")), p.quote(string(answer))}
	}
	return answer, err
}

func retryAfter(value string) time.Duration {
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseInt(value, 10, 32) // anything else counts as none
	return time.Duration(seconds) * time.Second
}

// quote returns the start of what a receiver said, on one line and without the secret.
func (p *poster) quote(words string) string {
	for _, secret := range []vault.Secret{p.basic, p.secret} {
		if text := secret.Reveal(); text != "" {
			words = strings.ReplaceAll(words, text[strings.LastIndexByte(text, ' ')+1:], "[secret]") // with or without its scheme
		}
	}
	return strings.Join(strings.Fields(store.Clean(words)), " ")
}

// plainHTTP posts a batch as a JSON array.
type plainHTTP struct{ *poster }

func newPlainHTTP(p *poster, d *Destination) plainHTTP {
	if d.SecretHeader != "" {
		p.header.Set(d.SecretHeader, p.secret.Reveal())
	} else {
		p.authorize("Bearer", d.Username)
	}
	return plainHTTP{p}
}

func (h plainHTTP) send(ctx context.Context, events []Event) (int, error) {
	if _, err := h.post(ctx, marshal(events), nil); err != nil {
		return 0, err
	}
	return len(events), nil
}
