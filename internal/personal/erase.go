package personal

import (
	"context"
	"slices"

	"github.com/weir-gateway/weir/internal/cache"
	"github.com/weir-gateway/weir/internal/store"
)

// An Erasure reports what has gone and what has not.
type Erasure struct {
	Erased map[string]int64 `json:"erased" nullable:"false" doc:"By store, how many records were deleted or lost their personal parts."`
	Kept   []Holding        `json:"kept" nullable:"false"`
}

// A Holding is what a store still has after an erasure.
type Holding struct {
	Store  string `json:"store"`
	Reason string `json:"reason" doc:"What is kept, and why."`
}

// Erase erases a person from every store. First it has closeAccount delete a user who still has an account,
// so that no more calls begin. If it fails, it can be repeated.
func (svc Service) Erase(ctx context.Context, s store.Scope, p Person, closeAccount func() error) (*Erasure, error) {
	report := &Erasure{Erased: map[string]int64{}, Kept: slices.Clone(forEndUsers)}
	if p.UserID != "" {
		if err := report.survey(ctx, s, p, closeAccount); err != nil {
			return nil, err
		}
	}
	report.Kept = append(report.Kept, beyondReach)
	ctx = context.WithoutCancel(ctx) // it is decided, whether or not anyone waits for the report

	entries, err := svc.Recorder.Erase(ctx, p.TenantID, p.UserID, p.EndUser)
	if err != nil {
		return nil, err
	}
	report.Erased["request_log"] = entries
	cached, err := svc.Cache.Forget(ctx, cache.Person(p))
	if err != nil {
		return nil, err
	}
	report.Erased["cache"] = cached
	err = s.Change(ctx, func(s store.Scope) (err error) {
		if p.UserID != "" {
			report.Erased["audit_log"], err = svc.eraseRows(ctx, s, p)
		}
		if err != nil {
			return err
		}
		return p.witness(ctx, s, "erase")
	})
	if err != nil {
		return nil, err
	}
	if svc.Files != nil {
		if err := svc.Files.Sweep(ctx); err != nil {
			return nil, err
		}
	}
	return report, svc.Log.DB.Scrub(ctx)
}

// survey notes what a user has before the account is closed, and what is kept after that.
func (report *Erasure) survey(ctx context.Context, s store.Scope, p Person, closeAccount func() error) (err error) {
	for _, r := range rules {
		rows := r.rows(p)
		if r.kept != "" {
			if r.erase == nil {
				continue
			}
			rows = unblanked(rows)
		}
		if report.Erased[r.table], err = r.count(ctx, s, rows); err != nil {
			return err
		}
	}
	if err := closeAccount(); err != nil {
		return err
	}
	report.Kept = slices.DeleteFunc(slices.Clone(special), func(h Holding) bool { return h.Reason == "" })
	for _, r := range rules {
		if r.kept == "" {
			continue
		}
		if rows, err := r.count(ctx, s, r.rows(p)); err != nil {
			return err
		} else if rows > 0 {
			report.Kept = append(report.Kept, Holding{r.table, r.kept})
		}
	}
	return nil
}

func (r rule) count(ctx context.Context, s store.Scope, where store.Where) (rows int64, err error) {
	err = s.Scan(ctx, store.Query{Select: "COUNT(*)", From: r.table, Where: where}, &rows)
	return rows, err
}

func (r rule) rows(p Person) store.Where { return store.Is(r.column, p.UserID) }

func (r rule) apply(ctx context.Context, svc Service, s store.Scope, p Person) error {
	switch {
	case r.erase != nil:
		return r.erase(ctx, svc, s, r.rows(p))
	case r.kept == "":
		return s.Erase(ctx, r.table, r.rows(p))
	}
	return nil
}

// DeleteOwned is the cascade of deleting a user in any way. The log and the audit trail stay whole, as
// evidence, until [Service.Erase] is asked for.
func (svc Service) DeleteOwned(ctx context.Context, s store.Scope, user store.Meta) error {
	if svc.Projects != nil {
		if err := svc.Projects.HandOver(ctx, s.Tx(), user.ID); err != nil {
			return err
		}
	}
	for _, r := range rules {
		if r.kept != "" {
			continue
		}
		if err := r.apply(ctx, svc, s, Person{TenantID: user.TenantID, UserID: user.ID}); err != nil {
			return err
		}
	}
	return nil
}

// eraseRows takes the audit trail last, since the rules add to it. It returns how many entries lost details.
func (svc Service) eraseRows(ctx context.Context, s store.Scope, p Person) (audited int64, err error) {
	for _, r := range rules {
		if err := r.apply(ctx, svc, s, p); err != nil {
			return 0, err
		}
	}
	return s.EraseAuditDetails(ctx, auditAbout(p))
}

// auditAbout matches the changes to a user, and to all that was the user's before or after.
func auditAbout(p Person) store.Where {
	return store.Is("tenant_id", p.TenantID).And("object_id = ? OR detail LIKE ?", p.UserID, `%"user_id":"`+p.UserID+`"%`)
}
