package gateway

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/record"
)

// storedMethods lists what can be asked of a response that the provider keeps: the path below its
// id, and the methods on it.
var storedMethods = map[string]string{"": "GET or DELETE", "input_items": "GET"}

// storedResponse reads or deletes a stored response, for its owner and with the key that made it.
func (c *call) storedResponse() error {
	if err := c.allowLists().Endpoint(c.path.endpoint.name); err != nil {
		return err
	}
	query := c.r.URL.Query()
	if query.Get("stream") == "true" {
		return dialect.Unsupported("stream", "a stored response can be read only as a whole")
	}
	credentialID, err := c.issuer([]string{c.path.object})
	if err != nil {
		return err
	}
	target, refused := c.gateway.Routes.KeyByID(c.snapshot.Shared, credentialID)
	if refused != nil {
		return refused
	}
	if err := c.admitFree(); err != nil {
		return err
	}

	key := target.Key
	c.entry.Provider, c.entry.Status, c.entry.ErrorCode = key.Provider, http.StatusInternalServerError, "interrupted"
	c.entry.Attempts = []record.Attempt{{Provider: key.Provider, Zone: key.Zone(""), CredentialID: key.ID, CredentialVersion: key.Version}}
	if err := c.Recorder.Announce(&c.entry, nil); err != nil {
		return c.unrecorded(err)
	}
	c.entry.ErrorCode = ""

	query.Del("key") // in case the caller put its token there
	path := strings.TrimSuffix("/responses/"+url.PathEscape(c.path.object)+"/"+c.path.method, "/")
	ctx, cancel := context.WithTimeoutCause(c.r.Context(), c.gateway.Config.Timeout(), errTimeout)
	defer cancel()
	resp, err := key.Account.Send(ctx, c.r.Method, "", &dialect.Outbound{Path: strings.TrimSuffix(path+"?"+query.Encode(), "?")})
	if err != nil {
		return blame(ctx, target, err)
	}
	defer resp.Body.Close()
	c.entry.Attempts[0].Status = resp.StatusCode
	if resp.StatusCode != http.StatusOK {
		failure := explain(target, key.Account.ReadFailure(resp), resp.Header)
		failure.verbatim = true
		return failure
	}
	body := c.borrow(expected(resp.ContentLength))
	if err := readAll(body, resp.Body, c.gateway.Config.ResponseLimit(), nil); err != nil {
		return blame(ctx, target, err)
	}
	c.showProvider(target, resp.Header)
	c.reply.status, c.reply.last = http.StatusOK, body.B
	return c.guardAnswer(nil)
}
