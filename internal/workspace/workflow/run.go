package workflow

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/workspace"
)

const (
	maxOpenRuns = 50 // of one user
	retention   = 90 * 24 * time.Hour
)

// The states of runs and their steps.
const (
	queued    = "queued"
	running   = "running"
	waiting   = "waiting"
	stopping  = "stopping"
	succeeded = "succeeded"
	failed    = "failed"
	rejected  = "rejected"
	canceled  = "canceled"
)

// A Run is one execution of a version of a workflow. Only the user as whom it runs sees it.
type Run struct {
	workspace.Meta
	WorkflowID string             `json:"workflow_id"`
	Name       string             `json:"name" doc:"The workflow's."`
	Version    int64              `json:"version"`
	Trigger    string             `json:"trigger" enum:"manual,api,schedule"`
	State      string             `json:"state" enum:"queued,running,waiting,stopping,succeeded,failed,rejected,canceled"`
	Inputs     Values             `json:"inputs,omitempty"`
	Output     json.RawMessage    `json:"output,omitempty" doc:"Of the last step that was no condition or approval."`
	Failure    *workspace.Failure `json:"failure,omitempty"`
	CostUSD    price.USD          `json:"cost_usd"`
	CostCapUSD *price.USD         `json:"cost_cap_usd,omitempty"`
	Approval   *Approval          `json:"approval,omitempty" doc:"For which it waits."`
	EndedAt    time.Time          `json:"ended_at,omitzero"`
}

// A job is a run as it is stored, with what nodes need to work on it.
type job struct {
	Run
	// The terms under which its outputs were made. If they protect, no later step may have others.
	GatewayID string          `json:"gateway_id"`
	Level     workspace.Level `json:"level"`

	Key   string     `json:"key"` // the same key starts no second run
	Addr  netip.Addr `json:"addr,omitzero"`
	Due   time.Time  `json:"due"`
	Node  string     `json:"node,omitempty"`
	Lease string     `json:"lease,omitempty"`
}

var jobs = workspace.Table[job, *job]{
	Name: "workflow_runs", Kind: "run",
	Columns: []string{"workflow_id", "start_key", "state", "due", "node", "lease", "approval_id", "approver_id"},
	Values: func(j *job) []any {
		var open Approval
		if j.Approval != nil && j.Approval.Decision == nil {
			open = *j.Approval
		}
		return []any{j.WorkflowID, j.Key, j.State, j.Due.UnixMilli(), j.Node, j.Lease, open.ID, open.ApproverID}
	},
}

// release leaves the run in a state, to be looked at when it is due.
func (j *job) release(state string, due time.Time) {
	j.State, j.Due, j.Node, j.Lease = state, due, "", ""
}

func (j *job) end(state string, failure *workspace.Failure) {
	j.EndedAt, j.Failure, j.Approval = time.Now().UTC(), failure, nil
	j.release(state, j.EndedAt.Add(retention))
}

// A StepRun is what became of a step in a run.
type StepRun struct {
	workspace.Meta
	RunID    string              `json:"run_id"`
	Path     string              `json:"path" doc:"Its name, after that and the round of each loop around it: review/2/draft."`
	Name     string              `json:"name"`
	Kind     string              `json:"kind" enum:"prompt,agent,condition,for_each,http,approval"`
	State    string              `json:"state" enum:"running,waiting,succeeded,failed,rejected,canceled"`
	Attempts int                 `json:"attempts" doc:"More than one if it was cut off."`
	Input    json.RawMessage     `json:"input,omitempty" doc:"Of an HTTP step, as it was sent."`
	Output   json.RawMessage     `json:"output,omitempty"`
	Failure  *workspace.Failure  `json:"failure,omitempty"`
	CostUSD  price.USD           `json:"cost_usd"`
	HeldUSD  price.USD           `json:"held_usd,omitempty" doc:"The most that its calls in flight, or lost in a crash, can cost. It counts against the cap."`
	Receipts []workspace.Receipt `json:"receipts,omitempty"`
	Masked   workspace.Masked    `json:"masked,omitempty" doc:"What was kept from providers and servers."`
	Tools    []workspace.Step    `json:"tools,omitempty" doc:"That an agent used."`
	Sources  workspace.Sources   `json:"sources,omitempty"`
	Decision *Decision           `json:"decision,omitempty"`
	InDoubt  bool                `json:"in_doubt,omitempty" doc:"It has begun something outside Weir, and has not seen the end."`
	EndedAt  time.Time           `json:"ended_at,omitzero"`
}

var stepRuns = workspace.Table[StepRun, *StepRun]{
	Name: "workflow_steps", Kind: "step", Columns: []string{"run_id"}, Values: func(r *StepRun) []any { return []any{r.RunID} },
}

func fail(code, format string, args ...any) *workspace.Failure {
	return &workspace.Failure{Code: code, Message: fmt.Sprintf(format, args...)}
}

// A Start asks for a run.
type Start struct {
	Inputs  Values `json:"inputs,omitempty"`
	Version int64  `json:"version,omitempty" minimum:"0" doc:"By default the latest. An earlier one needs the role editor."`
	Key     string `json:"idempotency_key,omitempty" maxLength:"255" doc:"A key that the caller has used for this workflow gets the earlier run."`
}

