package workflow

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/weir-gateway/weir/internal/chore"
	"github.com/weir-gateway/weir/internal/store"
)

const (
	// A node is woken by what it does itself, and sleeps until the next thing is due. It looks in between only for
	// what a node that has died left behind.
	idlePoll = 15 * time.Second
	// lastStep is how long a step may go on when its node is asked to stop.
	lastStep = 10 * time.Second
)

// Run starts what schedules ask for, and works on runs, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	if err := s.recoverOwn(ctx); err != nil && ctx.Err() == nil {
		s.ws.Log.Warn("interrupted workflows wait until their leases end", "error", err)
	}
	workers.Go(func() {
		chore.RepeatFromNow(ctx, s.ws.Log, "check the approvers of workflows", time.Minute, s.endStranded)
	})
	for failing := false; ctx.Err() == nil; {
		schedulesNext, schedulesErr := s.eachDue(ctx, schedules.Name, nil, func(row dueRow) error { return s.fire(ctx, row) })
		_, sated := s.seats.state()
		runsNext, runsErr := s.eachDue(ctx, jobs.Name, sated, func(row dueRow) error { return s.takeUp(ctx, row, &workers) })
		err := errors.Join(schedulesErr, runsErr)
		if err != nil && !failing && ctx.Err() == nil {
			s.ws.Log.Error("cannot start workflows; still trying", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-s.wakeUp:
		case <-time.After(min(schedulesNext, runsNext)):
		}
	}
}

func (s *Service) wake() {
	select {
	case s.wakeUp <- struct{}{}:
	default:
	}
}

// recoverOwn ends the leases that this node held before it crashed. Its data folder is locked, so they are void.
func (s *Service) recoverOwn(ctx context.Context) error {
	return s.ws.DB.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.Exec(ctx, "UPDATE workflow_runs SET due = 0 WHERE node = ?", s.node)
		return err
	})
}

type dueRow struct {
	id, tenantID string
	due          int64
}

// eachDue passes on a table's rows that are due, but for those of some tenants, and returns how long it will be until the next one is.
func (s *Service) eachDue(ctx context.Context, table string, except []string, handle func(dueRow) error) (time.Duration, error) {
	const batch = 100
	var rows []dueRow
	q := store.Query{Select: "id, tenant_id, due", From: table, Where: store.Where{}.And("due < ?", time.Now().Add(idlePoll).UnixMilli()), OrderBy: "due", Limit: batch}
	for _, tenantID := range except {
		q.Where = q.Where.And("tenant_id <> ?", tenantID)
	}
	err := s.ws.DB.Platform("").Each(ctx, q, func(scan store.Row) error {
		var row dueRow
		err := scan(&row.id, &row.tenantID, &row.due)
		rows = append(rows, row)
		return err
	})
	if err != nil {
		return idlePoll, err
	}
	for _, row := range rows {
		if wait := time.Until(time.UnixMilli(row.due)); wait > 0 {
			return wait, err
		}
		switch failure := handle(row); {
		case errors.Is(failure, errBusy):
			return idlePoll, err
		case !errors.Is(failure, store.ErrNotFound): // it may just have been deleted
			err = errors.Join(err, failure)
		}
	}
	if len(rows) == batch && err == nil {
		return 0, nil
	}
	return idlePoll, err
}

var errBusy = errors.New("this node has no room for another run")

// takeUp begins work on a run that is due, unless another node is quicker.
func (s *Service) takeUp(ctx context.Context, row dueRow, workers *sync.WaitGroup) error {
	if free, sated := s.seats.state(); !free { // a run that ends wakes the loop
		return errBusy
	} else if slices.Contains(sated, row.tenantID) {
		return nil
	}
	j, err := jobs.Get(ctx, s.ws, row.tenantID, row.id)
	if err != nil {
		return err
	}
	if !j.EndedAt.IsZero() {
		if j.Due.After(time.Now()) {
			return nil
		}
		return jobs.Delete(ctx, s.ws, j)
	}
	if claimed, err := s.claim(ctx, j); !claimed {
		return err
	}
	s.seats.count(row.tenantID, 1)
	workers.Go(func() {
		defer s.wake()
		defer s.seats.count(row.tenantID, -1)
		if err := s.execute(ctx, j); err != nil {
			s.ws.Log.Error("a workflow's run will be taken up again", "run", j.ID, "error", err)
		}
	})
	return nil
}
