package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/weir-gateway/weir/internal/buffer"
	"github.com/weir-gateway/weir/internal/chore"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/record/journal"
	"github.com/weir-gateway/weir/internal/seal"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
)

const (
	shipEvery = 200 * time.Millisecond
	syncEvery = 500 * time.Millisecond

	// A commit costs as much as a hundred calls in it. So where about that many wait, more may gather for
	// a while. A quiet node's calls are not kept waiting.
	gatherAbove = 128 << 10 // bytes of the journal
	gatherFor   = 500 * time.Millisecond
)

// JournalName is that of the journal's folder, within the data folder.
const JournalName = "journal"

// NodeName is that of the file with the [NodeID], within the journal's folder.
const NodeName = "node"

// A Recorder takes calls from any goroutine and sees them into the database.
type Recorder struct {
	vault   *vault.Vault
	journal *journal.Journal
	shipper *shipper
	history *history
	log     *slog.Logger

	mu     sync.Mutex
	parked []*Call // outcomes that the journal could not take yet
}

// Open opens the journal in dir, which no other process may use, and replays it. Calls that a crash
// cut off are logged as they were last announced.
func Open(ctx context.Context, dir string, db *store.DB, v *vault.Vault, log *slog.Logger) (*Recorder, error) {
	node, err := NodeID(dir)
	if err != nil {
		return nil, err
	}
	s := &shipper{db: db, vault: v, dir: dir, node: node, log: log, tally: newTally(node)}
	s.shipped.Store(new(make(chan struct{})))
	if s.index.key, err = newTermKey(v); err != nil {
		return nil, err
	}
	if err := s.load(ctx); err != nil {
		return nil, err
	}
	if s.annex, err = openAnnex(db); err != nil {
		return nil, err
	}
	if s.journal, err = journal.Open(dir, s.progress.Reached); err != nil {
		return nil, err
	}
	s.reader = s.journal.NewReader()
	s.reached.Store(s.progress.Reached.Bytes())
	if err := s.replay(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("replay the journal: %w", err), s.journal.Close())
	}
	return &Recorder{vault: v, journal: s.journal, shipper: s, history: newHistory(), log: log}, nil
}

// NodeID names the journal in dir, and with it the chains that are written from it.
func NodeID(dir string) (string, error) {
	name := filepath.Join(dir, NodeName)
	id, err := os.ReadFile(name)
	if len(id) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return string(id), err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_SYNC, 0o600)
	if err != nil {
		return "", err
	}
	fresh := store.NewID()
	_, err = file.WriteString(fresh)
	return fresh, errors.Join(err, file.Close())
}

// Announce writes c as it is to be logged if the process dies now. Call it before each attempt;
// the request is kept once.
func (r *Recorder) Announce(c *Call, request []byte) error {
	if c.needsRequest(false) {
		c.turn = nil // it is of the request that this one replaces
	}
	return r.write(c, false, bodies{request: request})
}

// AnnounceJSON is Announce for a request that may repeat the history of an earlier one.
func (r *Recorder) AnnounceJSON(c *Call, request jsondoc.Value) error {
	b := bodies{request: request.Raw()}
	if !c.needsRequest(false) || c.Level < WithPayloads || len(b.request) < minThreaded {
		return r.Announce(c, b.request)
	}
	var t *turn
	t, b.delta = r.history.begin(c, request)
	err := r.write(c, false, b)
	if err == nil {
		c.turn = t
	}
	return err
}

// Finish writes the outcome of c. request counts only if c was never announced.
func (r *Recorder) Finish(c *Call, request, response []byte) error {
	if c.CachedFrom != "" && c.first == 0 && c.Level == WithPayloads {
		return r.finishHit(c, request, response)
	}
	err := r.write(c, true, bodies{request: request, response: response})
	if err == nil && c.turn != nil && c.Level == WithPayloads {
		r.history.end(c.turn, &c.Entry, response)
		c.turn = nil
	}
	return err
}

