package store

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/seal"
)

// An AuditEntry records one change of settings. Each tenant's entries form a hash chain.
type AuditEntry struct {
	AuditFacts
	AuditDetail
	Seq  int64     `json:"seq" doc:"Place in the tenant's audit chain, from 1."`
	Hash seal.Hash `json:"hash"`
}

// AuditFacts is the part of an entry that is sealed as it stands. It names people only by id.
type AuditFacts struct {
	ID           string    `json:"id"`
	Time         time.Time `json:"time"`
	TenantID     string    `json:"tenant_id,omitempty"`
	Actor        string    `json:"actor"`
	Action       string    `json:"action" example:"token.revoke"`
	ObjectID     string    `json:"object_id"`
	DetailDigest seal.Hash `json:"detail_digest"`
}

// AuditDetail may hold personal data, so it is sealed through a digest and can be erased.
type AuditDetail struct {
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
}

// Witness adds an act that changes no setting, such as reading a payload, to the tenant's audit trail.
func (s Scope) Witness(ctx context.Context, action, tenantID, objectID string) error {
	if err := s.reach(tenantID); err != nil {
		return err
	}
	return s.Change(ctx, func(s Scope) error {
		return s.audit(ctx, action, &Meta{ID: objectID, TenantID: tenantID}, nil, nil)
	})
}

func (s Scope) audit(ctx context.Context, action string, object *Meta, before, after []byte) error {
	chain, err := s.auditChain(ctx, object.TenantID)
	if err != nil {
		return err
	}
	detail, err := json.Marshal(AuditDetail{before, after})
	if err != nil {
		return err
	}
	salt := seal.NewSalt()
	facts := AuditFacts{NewID(), now(), object.TenantID, s.actor, action, object.ID, seal.Digest(salt, detail)}
	entry, err := json.Marshal(facts)
	if err != nil {
		return err
	}
	chain.Append(entry)
	return s.tx.Insert(ctx, "audit_log", "id, tenant_id, seq, actor, action, object_id, entry, salt, detail, hash",
		facts.ID, facts.TenantID, chain.Length, facts.Actor, facts.Action, facts.ObjectID, string(entry), salt[:], string(detail), chain.Head[:])
}

func (s Scope) auditChain(ctx context.Context, tenant string) (*seal.Chain, error) {
	if chain := s.change.audits[tenant]; chain != nil {
		return chain, nil
	}
	chain, head := new(seal.Chain), []byte(nil)
	err := s.tx.Scan(ctx, "SELECT seq, hash FROM audit_log WHERE tenant_id = ? ORDER BY seq DESC LIMIT 1", []any{tenant}, &chain.Length, &head)
	copy(chain.Head[:], head)
	s.change.audits[tenant] = chain
	return chain, err
}

// AuditLength returns how many entries a tenant's trail has.
func (s Scope) AuditLength(ctx context.Context, tenantID string) (length int64, err error) {
	q := Query{Select: "seq", From: "audit_log", Where: Is("tenant_id", tenantID), OrderBy: "seq DESC", Limit: 1}
	err = s.Scan(ctx, q, &length)
	return length, err
}

// An Act is what an audit entry says was done.
type Act struct{ Action, ObjectID string }

// ActsAfter returns up to limit of those that were added to a tenant's trail since it had this length.
func (s Scope) ActsAfter(ctx context.Context, tenantID string, length int64, limit int) (acts []Act, err error) {
	q := Query{Select: "action, object_id", From: "audit_log", Where: Is("tenant_id", tenantID).And("seq > ?", length), OrderBy: "seq", Limit: limit}
	err = s.Each(ctx, q, func(scan Row) error {
		var act Act
		err := scan(&act.Action, &act.ObjectID)
		acts = append(acts, act)
		return err
	})
	return acts, err
}

// An AuditFilter narrows the audit trail. Empty fields match all.
type AuditFilter struct {
	TenantID string `query:"tenant_id"`
	ObjectID string `query:"object_id"`
	Actor    string `query:"actor" doc:"As entries show it, such as user:{id}."`
	Action   string `query:"action" example:"payloads.read"`
}

// Within returns f as a condition in s, with the index that was made for just these filters.
func (f AuditFilter) Within(s Scope) Where {
	w := Where{}.AndIs("object_id", f.ObjectID).AndIs("actor", f.Actor).AndIs("action", f.Action).AndIs("tenant_id", f.TenantID)
	if f.ObjectID != "" {
		return w.By("audit_log_by_object") // which has few entries
	}
	var filters []string
	if s.tenant != nil || f.TenantID != "" {
		filters = append(filters, "tenant")
	}
	if f.Actor != "" {
		filters = append(filters, "actor")
	}
	if f.Action != "" {
		filters = append(filters, "action")
	}
	if filters == nil {
		return w
	}
	return w.By("audit_log_by_" + strings.Join(filters, "_"))
}

// AuditTrail returns a page of the entries that match, newest first.
func (s Scope) AuditTrail(ctx context.Context, where Where, page Page) (List[AuditEntry], error) {
	q := Query{Select: "entry, detail, seq, hash", From: "audit_log", Where: where}
	return Paginate(ctx, s, q, NewestFirst, page, func(scan Row) (e AuditEntry, id string, err error) {
		var facts, detail, hash []byte
		if err := scan(&facts, &detail, &e.Seq, &hash); err != nil {
			return e, "", err
		}
		copy(e.Hash[:], hash)
		if err = Decode(facts, &e.AuditFacts); err == nil && detail != nil {
			err = Decode(detail, &e.AuditDetail)
		}
		return e, e.ID, err
	})
}
