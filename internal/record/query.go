package record

import (
	"cmp"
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

// A FullEntry adds the payloads, which are null if they were not kept, or are no longer.
type FullEntry struct {
	LogEntry
	Request  json.RawMessage `json:"request"`
	Response json.RawMessage `json:"response" doc:"For a stream, the answer reassembled."`
}

// Log reads the request log.
type Log struct {
	DB    *store.DB
	Vault *vault.Vault
}

// List returns a page of the entries that match, newest first.
func (l Log) List(ctx context.Context, s store.Scope, f Filter, page store.Page) (store.List[LogEntry], error) {
	list, limit := store.List[LogEntry]{Items: []LogEntry{}}, cmp.Or(page.Limit, 100)
	ids, err := l.find(ctx, s, f, page.Cursor, limit+1)
	if err != nil || len(ids) == 0 {
		return list, err
	}
	if len(ids) > limit {
		ids, list.NextCursor = ids[:limit], &ids[limit-1]
	}
	found, err := linksOf(ctx, s, ids)
	for i := 0; i < len(found) && err == nil; i++ {
		var e LogEntry
		e, err = l.Decode(found[i])
		list.Items = append(list.Items, e)
	}
	return list, err
}

// linksOf returns those of the entries that exist in the scope, newest first.
func linksOf(ctx context.Context, s store.Scope, ids []string) ([]*Link, error) {
	return links(ctx, s, store.Query{Where: store.Where{}.AndIn("id", ids), OrderBy: "id DESC"})
}

// Decode returns a link's entry with its details.
func (l Log) Decode(link *Link) (LogEntry, error) {
	e := LogEntry{NodeID: link.NodeID, Seq: link.Seq, Hash: link.Hash}
	if err := store.Decode(link.Entry, &e.Entry); err != nil {
		return e, fmt.Errorf("log entry %s: %w", link.ID, err)
	}
	part, err := l.details(link, e.Digests.Details)
	if part == nil || err != nil {
		return e, err
	}
	details, err := part.decompress()
	if err != nil {
		return e, err
	}
	return e, store.Decode(details, &e.Details)
}

func (l Log) details(link *Link, digest seal.Hash) (*Part, error) {
	part, err := unsealPart(l.Vault, link.ID, detailsPart, link.details)
	return part, cmp.Or(err, part.check(link.ID, detailsPart, digest))
}

// Entry returns one entry, without its payloads.
func (l Log) Entry(ctx context.Context, s store.Scope, id string) (LogEntry, error) {
	found, err := linksOf(ctx, s, []string{id})
	if err != nil {
		return LogEntry{}, err
	}
	if len(found) == 0 {
		return LogEntry{}, fmt.Errorf("log entry %w", store.ErrNotFound)
	}
	return l.Decode(found[0])
}

// Get returns one entry with its payloads.
func (l Log) Get(ctx context.Context, s store.Scope, id string) (*FullEntry, error) {
	e, err := l.Entry(ctx, s, id)
	if err != nil {
		return nil, err
	}
	return l.WithPayloads(ctx, s, e)
}

// WithPayloads adds its payloads to an entry.
func (l Log) WithPayloads(ctx context.Context, s store.Scope, e LogEntry) (*FullEntry, error) {
	parts, err := l.payloads(ctx, s, cmp.Or(e.PayloadsOf, e.ID), &e.Digests)
	if err != nil {
		return nil, err
	}
	request, err := parts.Request.Text(func(base string) (Parts, error) { return l.Payloads(ctx, s, base) })
	if err != nil {
		return nil, partError(e.ID, requestPart, err)
	}
	response, err := parts.Response.decompress()
	return &FullEntry{e, asJSON(request), asJSON(response)}, err
}

// asJSON returns a body as it stands if it is JSON, and otherwise as a string.
func asJSON(body []byte) json.RawMessage {
	if body != nil && !json.Valid(body) {
		body, _ = json.Marshal(string(body))
	}
	return body
}

// Parts are the erasable pieces of an entry, as its digests cover them. One that was not kept, or is no
// longer, is nil.
type Parts struct {
	Details, Request, Response *Part
}

// Parts returns a link's parts. One that was changed gives [ErrAltered] or [vault.ErrUnreadable].
func (l Log) Parts(ctx context.Context, s store.Scope, link *Link) (Parts, error) {
	var e struct {
		PayloadsOf string  `json:"payloads_of"`
		Digests    Digests `json:"digests"`
	}
	if err := store.Decode(link.Entry, &e); err != nil {
		return Parts{}, fmt.Errorf("log entry %s: %w", link.ID, err)
	}
	parts, err := l.payloads(ctx, s, cmp.Or(e.PayloadsOf, link.ID), &e.Digests)
	if err == nil {
		parts.Details, err = l.details(link, e.Digests.Details)
	}
	return parts, err
}

func (l Log) payloads(ctx context.Context, s store.Scope, id string, digests *Digests) (Parts, error) {
	parts, err := l.Payloads(ctx, s, id)
	return parts, cmp.Or(err, parts.Request.check(id, requestPart, digests.Request), parts.Response.check(id, responsePart, digests.Response))
}
