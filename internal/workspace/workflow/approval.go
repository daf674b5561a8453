package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/workspace"
	"github.com/weir-gateway/weir/internal/workspace/push"
)

const usualWait = 7 * 24 * time.Hour

// Why a run asks, and what it may be told.
const (
	forStep   = "step"
	forTool   = "tool"
	forCutOff = "cut_off"

	approve = "approve"
	skip    = "skip"
)

var (
	errRejected   = fail("rejected", "The step was rejected.")
	errExpired    = fail("expired", "Nobody decided in time.")
	errNoApprover = fail("no_approver", "The workflow is not shared with the approver, or the approver is disabled.")
)

// An Approval is a run's question to a person. It is all that the approver sees of the run.
type Approval struct {
	ID         string    `json:"id"`
	RunID      string    `json:"run_id"`
	Workflow   string    `json:"workflow" doc:"Its name."`
	Path       string    `json:"path" doc:"Of the step."`
	Reason     string    `json:"reason" enum:"step,tool,cut_off" doc:"An approval step, an agent's tool, or a step that a crash left in doubt."`
	Text       string    `json:"text"`
	AskerID    string    `json:"asker_id"`
	Asker      string    `json:"asker,omitempty"`
	ApproverID string    `json:"approver_id"`
	Approver   string    `json:"approver,omitempty"`
	AskedAt    time.Time `json:"asked_at"`
	ExpiresAt  time.Time `json:"expires_at"`
	Decision   *Decision `json:"decision,omitempty"`
}

// A Verdict answers an approval.
type Verdict struct {
	Choice  string `json:"choice" required:"true" enum:"approve,reject,skip" doc:"After a cut-off, approve does the step again, and skip goes on without it."`
	Comment string `json:"comment,omitempty" maxLength:"10000"`
}

// A Decision is a verdict with who gave it.
type Decision struct {
	Verdict
	UserID string    `json:"user_id"`
	By     string    `json:"by,omitempty"`
	At     time.Time `json:"at"`
}

// Approvals returns a page of those that wait for u, oldest run first.
func (s *Service) Approvals(ctx context.Context, u *identity.User, page store.Page) (store.List[*Approval], error) {
	list, err := jobs.List(ctx, s.ws, u.TenantID, store.Is("approver_id", u.ID), store.OldestFirst, page)
	list.Items = slices.DeleteFunc(list.Items, func(j *job) bool { return s.mayDecide(ctx, u, j) != nil })
	name := s.namer(ctx, u.TenantID)
	return store.MapList(list, func(j *job) *Approval {
		j.Approval.Asker = name(j.OwnerID)
		return j.Approval
	}), err
}

// mayDecide fails once the workflow of another's run is no longer shared with its approver.
func (s *Service) mayDecide(ctx context.Context, approver *identity.User, j *job) (err error) {
	if approver.ID != j.OwnerID {
		_, err = s.Open(ctx, approver, j.WorkflowID, workspace.Viewer)
	}
	return err
}

// Decide answers an approval that waits for u.
func (s *Service) Decide(ctx context.Context, u *identity.User, id string, verdict Verdict) error {
	gone := fmt.Errorf("approval %w", store.ErrNotFound)
	asking, err := first(jobs.All(ctx, s.ws, u.TenantID, store.Is("approver_id", u.ID).And("approval_id = ?", store.Clean(id))))
	if errors.Is(err, store.ErrNotFound) {
		return gone
	} else if err != nil {
		return err
	}
	if err := s.mayDecide(ctx, u, asking); err != nil {
		return err
	}
	defer s.wake()
	_, err = jobs.Update(ctx, s.ws, u.TenantID, asking.ID, func(j *job) error {
		now := time.Now().UTC()
		switch a := j.Approval; {
		case a == nil || a.ID != id || a.Decision != nil || now.After(a.ExpiresAt):
			return gone
		case verdict.Choice == skip && a.Reason != forCutOff:
			return invalid.Error("choice", "can be skip only for a step that was cut off")
		case j.State == waiting:
			j.release(queued, now)
		default:
			j.Due = now.Add(leaseTime) // the stored one is from before the renewals
		}
		j.Approval.Decision = &Decision{Verdict: verdict, UserID: u.ID, At: now}
		return nil
	})
	return err
}