// Start queues a run as u, whose calls are judged as coming from addr.
func (s *Service) Start(ctx context.Context, u *identity.User, addr netip.Addr, id, trigger string, start Start) (*Run, error) {
	w, err := s.Open(ctx, u, id, workspace.Viewer)
	if err != nil {
		return nil, err
	}
	if start.Key == "" {
		start.Key = store.NewID()
	}
	key := fmt.Sprintf("%x", sha256.Sum256([]byte(start.Key)))
	j, err := s.prepare(ctx, u, w, start)
	if err == nil {
		j.Trigger, j.Key, j.Addr = trigger, key, addr
		err = jobs.Insert(ctx, s.ws, j)
	}
	if err != nil {
		var none error
		if j, none = first(jobs.All(ctx, s.ws, u.TenantID, ofUser(w, u).And("start_key = ?", key))); none != nil {
			return nil, err
		}
	}
	s.wake()
	return &j.Run, nil
}

func ofUser(w *Workflow, u *identity.User) store.Where {
	return store.Is("workflow_id", w.ID).And("owner_id = ?", u.ID)
}

// prepare returns a run that has yet to be stored.
func (s *Service) prepare(ctx context.Context, u *identity.User, w *Workflow, start Start) (*job, error) {
	v, err := s.versionOrLatest(ctx, w, start.Version)
	if err != nil {
		return nil, err
	}
	if err := v.admit(start.Inputs); err != nil {
		return nil, err
	}
	var open int
	q := store.Query{Select: "COUNT(*)", From: jobs.Name, Where: store.Is("owner_id", u.ID).AndIn("state", []string{queued, running, waiting})}
	if err := s.ws.DB.Tenant(u.TenantID, "").Scan(ctx, q, &open); err != nil {
		return nil, err
	} else if open >= maxOpenRuns {
		return nil, store.Conflict(fmt.Sprintf("you have %d runs that have not ended; wait for one, or cancel it", open))
	}
	run := Run{Meta: w.part(u.ID), WorkflowID: w.ID, Name: w.Name, Version: v.Number, State: queued, Inputs: start.Inputs, CostCapUSD: v.CostCapUSD}
	if latest := w.CostCapUSD; latest != nil && (v.CostCapUSD == nil || *latest < *v.CostCapUSD) {
		run.CostCapUSD = latest // an older version is no way around it
	}
	return &job{Run: run, GatewayID: w.GatewayID, Level: w.Level, Key: store.NewID(), Due: time.Now()}, nil
}

const errSuperseded = identity.Forbidden("The workflow has a newer version, and only those who may edit it can run an earlier one.")

// versionOrLatest returns the version to run. An earlier one may lack an approval, which only an editor could remove.
func (s *Service) versionOrLatest(ctx context.Context, w *Workflow, number int64) (*Version, error) {
	if number == 0 {
		number = w.Version
	} else if number < w.Version && !w.Role.Includes(workspace.Editor) {
		return nil, errSuperseded
	}
	v, err := s.version(ctx, w.TenantID, w.ID, number)
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("version %w", err)
	}
	return v, err
}

// Runs returns a page of u's runs of a workflow, newest first and without their inputs and outputs.
func (s *Service) Runs(ctx context.Context, u *identity.User, id string, page store.Page) (store.List[*Run], error) {
	w, err := s.Open(ctx, u, id, workspace.Viewer)
	if err != nil {
		return store.List[*Run]{}, err
	}
	list, err := jobs.List(ctx, s.ws, u.TenantID, ofUser(w, u), store.NewestFirst, page)
	return store.MapList(list, func(j *job) *Run {
		j.Inputs, j.Output, j.Approval = nil, nil, nil
		return &j.Run
	}), err
}

// GetRun returns a run of u's.
func (s *Service) GetRun(ctx context.Context, u *identity.User, id string) (*Run, error) {
	j, _, err := jobs.Open(ctx, s.ws, u, id, workspace.Owner)
	if err != nil {
		return nil, err
	}
	if j.Approval != nil {
		j.Approval.Approver = s.namer(ctx, u.TenantID)(j.Approval.ApproverID)
	}
	return &j.Run, nil
}

// Steps returns a page of a run's steps, in the order in which they began.
func (s *Service) Steps(ctx context.Context, u *identity.User, id string, page store.Page) (store.List[*StepRun], error) {
	run, err := s.GetRun(ctx, u, id)
	if err != nil {
		return store.List[*StepRun]{}, err
	}
	list, err := stepRuns.List(ctx, s.ws, u.TenantID, store.Is("run_id", run.ID), store.OldestFirst, page)
	name := s.namer(ctx, u.TenantID)
	for _, r := range list.Items {
		if r.EndedAt.IsZero() && !run.EndedAt.IsZero() { // the run ended while no node was at this step
			r.State, r.EndedAt = run.State, run.EndedAt
		}
		if r.Decision != nil {
			r.Decision.By = name(r.Decision.UserID)
		}
	}
	return list, err
}

// Cancel ends a run of u's. One that a node is working on is stopping until that has heard of it.
func (s *Service) Cancel(ctx context.Context, u *identity.User, id string) (*Run, error) {
	if _, err := s.GetRun(ctx, u, id); err != nil {
		return nil, err
	}
	j, err := jobs.Update(ctx, s.ws, u.TenantID, id, func(j *job) error {
		switch j.State {
		case queued, waiting:
			j.end(canceled, nil)
		case running, stopping:
			j.State, j.Approval, j.Due = stopping, nil, time.Now().Add(leaseTime)
		default:
			return store.Conflict("the run has ended")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if e, here := s.working.Load(j.ID); here {
		e.(*execution).interrupt(errCanceled)
	}
	return &j.Run, nil
}

// DeleteRun removes a run of u's that has ended.
func (s *Service) DeleteRun(ctx context.Context, u *identity.User, id string) error {
	j, _, err := jobs.Open(ctx, s.ws, u, id, workspace.Owner)
	if err != nil {
		return err
	} else if j.EndedAt.IsZero() {
		return store.Conflict("the run has not ended; cancel it first")
	}
	return jobs.Delete(ctx, s.ws, j)
}
