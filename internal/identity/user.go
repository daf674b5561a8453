// Package identity keeps a tenant's users and what their roles allow.
package identity

import (
	"context"
	"net/mail"
	"strings"

	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/store"
)

// A Role is a named set of permissions.
type Role string

// The system roles.
const (
	Admin       Role = "admin"
	TenantAdmin Role = "tenant_admin"
	KIManager   Role = "ki_manager"
	Member      Role = "member"
	Finance     Role = "finance"
	Viewer      Role = "viewer"
	DemoUser    Role = "demouser"
)

// MayInfer reports whether tokens of a user with this role may call the inference API.
func (r Role) MayInfer() bool { return r == Admin || r == TenantAdmin || r == KIManager || r == Member }

// UserSpec is what an administrator says about a user.
type UserSpec struct {
	Email    string `json:"email" required:"true"`
	Name     string `json:"name,omitempty"`
	Role     Role   `json:"role,omitempty" doc:"member by default."`
	Disabled bool   `json:"disabled,omitempty" doc:"The user's tokens are refused."`
	meter.Budget
}

// Validate lists the mistakes in s.
func (s *UserSpec) Validate() invalid.Fields {
	mistakes := s.Budget.Validate()
	email := NormalEmail(s.Email)
	address, err := mail.ParseAddress(email)
	mistakes.Check(err == nil && address.Address == email && invalid.IsName(email), "email", "must be a plain e-mail address")
	mistakes.Check(invalid.IsName(s.Name), "name", "must be one short line")
	invalid.OneOf(&mistakes, "role", s.Role, Admin, TenantAdmin, KIManager, Member, Finance, Viewer, DemoUser)
	return mistakes
}

// NormalEmail returns the form in which addresses are stored and compared.
func NormalEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

// A User is a person's account in one tenant.
type User struct {
	store.Meta
	UserSpec
}

// Users is the table of users.
var Users = store.Table[User, *User]{
	Name: "users", Kind: "user", Unique: "e-mail address",
	Columns: []string{"email"}, Fields: func(u *User) []any { return []any{&u.Email} },
}

// CreateUser adds a user to a tenant.
func CreateUser(ctx context.Context, s store.Scope, tenant store.Meta, spec UserSpec) (*User, error) {
	u := &User{Meta: store.Meta{TenantID: tenant.ID}}
	if err := u.set(spec); err != nil {
		return nil, err
	}
	return u, Users.Insert(ctx, s, u)
}

// UpdateUser replaces a user's settings.
func UpdateUser(ctx context.Context, s store.Scope, id string, spec UserSpec) (*User, error) {
	return Users.Edit(ctx, s, id, func(_ store.Scope, u *User) error { return u.set(spec) })
}

func (u *User) set(spec UserSpec) error {
	if err := spec.Validate().Err(); err != nil {
		return err
	}
	u.UserSpec, u.Email = spec, NormalEmail(spec.Email)
	if u.Role == "" {
		u.Role = Member
	}
	return nil
}

// DisableUser shuts a user out, and keeps what belongs to the user.
func DisableUser(ctx context.Context, s store.Scope, id string) error {
	_, err := Users.Update(ctx, s, id, "disable", func(_ store.Scope, u *User) error {
		u.Disabled = true
		return nil
	})
	return err
}

// FindUser returns the tenant's user with this address.
func FindUser(ctx context.Context, s store.Scope, tenantID, email string) (*User, error) {
	return Users.Find(ctx, s, store.Is("tenant_id", tenantID).AndIs("email", NormalEmail(email)))
}