// FinishLater keeps trying to write the outcome of an announced call, after Finish has failed.
func (r *Recorder) FinishLater(c *Call) {
	if c.first == 0 {
		return // it never went upstream, and a full disk must not fill the memory too
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.parked = append(r.parked, new(*c))
}

// bodies are the payloads of a frame.
type bodies struct {
	request, response []byte
	delta             *delta // of the request, if it is to be stored as one
}

func (r *Recorder) write(c *Call, final bool, b bodies) error {
	e, details := &c.Entry, &c.Details
	if c.Level == CostOnly {
		e, details = c.stub()
	}
	f := frame{
		final: final, bare: details.EndUser == "" && len(details.Meta) == 0, first: c.first, status: int64(c.Status), cost: c.Cost(),
		id: e.ID, provider: store.Clean(c.Provider), model: store.Clean(c.Model), chain: c.chain(),
		spender: spender{string(c.Day), c.TenantID, c.GatewayID, c.TokenID, c.UserID, c.sandbox()},
	}
	if c.Level < WithPayloads {
		b = bodies{}
	}
	withRequest := c.needsRequest(final)
	out := buffer.Get(r.likelySize(b))
	defer out.Release()
	out.B = f.appendHead(out.B[:journal.HeaderSize])
	if !withRequest {
		details = nil
	}
	journaled := e.Digests
	var position journal.Position
	err := r.appendBody(out, e, details, b)
	if err == nil {
		position, err = r.journal.Append(out.B)
	}
	if err != nil {
		e.Digests = journaled
	} else if withRequest {
		c.first, c.changed = position, false
	}
	return err
}

// likelySize guesses how long the frame of b is, once compressed.
func (r *Recorder) likelySize(b bodies) int {
	request := len(b.request) / 3
	if request > annexAbove && r.shipper.annex != nil {
		request = 0
	}
	return 2048 + request + len(b.response)/3
}

// appendBody encrypts the parts and writes the entry straight into the frame, in the order of its layout.
// Without details, those and the request are in an earlier frame.
func (r *Recorder) appendBody(out *buffer.Buffer, e *Entry, details *Details, b bodies) (failure error) {
	part := func(name string, data []byte, d *delta) seal.Hash {
		start := beginField(out)
		digest, err := r.sealPart(out, e.ID, name, data, d)
		endField(out, start)
		failure = cmp.Or(failure, err)
		return digest
	}
	digests := e.Digests
	if details != nil {
		digests.Details = part(detailsPart, details.appendJSON(make([]byte, 0, 128)), nil)
		digests.Request = part(requestPart, b.request, b.delta)
	} else {
		part(detailsPart, nil, nil)
		part(requestPart, nil, nil)
	}
	if digests.Response = part(responsePart, b.response, nil); e.PayloadsOf != "" {
		digests.Request, digests.Response = e.Digests.Request, e.Digests.Response
	}
	e.Digests = digests
	out.B = e.appendJSON(out.B)
	return failure
}

// Node returns the journal's [NodeID].
func (r *Recorder) Node() string { return r.shipper.node }

// Shipped returns a channel that is closed once more calls are in the database.
func (r *Recorder) Shipped() <-chan struct{} { return *r.shipper.shipped.Load() }

// Lag returns how long a finished call may have been waiting to be shipped.
func (r *Recorder) Lag() time.Duration { return time.Since(*r.shipper.caughtUp.Load()) }

// Progress returns about how many bytes the journal has taken, and how many of them are in the database.
func (r *Recorder) Progress() (written, shipped int64) {
	shipped = r.shipper.reached.Load()
	return max(r.journal.End().Bytes(), shipped), shipped
}

// Run ships and syncs the journal until ctx ends.
func (r *Recorder) Run(ctx context.Context) {
	var wg sync.WaitGroup
	wg.Go(func() { chore.Repeat(ctx, r.log, "sync the journal", syncEvery, r.sync) })
	if !r.shipper.db.Embedded() {
		r.history.shareUntil(time.Now().Add(watchLease))
		wg.Go(func() { chore.Repeat(ctx, r.log, "watch for erasures", shipEvery, r.watchErasures) })
	}
	chore.Repeat(ctx, r.log, "ship the journal", shipEvery, r.gatherOrFlush)
	wg.Wait()
}

func (r *Recorder) gatherOrFlush(ctx context.Context) error {
	written, shipped := r.Progress()
	if waiting := written - shipped; waiting > gatherAbove && waiting < batchBytes/2 && r.Lag() < gatherFor {
		return nil
	}
	return r.flush(ctx)
}

func (r *Recorder) sync(context.Context) error {
	return errors.Join(r.shipper.syncAnnex(), r.journal.Sync())
}

func (r *Recorder) flush(ctx context.Context) error {
	r.mu.Lock()
	for len(r.parked) > 0 && r.Finish(r.parked[0], nil, nil) == nil {
		r.parked = r.parked[1:]
	}
	r.mu.Unlock()
	return r.shipper.ship(ctx)
}

// Close ships what is left, once Run has returned. What it cannot ship, the next start will.
func (r *Recorder) Close(ctx context.Context) error {
	return errors.Join(r.flush(ctx), r.closeFiles())
}

func (r *Recorder) closeFiles() (err error) {
	if annex := r.shipper.annex; annex != nil {
		err = annex.Close()
	}
	return errors.Join(err, r.journal.Close())
}
