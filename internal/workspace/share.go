package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/store"
)

// A Role is what someone may do with an object. Each includes those before it.
type Role string

// The roles.
const (
	Viewer Role = "viewer"
	Editor Role = "editor"
	Owner  Role = "owner"
)

var roles = []Role{Viewer, Editor, Owner}

// Includes reports whether r allows all that other does. The empty role allows nothing.
func (r Role) Includes(other Role) bool { return slices.Index(roles, r) >= slices.Index(roles, other) }

// The kinds of grantee.
const (
	WithUser     = "user"
	WithGroup    = "group"
	WithEveryone = "everyone"
)

// A Grantee is someone with whom an object can be shared.
type Grantee struct {
	Kind  string `json:"kind" enum:"user,group,everyone"`
	ID    string `json:"id,omitempty" doc:"Absent for everyone in the tenant."`
	Name  string `json:"name,omitempty" doc:"Only shown, as is the address."`
	Email string `json:"email,omitempty"`
}

// A Share gives a role.
type Share struct {
	Grantee
	Role Role `json:"role" enum:"viewer,editor,owner"`
}

const maxShares = 500

// grantees returns the values of the column grantee_id that stand for u. The tenant's id stands for everyone.
func grantees(u *identity.User) []string { return append([]string{u.ID, u.TenantID}, u.GroupIDs...) }

// VisibleTo matches what u owns or is shared with u. It is for a few objects that another condition finds.
func (t *Table[T, P]) VisibleTo(u *identity.User) store.Where {
	args := []any{u.ID}
	for _, id := range grantees(u) {
		args = append(args, id)
	}
	return store.Where{}.And("owner_id = ? OR EXISTS (SELECT 1 FROM shares WHERE object_id = "+t.Name+".id AND grantee_id IN "+store.Placeholders(len(args)-1)+")", args...)
}

// Open returns an object and u's role, if that includes least. What u may not see is not found, for an
// administrator too.
func (t *Table[T, P]) Open(ctx context.Context, s *Service, u *identity.User, id string, least Role) (P, Role, error) {
	object, err := t.Get(ctx, s, u.TenantID, id)
	if err != nil {
		return nil, "", err
	}
	switch role, err := s.RoleOf(ctx, u, object.Metadata()); {
	case err != nil:
		return nil, "", err
	case role == "":
		return nil, "", t.notFound()
	case !role.Includes(least):
		return nil, "", identity.Forbidden("This needs the role " + string(least) + " of the " + t.Kind + ".")
	default:
		return object, role, nil
	}
}

// RoleOf returns the highest role that u has, or none.
func (s *Service) RoleOf(ctx context.Context, u *identity.User, object *Meta) (best Role, err error) {
	if object.OwnerID == u.ID {
		return Owner, nil
	}
	q := store.Query{Select: "role", From: "shares", Where: store.Is("object_id", object.ID).AndIn("grantee_id", grantees(u))}
	err = s.DB.Tenant(u.TenantID, "").Each(ctx, q, func(scan store.Row) error {
		var role Role
		err := scan(&role)
		if role.Includes(best) {
			best = role
		}
		return err
	})
	return best, err
}

// Share replaces an object's shares, with roles up to most.
func (t *Table[T, P]) Share(ctx context.Context, s *Service, object P, shares []Share, most Role) error {
	m := object.Metadata()
	if len(shares) > maxShares {
		return invalid.Error("shares", "may hold at most %d entries", maxShares)
	}
	known, err := s.findGrantees(ctx, m, shares)
	if err != nil {
		return err
	}
	var mistakes invalid.Fields
	var rows []any
	seen := map[string]bool{m.OwnerID: true}
	for i, share := range shares {
		id, path := cmp.Or(share.ID, m.TenantID), invalid.Index("shares", i)
		mistakes.Check(known[id].Kind == share.Kind && share.Kind != "", path+".id", "is no %.20s of this tenant", share.Kind)
		mistakes.Check(slices.Contains(roles, share.Role) && most.Includes(share.Role), path+".role", "may be at most %s", most)
		var user *string
		if share.Kind == WithUser {
			user = &id
		}
		if !seen[id] {
			seen[id], rows = true, append(rows, m.ID, id, m.TenantID, m.OwnerID, user, t.Kind, string(share.Role))
		}
	}
	if mistakes != nil {
		return mistakes
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := unshare(ctx, tx, m.ID); err != nil {
			return err
		}
		return tx.Insert(ctx, "shares", "object_id, grantee_id, tenant_id, owner_id, user_id, kind, role", rows...)
	})
}

