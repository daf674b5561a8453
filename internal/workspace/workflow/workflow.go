// Package workflow keeps workflows and runs them.
//
// A workflow is a tree of steps (definition.go) whose texts refer to inputs and earlier steps (template.go). A run is
// made as the user who starts it, and stores each step before and after its work. To go on after a pause or a crash,
// it walks the tree from the top and takes the finished steps' outputs from the store (execution.go). A node works on
// a run under a lease, which every write checks (runner.go, lease.go).
package workflow

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/workspace"
	"github.com/weir-gateway/weir/internal/workspace/push"
)

// Spec is what editors say about a workflow.
type Spec struct {
	Name        string          `json:"name" required:"true"`
	Description string          `json:"description,omitempty" maxLength:"1000"`
	GatewayID   string          `json:"gateway_id" required:"true" doc:"Only the owner changes it."`
	Level       workspace.Level `json:"level,omitempty" enum:"open,pii_required,eu_only,hosted_only" doc:"Only the owner leaves a level other than open."`
	Definition
}

// A Workflow is its settings with its latest version.
type Workflow struct {
	workspace.Meta
	Spec
	Version int64          `json:"version" doc:"Rises with each change of the inputs, the steps or the cost cap."`
	Role    workspace.Role `json:"role,omitempty" enum:"viewer,editor,owner" doc:"The caller's. A viewer may run it."`
}

// A Version is a definition as it was saved. It never changes.
type Version struct {
	workspace.Meta
	WorkflowID string `json:"workflow_id"`
	Number     int64  `json:"number"`
	AuthorID   string `json:"author_id"`
	Author     string `json:"author,omitempty"`
	Definition
}

// Table holds the workflows.
var Table = workspace.Table[Workflow, *Workflow]{Name: "workflows", Kind: "workflow"}

var versions = workspace.Table[Version, *Version]{
	Name: "workflow_versions", Kind: "version",
	Columns: []string{"workflow_id", "number"}, Values: func(v *Version) []any { return []any{v.WorkflowID, v.Number} },
}

var errEdited = store.Conflict("someone else is changing this; try again")

// A Service works on workflows and their runs.
type Service struct {
	ws     *workspace.Service
	push   *push.Service
	guard  *egress.Guard
	client *http.Client
	node   string

	wakeUp  chan struct{}
	seats   seats
	working sync.Map // from the id of a run on this node to its *execution
}

// NewService returns the service of a node, whose name outlasts a restart. HTTP steps use the guarded transport.
func NewService(ws *workspace.Service, notices *push.Service, guarded *egress.Transport, node string) *Service {
	return &Service{
		ws: ws, push: notices, guard: guarded.Guard, client: egress.NewClient(guarded), node: node,
		wakeUp: make(chan struct{}, 1),
	}
}

// Open returns a workflow in which u has at least a role.
func (s *Service) Open(ctx context.Context, u *identity.User, id string, least workspace.Role) (*Workflow, error) {
	w, role, err := Table.Open(ctx, s.ws, u, id, least)
	if err == nil {
		w.Role = role
	}
	return w, err
}

// List returns a page of u's workflows, newest first and without their steps.
func (s *Service) List(ctx context.Context, u *identity.User, page store.Page) (store.List[*Workflow], error) {
	return Table.ListVisible(ctx, s.ws, u, page, func(w *Workflow, role workspace.Role) { w.Steps, w.Role = nil, role })
}

// Create makes a workflow that u owns.
func (s *Service) Create(ctx context.Context, u *identity.User, spec Spec) (*Workflow, error) {
	w := &Workflow{Meta: workspace.Meta{TenantID: u.TenantID, OwnerID: u.ID}, Version: 1}
	if err := s.set(ctx, u, w, spec); err != nil {
		return nil, err
	}
	err := s.ws.DB.Write(ctx, func(tx *store.Tx) error {
		if err := Table.InsertIn(ctx, s.ws, tx, w); err != nil {
			return err
		}
		return versions.InsertIn(ctx, s.ws, tx, w.snapshot(u))
	})
	w.Role = workspace.Owner
	return w, err
}

// Update replaces a workflow's settings by what edit makes of them. A changed definition is a new version.
func (s *Service) Update(ctx context.Context, u *identity.User, id string, edit func(Workflow) (Spec, error)) (*Workflow, error) {
	w, err := s.Open(ctx, u, id, workspace.Editor)
	if err != nil {
		return nil, err
	}
	spec, err := edit(*w)
	if err != nil {
		return nil, err
	}
	before := *w
	if w.Role != workspace.Owner && (spec.GatewayID != w.GatewayID || w.Level.Protects() && spec.Level != w.Level) {
		return nil, identity.Forbidden("Only the owner may change a workflow's gateway, or lower its access level.")
	}
	if err := s.set(ctx, u, w, spec); err != nil {
		return nil, err
	}
	if !bytes.Equal(encode(before.Definition), encode(w.Definition)) { // as stored, where an empty list is none
		w.Version++
	}
	err = s.ws.DB.Write(ctx, func(tx *store.Tx) error {
		if saved, err := Table.SaveIn(ctx, s.ws, tx, w); !saved {
			return cmp.Or[error](err, errEdited)
		} else if w.Version == before.Version {
			return nil
		}
		return versions.InsertIn(ctx, s.ws, tx, w.snapshot(u))
	})
	if err != nil {
		return nil, err
	}
	return w, s.follow(ctx, u, w, before.Version)
}

