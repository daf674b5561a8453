// Package personal exports and erases all that Weir holds about one person, as articles 15 and 17 of the
// GDPR ask. rules.go says for every table what that means.
package personal

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/weir-gateway/weir/internal/cache"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/store"
)

// A Service reaches all the stores.
type Service struct {
	Log      record.Log
	Recorder *record.Recorder
	Cache    *cache.Cache
	Projects Projects
	Files    Files
}

// A Person is a user, or an end user: someone whom an application names in its requests.
type Person struct {
	TenantID string
	UserID   string // empty for an end user
	EndUser  string // for a user, the e-mail address, which an application may name as well
}

// FindUser returns the person that has or had an account. The audit trail remembers one that was deleted.
func FindUser(ctx context.Context, s store.Scope, id string) (Person, error) {
	changes := store.Is("object_id", store.Clean(id)).And("entry LIKE ?", `%"action":"user.%`).And("detail IS NULL OR detail <> '{}'")
	trail, err := s.AuditTrail(ctx, changes, store.Page{Limit: 1})
	if err != nil || len(trail.Items) == 0 {
		return Person{}, cmp.Or(err, fmt.Errorf("user %w", store.ErrNotFound))
	}
	var user identity.User
	last := trail.Items[0]
	_, _ = json.Unmarshal(last.Before, &user), json.Unmarshal(last.After, &user) // either may be absent, and an erasure takes both
	return Person{last.TenantID, id, user.Email}, nil
}

// witness audits an act. An end user's name stays out of the trail, where it could not be erased.
func (p Person) witness(ctx context.Context, s store.Scope, act string) error {
	if p.UserID == "" {
		return s.Witness(ctx, "end_user."+act, p.TenantID, p.TenantID)
	}
	return s.Witness(ctx, "user."+act, p.TenantID, p.UserID)
}
