package record

import (
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/weir-gateway/weir/internal/store"
)

const eraseStep = 200 // entries in one transaction

// On a database server, other nodes may be storing requests as deltas of those that an erasure takes. So
// a node shares history only for watchLease after it has read the erasures, and an erasure also takes
// the calls of the next erasureNotice, by when each node has learnt of it or stopped sharing. The
// difference is what their clocks may be apart.
const (
	watchLease    = 2 * time.Second
	erasureNotice = 3 * time.Second
)

// Erase deletes the details and payloads of a tenant's entries: those of a user and those of an end user,
// of whom either may be empty. It returns how many entries still had any. Their sealed text stays, and so
// the chains still verify. Calls that begin before it returns may lose the same parts when they are stored.
func (r *Recorder) Erase(ctx context.Context, tenantID, userID, endUser string) (entries int64, err error) {
	until, err := r.markErasure(ctx, tenantID, appendTerms(nil, term{userTerm, userID}, term{endUserTerm, folded(endUser)}))
	if err != nil {
		return 0, err
	}
	time.Sleep(time.Until(until))
	filters, err := Log{r.shipper.db, r.vault}.filtersFor(ctx, tenantID, userID, endUser)
	for i := 0; i < len(filters) && err == nil; i++ {
		var more int64
		more, err = r.eraseAll(ctx, tenantID, filters[i])
		entries += more
	}
	return entries, err
}

// markErasure tells all shippers to drop the parts of these persons' calls, and returns until when.
func (r *Recorder) markErasure(ctx context.Context, tenantID string, persons []term) (until time.Time, _ error) {
	s, notice := r.shipper, erasureNotice
	if s.db.Embedded() {
		notice = time.Millisecond
	}
	err := s.db.Write(ctx, func(tx *store.Tx) error {
		err := lockLog(ctx, tx)
		until = time.Now().Add(notice)
		r.history.forget(until)
		before := firstIDAt(until).String()
		for i := 0; i < len(persons) && err == nil; i++ {
			err = tx.Upsert(ctx, "log_erasures", "id, tenant_id", "before_id", "before_id = ?", s.index.key.hash(persons[i]), tenantID, before, before)
		}
		return err
	})
	return until, err
}

// watchErasures ends the threads that any node has erased, and renews the lease on the others.
func (r *Recorder) watchErasures(ctx context.Context) error {
	asked, latest := time.Now(), ""
	err := r.shipper.db.Read(ctx, func(tx *store.Tx) error {
		return tx.Scan(ctx, "SELECT before_id FROM log_erasures ORDER BY before_id DESC LIMIT 1", nil, &latest)
	})
	if err != nil {
		return err
	}
	if id, err := uuid.Parse(latest); err == nil {
		r.history.forget(time.UnixMilli(int64(binary.BigEndian.Uint64(id[:]) >> 16)))
	}
	r.history.shareUntil(asked.Add(watchLease))
	return nil
}

// ErasedSince reports whether an erasure, of anyone, may cover a call that began at t.
func (r *Recorder) ErasedSince(t time.Time) bool { return t.UnixMilli() < r.history.since.Load() }

// eraseAll goes newest first, so that an erasure that is cut short leaves no delta without its base.
func (r *Recorder) eraseAll(ctx context.Context, tenantID string, filter Filter) (entries int64, err error) {
	db := r.shipper.db
	for ids, cursor := []string(nil), ""; ; cursor = ids[len(ids)-1] {
		if ids, err = (Log{db, r.vault}).find(ctx, db.Tenant(tenantID, ""), filter, cursor, eraseStep); err != nil || len(ids) == 0 {
			return entries, err
		}
		erased, err := eraseParts(ctx, db, ids)
		if err != nil {
			return entries, err
		}
		entries += erased
	}
}

// eraseParts deletes the details and payloads of entries, and returns how many still had details.
func eraseParts(ctx context.Context, db *store.DB, ids []string) (erased int64, err error) {
	err = db.Write(ctx, func(tx *store.Tx) error {
		if err := lockLog(ctx, tx); err != nil {
			return err
		}
		detailed := store.Where{}.AndIn("id", ids).And("details IS NOT NULL")
		if err := tx.Platform().Scan(ctx, store.Query{Select: "COUNT(*)", From: "request_log", Where: detailed}, &erased); err != nil {
			return err
		}
		if err := (removal{ids: ids, detailsOnly: true}).apply(ctx, tx); err != nil {
			return err
		}
		if err := execFor(ctx, tx, "UPDATE request_log SET details = NULL WHERE id IN ", ids); err != nil {
			return err
		}
		return dropPayloads(ctx, tx, ids)
	})
	return erased, err
}

// lockLog keeps all shippers and other removals waiting. It must come first in its transaction, so that
// MySQL's view begins after it.
func lockLog(ctx context.Context, tx *store.Tx) error {
	_, err := tx.Exec(ctx, "UPDATE journals SET progress = progress")
	return err
}

// execFor runs a statement that ends in IN.
func execFor(ctx context.Context, tx *store.Tx, statement string, ids []string) error {
	values := make([]any, len(ids))
	for i, id := range ids {
		values[i] = id
	}
	_, err := tx.Exec(ctx, statement+store.Placeholders(len(ids)), values...)
	return err
}

// markErased finds the calls that began before their person was erased.
func (b *batch) markErased(ctx context.Context, calls []*frame) error {
	if len(calls) == 0 {
		return nil
	}
	oldest := "z"
	for _, f := range calls {
		if f.id != "" {
			oldest = min(oldest, f.id)
		}
	}
	erasures := map[string]map[int64]string{}
	err := b.tx.Each(ctx, "SELECT tenant_id, id, before_id FROM log_erasures WHERE before_id > ?", []any{oldest}, func(scan store.Row) error {
		var tenant, before string
		var person int64
		err := scan(&tenant, &person, &before)
		if erasures[tenant] == nil {
			erasures[tenant] = map[int64]string{}
		}
		erasures[tenant][person] = before
		return err
	})
	var call summary
	for _, f := range calls {
		if erased := erasures[f.tenant]; erased != nil && f.id != "" {
			call.read(f, b.vault)
			f.erased = slices.ContainsFunc(call.terms, func(t term) bool { return f.id < erased[b.index.key.hash(t)] })
		}
	}
	return err
}
