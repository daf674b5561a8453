package workflow

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/netip"
	"time"

	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/workspace"
	"github.com/weir-gateway/weir/internal/workspace/push"
)

// A Plan says when a workflow runs, and on what.
type Plan struct {
	Cron    string `json:"cron" required:"true" maxLength:"200" example:"0 8 * * MON-FRI" doc:"Minute, hour, day, month and weekday, in the tenant's time zone."`
	Inputs  Values `json:"inputs,omitempty"`
	Version int64  `json:"version,omitempty" minimum:"0" doc:"By default the latest. It follows the caller's own edits, and nobody else's."`
}

// A Schedule starts runs as its owner. A user has at most one for a workflow.
type Schedule struct {
	workspace.Meta
	Plan
	WorkflowID string    `json:"workflow_id"`
	NextAt     time.Time `json:"next_at,omitzero"`
	Missed     string    `json:"missed,omitempty" doc:"Why no run was started the last time."`
}

var schedules = workspace.Table[Schedule, *Schedule]{
	Name: "workflow_schedules", Kind: "schedule", Columns: []string{"workflow_id", "due"},
	Values: func(s *Schedule) []any {
		if s.NextAt.IsZero() {
			return []any{s.WorkflowID, int64(math.MaxInt64)}
		}
		return []any{s.WorkflowID, s.NextAt.UnixMilli()}
	},
}

func (s *Service) zone(tenantID string) *time.Location {
	if t := s.ws.Gateway.Snapshots.Current().Tenant(tenantID); t != nil {
		return t.Zone
	}
	return time.UTC
}

// Schedule returns u's schedule of a workflow, or nil.
func (s *Service) Schedule(ctx context.Context, u *identity.User, id string) (*Schedule, error) {
	w, err := s.Open(ctx, u, id, workspace.Viewer)
	if err != nil {
		return nil, err
	}
	return s.scheduleOf(ctx, u, w)
}

func (s *Service) scheduleOf(ctx context.Context, u *identity.User, w *Workflow) (*Schedule, error) {
	schedule, err := first(schedules.All(ctx, s.ws, u.TenantID, ofUser(w, u)))
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return schedule, err
}

// SetSchedule replaces u's schedule of a workflow, or with no plan removes it. Its runs have no address, so the
// gateway judges addr now.
func (s *Service) SetSchedule(ctx context.Context, u *identity.User, addr netip.Addr, id string, plan *Plan) (schedule *Schedule, err error) {
	w, err := s.Open(ctx, u, id, workspace.Viewer)
	if err != nil {
		return nil, err
	}
	if plan != nil {
		if err := s.ws.Admit(ctx, w.actor(u, addr)); err != nil {
			return nil, err
		}
		if schedule, err = s.newSchedule(ctx, u, w, *plan); err != nil {
			return nil, err
		}
	}
	defer s.wake()
	return schedule, s.ws.DB.Write(ctx, func(tx *store.Tx) error {
		if _, err := tx.Exec(ctx, "DELETE FROM workflow_schedules WHERE workflow_id = ? AND owner_id = ?", w.ID, u.ID); err != nil || schedule == nil {
			return err
		}
		return schedules.InsertIn(ctx, s.ws, tx, schedule)
	})
}

func (s *Service) newSchedule(ctx context.Context, u *identity.User, w *Workflow, plan Plan) (*Schedule, error) {
	at, err := next(plan.Cron, time.Now().In(s.zone(u.TenantID)))
	if err != nil {
		return nil, invalid.Error("cron", "must be five fields, such as 0 8 * * MON-FRI: %v", err)
	}
	v, err := s.versionOrLatest(ctx, w, plan.Version)
	if err != nil {
		return nil, err
	}
	plan.Version = v.Number
	return &Schedule{Meta: w.part(u.ID), Plan: plan, WorkflowID: w.ID, NextAt: at}, v.admit(plan.Inputs)
}

// follow moves an author's own schedule on to the version just saved. Others' schedules stay where they are: an editor
// could otherwise have anything run in their name.
func (s *Service) follow(ctx context.Context, author *identity.User, w *Workflow, before int64) error {
	schedule, err := s.scheduleOf(ctx, author, w)
	if schedule == nil || schedule.Version != before || w.admit(schedule.Inputs) != nil {
		return err
	}
	_, err = schedules.Update(ctx, s.ws, w.TenantID, schedule.ID, func(schedule *Schedule) error {
		schedule.Version = w.Version
		return nil
	})
	return err
}

// fire queues a schedule's run and moves it on in one transaction, which only one node can win. Times that passed
// while no node was up give one run.
func (s *Service) fire(ctx context.Context, row dueRow) error {
	schedule, err := schedules.Get(ctx, s.ws, row.tenantID, row.id)
	if err != nil || schedule.NextAt.UnixMilli() != row.due {
		return err
	}
	j, missed, err := s.scheduled(ctx, schedule)
	if err != nil {
		return err
	}
	news := missed != "" && missed != schedule.Missed
	schedule.Missed = missed
	schedule.NextAt, _ = next(schedule.Cron, time.Now().In(s.zone(row.tenantID))) // one that never comes again rests
	var won bool
	err = s.ws.DB.Write(ctx, func(tx *store.Tx) (err error) {
		if won, err = schedules.SaveIn(ctx, s.ws, tx, schedule); !won || j == nil {
			return err
		}
		return jobs.InsertIn(ctx, s.ws, tx, j)
	})
	if won && news && err == nil {
		s.push.Notify(row.tenantID, schedule.OwnerID, push.Notice{Kind: push.RunMissed, Path: "/workflows/" + schedule.WorkflowID})
	}
	return err
}

// scheduled returns the run that a schedule asks for, or why there can be none.
func (s *Service) scheduled(ctx context.Context, schedule *Schedule) (j *job, missed string, err error) {
	u, err := s.user(ctx, schedule.TenantID, schedule.OwnerID)
	if err != nil {
		return nil, "", err
	} else if u.Disabled {
		return nil, "the user is disabled", nil
	}
	w, err := s.Open(ctx, u, schedule.WorkflowID, workspace.Viewer)
	if err == nil {
		j, err = s.prepare(ctx, u, w, Start{Inputs: schedule.Inputs, Version: schedule.Version})
	}
	if tooMany, ok := errors.AsType[store.Conflict](err); ok || errors.Is(err, store.ErrNotFound) {
		return nil, cmp.Or(string(tooMany), "the workflow is no longer shared with you"), nil
	} else if errors.Is(err, errSuperseded) {
		return nil, "the workflow has a newer version; look at it, and set the schedule again", nil
	} else if err != nil {
		return nil, "", err
	}
	j.Trigger = "schedule"
	return j, "", nil
}
