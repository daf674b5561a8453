package workflow

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"sync"
	"time"

	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/workspace"
	"github.com/weir-gateway/weir/internal/workspace/push"
)

const (
	maxStepRuns = 1000
	maxRunBytes = 32 << 20 // of all steps' inputs and outputs
	maxAttempts = 5        // so that a step which brings nodes down does not do so for ever
)

// An execution is a node's work on a run, for the length of one lease.
type execution struct {
	*Service
	job       *job // as it was claimed
	interrupt context.CancelCauseFunc
	leaving   <-chan struct{}

	// These are read anew before each step, so that a run ends with its user's rights.
	runsAs *identity.User
	as     workspace.Actor

	mu    sync.Mutex          // an agent's tools may work at once
	steps map[string]*StepRun // by path
	asked *Approval           // for which the run is about to pause
}

// execute works on a run until it ends or waits, or the node stops. After an error its lease runs out.
func (s *Service) execute(node context.Context, j *job) error {
	ctx, interrupt := context.WithCancelCause(context.WithoutCancel(node))
	defer interrupt(nil)
	defer context.AfterFunc(node, func() { time.AfterFunc(lastStep, func() { interrupt(errLeaving) }) })()
	e := &execution{Service: s, job: j, interrupt: interrupt, leaving: node.Done(), steps: map[string]*StepRun{}}
	s.working.Store(j.ID, e)
	defer s.working.CompareAndDelete(j.ID, e)
	go e.renew(ctx)

	values, steps, err := e.load(ctx)
	if err != nil {
		return err
	}
	var output any
	if err = errCanceled; j.State != stopping {
		err = e.walk(ctx, steps, values, "", &output)
	}
	if err = e.conclude(output, err); errors.Is(err, errLost) {
		return nil
	}
	return err
}

func (e *execution) load(ctx context.Context) (scope, []Step, error) {
	j := e.job
	done, err := stepRuns.All(ctx, e.ws, j.TenantID, store.Is("run_id", j.ID))
	if err != nil {
		return nil, nil, err
	}
	for _, r := range done {
		e.steps[r.Path] = r
	}
	v, err := e.version(ctx, j.TenantID, j.WorkflowID, j.Version)
	if err != nil {
		return nil, nil, err
	}
	values := scope{"run.id": j.ID, "run.date": j.CreatedAt.In(e.zone(j.TenantID)).Format(time.DateOnly)}
	for name, value := range j.Inputs {
		values["inputs."+name] = decode(value)
	}
	return values, v.Steps, nil
}

// conclude stores how the work ended, and tells whom it concerns.
func (e *execution) conclude(output any, outcome error) error {
	state, failure := ending(outcome)
	if state == "" && !errors.Is(outcome, errPaused) && !errors.Is(outcome, errLeaving) {
		return outcome
	}
	var left job
	err := e.commit(nil, func(j *job) {
		switch {
		case state == succeeded:
			j.Output = encode(output)
			j.end(succeeded, nil)
		case j.State == stopping:
			j.end(canceled, nil)
		case state != "":
			j.end(state, failure)
		case e.asked != nil:
			j.Approval = e.asked
			j.release(waiting, e.asked.ExpiresAt)
		default:
			j.release(queued, time.Now())
		}
		left = *j
	})
	switch {
	case err != nil || left.State == queued || left.State == canceled:
	case left.State == waiting:
		e.notifyApprover(e.asked)
	default:
		e.notifyEnded(&left)
	}
	return err
}

func (s *Service) notifyEnded(j *job) {
	s.push.Notify(j.TenantID, j.OwnerID, push.Notice{Kind: push.RunEnded, Path: "/workflows/runs/" + j.ID})
}

// ending returns the state in which an outcome leaves a step or a run for good, or none if it is to go on later.
func ending(outcome error) (state string, _ *workspace.Failure) {
	switch failure := workspace.FailureOf(outcome); {
	case outcome == nil:
		return succeeded, nil
	case errors.Is(outcome, errCanceled):
		return canceled, nil
	case failure == errRejected || failure == errExpired:
		return rejected, failure
	case failure != nil:
		return failed, failure
	default:
		return "", nil
	}
}

// walk takes steps in turn. It adds their outputs to values, and leaves in result that of the last which made something.
func (e *execution) walk(ctx context.Context, steps []Step, values scope, within string, result *any) error {
	for _, step := range steps {
		r := cmp.Or(e.steps[within+step.Name], &StepRun{Path: within + step.Name, Name: step.Name, Kind: step.Kind})
		if r.EndedAt.IsZero() {
			if err := e.take(ctx, &step, values, r); err != nil {
				return err
			}
		} else if r.State != succeeded { // the node died before it could end the run
			return r.outcome()
		}
		output := decode(r.Output)
		values["steps."+step.Name] = output
		switch step.Kind {
		case approvalStep:
		case conditionStep:
			branch := step.Else
			if output == true {
				branch = step.Then
			}
			if err := e.walk(ctx, branch, values, within, result); err != nil {
				return err
			}
		default:
			*result = output
		}
	}
	return nil
}

