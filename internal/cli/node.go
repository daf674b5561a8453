package cli

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/weir-gateway/weir/internal/admin"
	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/evidence"
	"github.com/weir-gateway/weir/internal/gateway"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/note"
	"github.com/weir-gateway/weir/internal/object"
	"github.com/weir-gateway/weir/internal/personal"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/report"
	"github.com/weir-gateway/weir/internal/signin"
	"github.com/weir-gateway/weir/internal/snapshot"
	"github.com/weir-gateway/weir/internal/spool"
	"github.com/weir-gateway/weir/internal/sso"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
	"github.com/weir-gateway/weir/internal/workspace"
	"github.com/weir-gateway/weir/internal/workspace/agent"
	"github.com/weir-gateway/weir/internal/workspace/chat"
	"github.com/weir-gateway/weir/internal/workspace/project"
	"github.com/weir-gateway/weir/internal/workspace/push"
	"github.com/weir-gateway/weir/internal/workspace/workflow"
)

const (
	firstVerification = 10 * time.Second // is waited for at most this long
	maxSpooled        = 8 << 30          // by all uploads in flight
	finalShipment     = 15 * time.Second
)

// A node is a running Weir without its listeners.
type node struct {
	*settings
	membership
	db          *store.DB
	vault       *vault.Vault
	credentials *credential.Service
	gateway     *gateway.Gateway
	signIn      *signin.Service
	sso         *sso.Service
	sealer      *evidence.Sealer
	personal    personal.Service
	workspace   *workspace.Service
	chats       *chat.Service
	projects    *project.Service
	workflows   *workflow.Service
	push        *push.Service
	agents      *agent.Service
	admin       http.Handler

	background context.Context
	cancel     context.CancelFunc
	chores     sync.WaitGroup
	duties     []func(context.Context)
}

// startNode returns once the node is ready: migrated, its journal replayed, the config file applied,
// and new credentials verified or out of time.
func startNode(ctx context.Context, s *settings) (_ *node, err error) {
	n := &node{settings: s}
	n.gateway = &gateway.Gateway{Spool: &spool.Dir{Path: s.Data, Limit: maxSpooled}, TrustedProxies: s.TrustedProxies, Log: s.log}
	if n.db, err = s.open(ctx); err != nil {
		return nil, err
	}
	n.background, n.cancel = context.WithCancel(context.WithoutCancel(ctx))
	if err := n.load(ctx); err != nil {
		n.stop()
		return nil, err
	}
	g := n.gateway
	n.startSealer(ctx)
	reports := &report.Reporter{DB: n.db, Credentials: n.credentials}
	n.startWorkspace()
	n.openWorkflows()
	n.admin = admin.NewHandler(admin.Services{
		Version: version(), Site: s.site, SignIn: n.signIn, SSO: n.sso, DB: n.db, Credentials: n.credentials,
		Gateway: g, Deliveries: n.startTelemetry(ctx), RequestLog: n.personal.Log, Personal: n.personal, Sealer: n.sealer, Reports: reports, Log: s.log,
		Workspace: n.workspace, Chats: n.chats, Agents: n.agents, Projects: n.projects, Workflows: n.workflows, Push: n.push,
	})
	n.openGate()
	paceCollector(g.Metrics.Ended)
	n.run(g.Recorder.Run)
	n.run(g.Snapshots.Run)
	n.run(g.Batches.Run)
	n.scheduleEvery(30*time.Minute, "delete old log entries", n.retainLog())
	n.schedule(func(ctx context.Context) { reports.Run(ctx, s.log) })
	n.scheduleEvery(time.Hour, "delete old notes", func(ctx context.Context) error {
		return errors.Join(g.Notes.Sweep(ctx, time.Now()), g.Batches.Objects.Sweep(ctx, time.Now()))
	})
	n.scheduleEvery(2*time.Second, "have deleted users' files deleted at their providers", g.Discard)
	n.scheduleEvery(time.Minute, "scrub the database", n.db.Scrub)
	n.startDuties()
	select {
	case <-n.startVerifier():
	case <-time.After(firstVerification):
	case <-ctx.Done():
	}
	n.startWorkflows()
	return n, nil
}

func (n *node) load(ctx context.Context) (err error) {
	g := n.gateway
	if err := n.checkDemoStore(ctx); err != nil {
		return err
	}
	if n.vault, err = vault.Open(ctx, n.db, n.masterKeys...); err != nil {
		return err
	}
	if err := n.join(ctx); err != nil {
		return err
	}
	if g.MaskKey, err = n.vault.Key("placeholders"); err != nil {
		return err
	}
	n.credentials, g.Notes = &credential.Service{Vault: n.vault, Transports: n.transports}, note.NewStore(n.db, n.vault)
	if g.Recorder, err = record.Open(ctx, filepath.Join(n.Data, record.JournalName), n.db, n.vault, n.log); err != nil {
		return err
	}
	if err := n.restoreSpend(ctx); err != nil {
		return err
	}
	n.personal = personal.Service{Log: record.Log{DB: n.db, Vault: n.vault}, Recorder: g.Recorder, Cache: g.Cache}
	if err := n.openProjects(); err != nil {
		return err
	}
	if err := n.openAgents(); err != nil {
		return err
	}
	identity.Users.OnDelete(n.db, n.personal.DeleteOwned)
	n.sso = sso.NewService(n.vault, n.transports, n.PublicURL.String())
	if n.file != nil {
		if err := n.file.Apply(ctx, n.db, n.credentials, n.sso); err != nil {
			return err
		}
		n.file = nil // it holds secrets
	}
	if g.Snapshots, err = snapshot.NewSource(ctx, n.db, n.credentials, n.log); err != nil {
		return err
	}
	if err := g.OpenBooks(ctx, object.Store{DB: n.db, Vault: n.vault}); err != nil {
		return err
	}
	if err := n.share(ctx); err != nil {
		return err
	}
	return n.startSignIn()
}

// run starts background work that lasts until the node stops.
func (n *node) run(work func(context.Context)) { n.chores.Go(func() { work(n.background) }) }

// stop ends the background work and ships the journal. No call may be in flight.
func (n *node) stop() {
	n.cancel()
	n.chores.Wait()
	var shipped bool
	if recorder := n.gateway.Recorder; recorder != nil {
		ctx, cancel := context.WithTimeout(context.Background(), finalShipment)
		defer cancel()
		err := recorder.Close(ctx)
		if shipped = err == nil; !shipped {
			n.log.Warn("part of the journal is left for the next start", "error", err)
		}
		n.seal(ctx)
	}
	n.leave(shipped)
	if err := n.db.Close(); err != nil { // as when the server is down, which loses nothing
		n.log.Warn("cannot close the database", "error", err)
	}
}
