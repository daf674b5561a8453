package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/seal"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
)

// One transaction deletes at most this much, so that the shipper and the admin API never wait long.
const (
	stepRows  = 1000
	stepBytes = 8 << 20
)

// erasuresKept is how long a stopped node may take to bring calls that an erasure is to reach.
const erasuresKept = 90 * 24 * time.Hour

// Keep says how long a gateway's records are kept.
type Keep struct {
	EntryDays, PayloadDays int64
}

// DefaultKeep holds unless a gateway says otherwise.
var DefaultKeep = Keep{EntryDays: 400, PayloadDays: 30}

func (k Keep) payloadDays() int64 { return min(k.PayloadDays, k.EntryDays) }

// Retention deletes what has been kept long enough. One goroutine uses it.
type Retention struct {
	DB    *store.DB
	Vault *vault.Vault
	// OnCut, unless nil, is called before a chain's entries up to seq last are deleted, in the same
	// transaction. All are older than before. Its error leaves that chain as it is.
	OnCut func(ctx context.Context, tx *store.Tx, id ChainID, last int64, before time.Time) error

	keeps   map[string]Keep  // by gateway
	swept   map[int64]string // by days: the id up to which payloads that are kept so long are gone
	trusted time.Time        // until when swept is, since a node that was down brings calls from before it
	bared   map[int64]string // like swept, for details, but kept until keeps change
}

// Sweep deletes all that is due by now, and gives the space back. keeps are by gateway.
func (r *Retention) Sweep(ctx context.Context, now time.Time, keeps map[string]Keep) error {
	if !maps.Equal(keeps, r.keeps) {
		r.bared = nil
	}
	if now.After(r.trusted) || !maps.Equal(keeps, r.keeps) {
		r.keeps, r.swept, r.trusted = keeps, map[int64]string{DefaultKeep.payloadDays(): ""}, now.Add(24*time.Hour)
		for _, keep := range keeps {
			r.swept[keep.payloadDays()] = ""
		}
	}
	var errs []error
	for _, days := range slices.Sorted(maps.Keys(r.swept)) {
		errs = append(errs, inSteps(ctx, func() (bool, error) { return r.deletePayloads(ctx, days, now) }))
	}
	heads, err := Chains(ctx, r.DB.Platform(""))
	for _, head := range heads {
		errs = append(errs, r.cutChain(ctx, head.ChainID, now))
	}
	errs = append(errs, r.sweepDetails(ctx, now))
	for _, c := range cuts {
		if kept, ends := keptFor[c.step]; ends {
			errs = append(errs, inSteps(ctx, func() (bool, error) { return r.deleteTotals(ctx, c.name, c.step.period(now.Add(-kept))) }))
		}
	}
	errs = append(errs, err, r.DB.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.Exec(ctx, "DELETE FROM log_erasures WHERE before_id < ?", firstIDAt(now.Add(-erasuresKept)).String())
		return err
	}))
	return cmp.Or(append(errs, inSteps(ctx, func() (bool, error) { return r.DB.Shrink(ctx) }))...)
}