func (e *execution) newApproval(r *StepRun, reason, text, approverID string, wait time.Duration) *Approval {
	now, j := time.Now().UTC(), e.job
	return &Approval{
		ID: store.NewID(), RunID: j.ID, Workflow: j.Name, Path: r.Path, Reason: reason, Text: text,
		AskerID: j.OwnerID, ApproverID: approverID, AskedAt: now, ExpiresAt: now.Add(wait),
	}
}

func (e *execution) notifyApprover(a *Approval) {
	e.push.Notify(e.job.TenantID, a.ApproverID, push.Notice{Kind: push.ApprovalWaits, Path: "/workflows/approvals"})
}

// decision returns the answer for which the run was taken up. Without one it has the run pause, and ask.
func (e *execution) decision(r *StepRun, ask *Approval) (*Decision, error) {
	if a := e.job.Approval; a != nil && a.Path == r.Path && a.Reason == ask.Reason {
		switch r.Decision = a.Decision; {
		case a.Decision == nil:
			return nil, errExpired
		case a.Decision.Choice == approve || a.Decision.Choice == skip:
			return a.Decision, nil
		default:
			return nil, errRejected
		}
	}
	r.State, e.asked = waiting, ask
	return nil, cmp.Or(e.commit(r, nil), errPaused)
}

// approve is the work of an approval step.
func (e *execution) approve(ctx context.Context, step *Step, values scope, r *StepRun) (any, error) {
	text, err := values.text(step.Text)
	if err != nil {
		return nil, err
	}
	approverID := cmp.Or(step.ApproverID, e.job.OwnerID)
	if err := e.checkApprover(ctx, e.job.TenantID, e.job.WorkflowID, approverID); err != nil {
		return nil, err
	}
	r.Input = encode(text)
	d, err := e.decision(r, e.newApproval(r, forStep, text, approverID, cmp.Or(time.Duration(step.WaitHours)*time.Hour, usualWait)))
	if err != nil {
		return nil, err
	}
	return map[string]any{"comment": d.Comment}, nil
}

// checkApprover returns errNoApprover for a user who could not answer.
func (s *Service) checkApprover(ctx context.Context, tenantID, workflowID, userID string) error {
	approver, err := s.user(ctx, tenantID, userID)
	if err == nil {
		_, err = s.Open(ctx, approver, workflowID, workspace.Viewer)
	}
	if errors.Is(err, store.ErrNotFound) || err == nil && approver.Disabled {
		return errNoApprover
	}
	return err
}

// endStranded fails the runs that wait for a colleague who can no longer answer. It is polled, since shares, groups,
// SCIM and erasure can all bring that about.
func (s *Service) endStranded(ctx context.Context) error {
	type asked struct{ tenantID, workflowID, approverID string }
	runs := map[asked][]string{}
	q := store.Query{Select: "id, tenant_id, workflow_id, approver_id", From: jobs.Name, Where: store.Where{}.And("approver_id > '' AND approver_id <> owner_id")}
	errs := []error{s.ws.DB.Platform("").Each(ctx, q, func(scan store.Row) error {
		var id string
		var a asked
		err := scan(&id, &a.tenantID, &a.workflowID, &a.approverID)
		runs[a] = append(runs[a], id)
		return err
	})}
	for a, ids := range runs {
		if err := s.checkApprover(ctx, a.tenantID, a.workflowID, a.approverID); !errors.Is(err, errNoApprover) {
			errs = append(errs, err)
			continue
		}
		for _, id := range ids {
			errs = append(errs, s.endWait(ctx, a.tenantID, id, a.approverID))
		}
	}
	return errors.Join(errs...)
}

// endWait fails a run, unless it has ceased to wait for this approver.
func (s *Service) endWait(ctx context.Context, tenantID, id, approverID string) error {
	j, err := jobs.Update(ctx, s.ws, tenantID, id, func(j *job) error {
		if j.State != waiting || j.Approval.ApproverID != approverID {
			return store.ErrNotFound
		}
		j.end(failed, errNoApprover)
		return nil
	})
	if err == nil {
		s.notifyEnded(j)
	} else if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// resolveDoubt asks the run's user about a step that was cut off, and may or may not have had its effect.
func (e *execution) resolveDoubt(r *StepRun) (again bool, err error) {
	d, err := e.decision(r, e.newApproval(r, forCutOff, asText(decode(r.Input)), e.job.OwnerID, usualWait))
	if err != nil {
		return false, err
	}
	r.InDoubt = false
	return d.Choice == approve, nil
}