func unshare(ctx context.Context, tx *store.Tx, objectID string) error {
	_, err := tx.Exec(ctx, "DELETE FROM shares WHERE object_id = ?", objectID)
	return err
}

// Sharing is who may use an object.
type Sharing struct {
	Owner  Grantee `json:"owner,omitzero" readOnly:"true" doc:"Whose it is. That user needs no share."`
	Shares []Share `json:"shares" nullable:"false"`
}

// Sharing returns an object's owner and shares, with their names.
func (s *Service) Sharing(ctx context.Context, object *Meta) (Sharing, error) {
	shares := []Share{}
	q := store.Query{Select: "grantee_id, role", From: "shares", Where: store.Is("object_id", object.ID), OrderBy: "grantee_id"}
	err := s.DB.Tenant(object.TenantID, "").Each(ctx, q, func(scan store.Row) error {
		var share Share
		err := scan(&share.ID, &share.Role)
		shares = append(shares, share)
		return err
	})
	if err != nil {
		return Sharing{}, err
	}
	known, err := s.findGrantees(ctx, object, shares)
	for i := range shares {
		shares[i].Grantee = known[shares[i].ID]
	}
	shares = slices.DeleteFunc(shares, func(share Share) bool { return share.Kind == "" }) // a group may have gone
	return Sharing{known[object.OwnerID], shares}, err
}

// findGrantees returns by id the object's owner, and those that the shares name and its tenant has.
func (s *Service) findGrantees(ctx context.Context, object *Meta, shares []Share) (map[string]Grantee, error) {
	scope, known, ids := s.DB.Tenant(object.TenantID, ""), map[string]Grantee{object.TenantID: {Kind: WithEveryone}}, []string{object.OwnerID}
	for _, share := range shares {
		ids = append(ids, share.ID)
	}
	users, usersErr := identity.Users.All(ctx, scope, store.Where{}.AndIn("id", ids))
	groups, groupsErr := identity.Groups.All(ctx, scope, store.Where{}.AndIn("id", ids))
	for _, g := range granteesOf(users, groups) {
		known[g.ID] = g
	}
	return known, errors.Join(usersErr, groupsErr)
}

// Colleagues returns u's own groups, and the user or group whose whole address or name is text. So anyone
// can share with those whom they know, and nobody can list the directory.
func (s *Service) Colleagues(ctx context.Context, u *identity.User, text string) ([]Grantee, error) {
	scope := s.DB.Tenant(u.TenantID, "")
	users, usersErr := identity.Users.All(ctx, scope, store.Is("email", store.Clean(identity.NormalEmail(text))))
	named, namedErr := identity.Groups.All(ctx, scope, store.Is("name", store.Clean(text)))
	own, ownErr := identity.Groups.All(ctx, scope, store.Where{}.AndIn("id", u.GroupIDs).And("name <> ?", store.Clean(text)))
	users = slices.DeleteFunc(users, func(u *identity.User) bool { return u.Disabled })
	return granteesOf(users, append(named, own...)), errors.Join(usersErr, namedErr, ownErr)
}

func granteesOf(users []*identity.User, groups []*identity.Group) []Grantee {
	found := []Grantee{}
	for _, u := range users {
		found = append(found, Grantee{WithUser, u.ID, u.Name, u.Email})
	}
	for _, g := range groups {
		found = append(found, Grantee{Kind: WithGroup, ID: g.ID, Name: g.Name})
	}
	return found
}