// inSteps rests after each step for as long as it took, which leaves half of the database to others.
func inSteps(ctx context.Context, step func() (more bool, err error)) error {
	for {
		began := time.Now()
		if more, err := step(); !more || err != nil {
			return err
		}
		select {
		case <-time.After(time.Since(began)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *Retention) keepOf(gatewayID string) Keep { return cmp.Or(r.keeps[gatewayID], DefaultKeep) }

// due returns the time before which what is kept for so many days goes.
func due(days int64, now time.Time) time.Time {
	return now.Add(-time.Duration(days)*24*time.Hour - threadSpan)
}

func (r *Retention) deletePayloads(ctx context.Context, days int64, now time.Time) (more bool, err error) {
	var ids []string
	var bytes, rows int
	reached := r.swept[days]
	q := store.Query{
		// Not a join, which might walk the many entries whose payloads are long gone.
		Select: "entry_id, COALESCE((SELECT gateway_id FROM request_log WHERE id = entry_id), ''), COALESCE(LENGTH(request), 0) + COALESCE(LENGTH(response), 0)",
		From:   "payloads",
		Where:  store.Where{}.And("entry_id > ? AND entry_id < ?", reached, firstIDAt(due(days, now)).String()), OrderBy: "entry_id", Limit: stepRows,
	}
	err = r.DB.Platform("").Each(ctx, q, func(scan store.Row) error {
		if rows++; bytes >= stepBytes {
			return nil
		}
		var gateway string
		var size int
		err := scan(&reached, &gateway, &size)
		if r.keepOf(gateway).payloadDays() <= days {
			ids, bytes = append(ids, reached), bytes+size
		}
		return err
	})
	if err == nil && len(ids) > 0 {
		err = r.DB.Write(ctx, func(tx *store.Tx) error { return dropPayloads(ctx, tx, ids) })
	}
	if err == nil {
		r.swept[days] = reached
	}
	return rows > 0, err
}

// sweepDetails takes them from the entries that are due, but must wait for others in their chain.
func (r *Retention) sweepDetails(ctx context.Context, now time.Time) (err error) {
	if r.bared == nil {
		if r.bared, err = r.firstWaiting(ctx, now); err != nil {
			return err
		}
	}
	for days := range r.bared {
		err = cmp.Or(err, inSteps(ctx, func() (bool, error) { return r.deleteDetails(ctx, days, now) }))
	}
	return err
}

// firstWaiting returns, by days, the id after which such entries may be. It asks the index, or one gateway with few
// days would have all the log read at each start.
func (r *Retention) firstWaiting(ctx context.Context, now time.Time) (map[int64]string, error) {
	after := map[int64]string{DefaultKeep.EntryDays: ""}
	for gateway, keep := range r.keeps {
		days, until := keep.EntryDays, due(keep.EntryDays, now)
		if id, asked := after[days]; asked && id == "" {
			continue
		}
		waiting, err := Log{r.DB, r.Vault}.find(ctx, r.DB.Platform(""), Filter{GatewayID: gateway, To: until}, "", 1)
		if err != nil {
			return nil, err
		}
		if after[days] = ""; len(waiting) == 0 {
			after[days] = firstIDAt(until).String()
		}
	}
	return after, nil
}

func (r *Retention) deleteDetails(ctx context.Context, days int64, now time.Time) (more bool, err error) {
	var ids []string
	reached := r.bared[days]
	q := store.Query{
		Select: "id, gateway_id, details IS NOT NULL", From: "request_log",
		Where: store.Where{}.And("id > ? AND id < ?", reached, firstIDAt(due(days, now)).String()), OrderBy: "id", Limit: stepRows,
	}
	err = r.DB.Platform("").Each(ctx, q, func(scan store.Row) error {
		var gateway string
		var detailed bool
		err := scan(&reached, &gateway, &detailed)
		if more = true; detailed && r.keepOf(gateway).EntryDays <= days {
			ids = append(ids, reached)
		}
		return err
	})
	if err == nil && len(ids) > 0 {
		_, err = eraseParts(ctx, r.DB, ids)
	}
	if err == nil {
		r.bared[days] = reached
	}
	return more, err
}

// cutChain removes a chain's entries up to the first that is not due.
func (r *Retention) cutChain(ctx context.Context, id ChainID, now time.Time) error {
	limit := 1 // most rounds end at the first entry
	err := inSteps(ctx, func() (bool, error) {
		run, err := r.dueRun(ctx, id, limit, now)
		if err == nil && len(run.ids) > 0 {
			err = r.DB.Write(ctx, func(tx *store.Tx) error { return r.cut(ctx, tx, id, run) })
		}
		more := len(run.ids) == limit
		limit = stepRows
		return more, err
	})
	if err != nil && !errors.Is(err, seal.ErrUnsigned) {
		return fmt.Errorf("the log of tenant %q on node %s: %w", id.TenantID, id.NodeID, err)
	}
	return nil
}

// A run is the start of a chain.
type run struct {
	ids    []string
	last   int64
	before time.Time // its entries are all older
}

func (r *Retention) dueRun(ctx context.Context, id ChainID, limit int, now time.Time) (found run, err error) {
	var doc jsondoc.Doc
	ended := false
	err = ReadChain(ctx, r.DB.Platform(""), id, 0, limit, func(link *Link) error {
		// It goes by the sealed text, which OnCut can vouch for.
		var at time.Time
		entry, _ := doc.Parse(link.Entry)
		before := due(r.keepOf(entry.Get("gateway_id").Str()).EntryDays, now)
		if ended = ended || at.UnmarshalText(entry.Get("time").Text()) != nil || !at.Before(before); ended {
			return nil
		}
		if found.ids, found.last = append(found.ids, link.ID), link.Seq; before.After(found.before) {
			found.before = before
		}
		return nil
	})
	return found, err
}

func (r *Retention) cut(ctx context.Context, tx *store.Tx, id ChainID, start run) error {
	if err := lockLog(ctx, tx); err != nil {
		return err
	}
	if r.OnCut != nil {
		if err := r.OnCut(ctx, tx, id, start.last, start.before); err != nil {
			return err
		}
	}
	if err := (removal{ids: start.ids}).apply(ctx, tx); err != nil {
		return err
	}
	if err := dropPayloads(ctx, tx, start.ids); err != nil {
		return err
	}
	return execFor(ctx, tx, "DELETE FROM request_log WHERE id IN ", start.ids)
}

func (r *Retention) deleteTotals(ctx context.Context, cut, before string) (more bool, err error) {
	err = r.DB.Write(ctx, func(tx *store.Tx) error {
		var last string
		query := fmt.Sprintf("SELECT period FROM totals WHERE cut = ? AND period < ? ORDER BY period LIMIT %d", stepRows)
		if err := tx.Scan(ctx, query, []any{cut, before}, &last); err != nil || last == "" { // the last row stays in last
			return err
		}
		more = true
		_, err := tx.Exec(ctx, "DELETE FROM totals WHERE cut = ? AND period <= ?", cut, last)
		return err
	})
	return more, err
}