func (w *Workflow) snapshot(author *identity.User) *Version {
	return &Version{Meta: w.part(w.OwnerID), WorkflowID: w.ID, Number: w.Version, AuthorID: author.ID, Definition: w.Definition}
}

// part begins the record of something that belongs to the workflow and to a user.
func (w *Workflow) part(ownerID string) workspace.Meta {
	return workspace.Meta{TenantID: w.TenantID, OwnerID: ownerID}
}

func (s *Service) set(ctx context.Context, u *identity.User, w *Workflow, spec Spec) error {
	spec.Name, spec.Level = strings.TrimSpace(spec.Name), cmp.Or(spec.Level, workspace.Open)
	mistakes := spec.validate(s.guard)
	mistakes.Name("name", spec.Name)
	invalid.OneOf(&mistakes, "level", spec.Level, workspace.Levels...)
	if spec.GatewayID != w.GatewayID || spec.GatewayID == "" {
		if err := s.ws.CheckGateway(ctx, &mistakes, u, spec.GatewayID); err != nil {
			return err
		}
	}
	if err := cmp.Or(mistakes.Err(), s.checkServers(ctx, u, w.Steps, spec.Steps)); err != nil {
		return err
	}
	w.Spec = spec
	return nil
}

// checkServers leaves it to those who answer for agents and workflows which servers get the tenant's data.
func (s *Service) checkServers(ctx context.Context, u *identity.User, before, after []Step) error {
	known := s.servers(before)
	if !slices.ContainsFunc(s.servers(after), func(server string) bool { return !slices.Contains(known, server) }) {
		return nil
	}
	held, err := identity.PermissionsOf(ctx, s.ws.DB.Tenant(u.TenantID, ""), u)
	if err == nil && !held.Has(identity.ManageAgents) {
		err = identity.Forbidden("An HTTP step to a server that the workflow does not call yet needs the permission agents.manage.")
	}
	return err
}

// servers lists the scheme and host of each HTTP step.
func (s *Service) servers(steps []Step) (found []string) {
	for _, step := range steps {
		if step.Kind == httpStep {
			origin, _ := originOf(step.URL, s.guard) // validation reports what is wrong with it
			found = append(found, origin)
		}
		found = append(found, s.servers(slices.Concat(step.Then, step.Else))...)
	}
	return found
}

// Delete removes a workflow with everyone's runs and schedules.
func (s *Service) Delete(ctx context.Context, u *identity.User, id string) error {
	w, err := s.Open(ctx, u, id, workspace.Owner)
	if err != nil {
		return err
	}
	return Table.Delete(ctx, s.ws, w)
}

// Versions returns a page of a workflow's versions, newest first.
func (s *Service) Versions(ctx context.Context, u *identity.User, id string, page store.Page) (store.List[*Version], error) {
	w, err := s.Open(ctx, u, id, workspace.Viewer)
	if err != nil {
		return store.List[*Version]{}, err
	}
	list, err := versions.List(ctx, s.ws, w.TenantID, store.Is("workflow_id", w.ID), store.NewestFirst, page)
	name := s.namer(ctx, w.TenantID)
	for _, v := range list.Items {
		v.Author = name(v.AuthorID)
	}
	return list, err
}

// Version returns one version of a workflow.
func (s *Service) Version(ctx context.Context, u *identity.User, id string, number int64) (*Version, error) {
	w, err := s.Open(ctx, u, id, workspace.Viewer)
	if err != nil {
		return nil, err
	}
	return s.version(ctx, w.TenantID, w.ID, number)
}

func (s *Service) version(ctx context.Context, tenantID, workflowID string, number int64) (*Version, error) {
	return first(versions.All(ctx, s.ws, tenantID, store.Is("workflow_id", workflowID).And("number = ?", number)))
}

func first[T any](found []*T, err error) (*T, error) {
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, store.ErrNotFound)
	}
	return found[0], nil
}

// namer finds users' names as they are shown. Only ids are stored, so that a name goes with its user.
func (s *Service) namer(ctx context.Context, tenantID string) func(userID string) string {
	names := map[string]string{"": ""}
	return func(id string) string {
		if _, asked := names[id]; !asked {
			names[id] = ""
			if u, err := s.user(ctx, tenantID, id); err == nil {
				names[id] = cmp.Or(u.Name, u.Email)
			}
		}
		return names[id]
	}
}

func (s *Service) user(ctx context.Context, tenantID, id string) (*identity.User, error) {
	return identity.Users.Get(ctx, s.ws.DB.Tenant(tenantID, ""), id)
}