func (r *StepRun) outcome() error {
	switch {
	case r.Failure == nil:
		return errCanceled
	case *r.Failure == *errRejected:
		return errRejected
	case *r.Failure == *errExpired:
		return errExpired
	default:
		return r.Failure
	}
}

// take does a step that has not ended, and stores its end.
func (e *execution) take(ctx context.Context, step *Step, values scope, r *StepRun) error {
	select {
	case <-e.leaving:
		return errLeaving
	default:
	}
	r.TenantID, r.OwnerID, r.RunID, e.steps[r.Path] = e.job.TenantID, e.job.OwnerID, e.job.ID, r
	output, err := e.work(ctx, step, values, r)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if encoded := encode(output); len(encoded) > maxValue {
		err = cmp.Or[error](err, errTooLarge)
	} else if output != nil {
		r.Output = encoded
	}
	state, failure := ending(err)
	if state == "" {
		return err
	}
	r.State, r.Failure, r.EndedAt, r.InDoubt = state, failure, time.Now().UTC(), r.InDoubt && state != succeeded
	return cmp.Or(e.commit(r, func(j *job) { j.Approval = nil }), err)
}

func (e *execution) work(ctx context.Context, step *Step, values scope, r *StepRun) (any, error) {
	if err := e.admit(ctx); err != nil {
		return nil, err
	}
	if r.InDoubt {
		if again, err := e.resolveDoubt(r); !again {
			return nil, err
		}
	}
	switch step.Kind {
	case conditionStep:
		return e.test(step, values, r)
	case forEachStep:
		return e.loop(ctx, step, values, r)
	case approvalStep:
		return e.approve(ctx, step, values, r)
	}
	if r.Attempts >= maxAttempts {
		return nil, fail("interrupted", "The step was cut off %d times.", r.Attempts)
	}
	r.Attempts++
	if step.Kind == httpStep {
		return e.call(ctx, step, values, r)
	}
	return e.ask(ctx, step, values, r)
}

// admit checks that the run may take another step, and finds the terms for it.
func (e *execution) admit(ctx context.Context) (err error) {
	j, size, known := e.job, 0, workspace.Masked{}
	for _, r := range e.steps {
		size, known = size+len(r.Input)+len(r.Output), append(known, r.Masked...)
	}
	if len(e.steps) > maxStepRuns || size > maxRunBytes {
		return fail("too_large", "A run may have %d steps, with %d MiB of inputs and outputs.", maxStepRuns, maxRunBytes>>20)
	}
	var w *Workflow
	if e.runsAs, err = e.user(ctx, j.TenantID, j.OwnerID); err == nil {
		w, err = e.Open(ctx, e.runsAs, j.WorkflowID, workspace.Viewer)
	}
	if errors.Is(err, store.ErrNotFound) {
		return identity.Forbidden("The workflow is no longer shared with you.")
	} else if err != nil {
		return err
	}
	if j.Level.Protects() && (w.Level != j.Level || w.GatewayID != j.GatewayID) {
		return identity.Forbidden("The workflow's access level or gateway has changed since the run began.")
	}
	j.GatewayID, j.Level = w.GatewayID, w.Level
	e.as = w.actor(e.runsAs, j.Addr).Under(e.terms)
	e.as.Known = workspace.Masked{}.With(known)
	return e.ws.Admit(ctx, e.as)
}

// terms holds an agent's step to the workflow as it is now.
func (e *execution) terms(ctx context.Context) (string, workspace.Level, error) {
	w, err := e.Open(ctx, e.runsAs, e.job.WorkflowID, workspace.Viewer)
	if err != nil {
		return "", "", err
	}
	return w.GatewayID, w.Level, nil
}

func (w *Workflow) actor(u *identity.User, addr netip.Addr) workspace.Actor {
	return workspace.Actor{TenantID: u.TenantID, UserID: u.ID, GatewayID: w.GatewayID, Level: w.Level, Needs: identity.UseWorkspace, Purpose: "workflow", Addr: addr}
}

// begin stores a step's input before its work, so that a crash leaves a trace of it.
func (e *execution) begin(r *StepRun, input any) error {
	encoded := encode(input)
	if len(encoded) > maxValue {
		return errTooLarge
	}
	r.State, r.Input = running, encoded
	return e.commit(r, func(j *job) {
		if r.Kind != forEachStep { // a loop is passed again on the way to the step that asked
			j.Approval = nil
		}
	})
}

func (e *execution) cost() (sum price.USD) {
	for _, r := range e.steps {
		sum += r.CostUSD
	}
	return sum
}
