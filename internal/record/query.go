package record

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/weir-gateway/weir/internal/seal"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
)

// A LogEntry is an entry as the database holds it.
type LogEntry struct {
	Entry
	Details
	NodeID string    `json:"node_id"`
	Seq    int64     `json:"seq" doc:"Place in the chain of this tenant and node, from 1."`
	Hash   seal.Hash `json:"hash"`
}

// A FullEntry adds the payloads, which are null if they were not kept.
type FullEntry struct {
	LogEntry
	Request  json.RawMessage `json:"request"`
	Response json.RawMessage `json:"response" doc:"For a stream, the answer reassembled."`
}

// A Filter narrows the log. Empty fields match all.
type Filter struct {
	TenantID  string `query:"tenant_id"`
	GatewayID string `query:"gateway_id"`
	TokenID   string `query:"token_id"`
	UserID    string `query:"user_id"`
	Provider  string `query:"provider"`
	Model     string `query:"model"`
	Status    int    `query:"status"`
}

// Log reads the request log.
type Log struct {
	Vault *vault.Vault
}

// List returns a page of the entries that match, newest first.
func (l Log) List(ctx context.Context, s store.Scope, f Filter, page store.Page) (store.List[LogEntry], error) {
	where := store.Where{}.AndIs("tenant_id", f.TenantID).AndIs("gateway_id", f.GatewayID).AndIs("token_id", f.TokenID).
		AndIs("user_id", f.UserID).AndIs("provider", f.Provider).AndIs("model", f.Model)
	if f.Status != 0 {
		where = where.And("status = ?", f.Status)
	}
	return l.list(ctx, s, where, page)
}

func (l Log) list(ctx context.Context, s store.Scope, where store.Where, page store.Page) (store.List[LogEntry], error) {
	q := store.Query{Select: "entry, details, node_id, seq, hash", From: "request_log", Where: where}
	return store.Paginate(ctx, s, q, store.NewestFirst, page, func(scan store.Row) (e LogEntry, id string, err error) {
		var entry, details, hash []byte
		if err := scan(&entry, &details, &e.NodeID, &e.Seq, &hash); err != nil {
			return e, "", err
		}
		copy(e.Hash[:], hash)
		if err := json.Unmarshal(entry, &e.Entry); err != nil {
			return e, "", err
		}
		if details, err = openPart(l.Vault, e.ID, "details", details, e.Digests.Details); details != nil {
			err = json.Unmarshal(details, &e.Details)
		}
		return e, e.ID, err
	})
}

// Get returns one entry with its payloads.
func (l Log) Get(ctx context.Context, s store.Scope, id string) (*FullEntry, error) {
	found, err := l.list(ctx, s, store.Is("id", store.Clean(id)), store.Page{})
	if err != nil {
		return nil, err
	}
	if len(found.Items) == 0 {
		return nil, fmt.Errorf("log entry %w", store.ErrNotFound)
	}
	var request, response []byte
	q := store.Query{Select: "request, response", From: "payloads JOIN request_log ON id = entry_id", Where: store.Is("entry_id", id), OrderBy: "part"}
	err = s.Each(ctx, q, func(scan store.Row) error {
		var moreRequest, moreResponse []byte
		err := scan(&moreRequest, &moreResponse)
		request, response = append(request, moreRequest...), append(response, moreResponse...)
		return err
	})
	if err != nil {
		return nil, err
	}
	e := &FullEntry{LogEntry: found.Items[0]}
	if e.Request, err = l.payload(id, "request", request, e.Digests.Request); err != nil {
		return nil, err
	}
	e.Response, err = l.payload(id, "response", response, e.Digests.Response)
	return e, err
}

// payload returns a body as it stands if it is JSON, and otherwise as a string.
func (l Log) payload(id, name string, sealed []byte, digest seal.Hash) (json.RawMessage, error) {
	data, err := openPart(l.Vault, id, name, sealed, digest)
	if err != nil {
		return nil, fmt.Errorf("the %s of log entry %s: %w", name, id, err)
	}
	if data == nil || json.Valid(data) {
		return data, nil
	}
	return json.Marshal(string(data))
}
