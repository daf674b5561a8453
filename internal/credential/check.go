package credential

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/store"
)

// A check is one turn of a credential: an exam of each version in use.
type check struct {
	*Verifier
	before  *Credential
	started time.Time
	policy  Policy
	sweep   bool
	exams   map[int]*exam // by version
	held    price.USD     // of the budget
}

func (v *Verifier) check(ctx context.Context, id string) (err error) {
	k := &check{Verifier: v, started: time.Now(), exams: map[int]*exam{}}
	if k.before, err = Credentials.Get(ctx, v.scope, id); err != nil {
		return err
	}
	if k.policy, err = v.Policies.Of(ctx, v.scope, k.before.GatewayID); err != nil {
		return err
	}
	k.sweep = k.before.sweepDue(k.started)
	versions := k.before.inUse()
	if pending := k.before.Pending(); pending != nil && pending.Outcome == "" && pending.Confidence == "" {
		versions = []*Version{pending} // its first exam does not wait for the old key's
	}
	defer v.examining.Delete(id)
	for _, version := range versions {
		if err := k.examine(ctx, version); err != nil {
			return err
		}
	}
	return amend(ctx, v.scope, id, "verify", func(s store.Scope, c *Credential) error { return k.conclude(ctx, s, c) })
}

func (k *check) wants(c *Credential, v *Version) Capabilities {
	return wanted(provider.Find(c.Provider), &c.Settings, v.Binding.Deployment, k.policy.Needs(c.Provider, c.Alias))
}

func (k *check) examine(ctx context.Context, v *Version) error {
	c := k.before
	e := c.newExam(v, k.Prices(c.TenantID))
	if err := k.unlock(e, v); err != nil {
		// No fault of the key's, and another node may have the master key that this one lacks.
		k.log.Error("cannot decrypt a credential", "credential", c.ID, "error", err)
		return nil
	}
	k.exams[v.Version], e.books = e, &books{k.recorder, c, v.Version}
	e.hold = func(ctx context.Context, most price.USD) (price.USD, error) { return k.hold(ctx, v.Version, most) }
	e.choose(k.wants(c, v).knowing(v.Capabilities), c.worthProbing(v, k.sweep, k.started), c.probeBudget()-c.agenda.spentIn(k.started))
	for _, p := range e.probes { // a new key must answer for all that the old one could do
		p.lenient = p.lenient && !c.Active().Capabilities.any(func(had Capability) bool { return had.Subject == p.Subject && had.verified() })
	}
	k.examining.Store(c.ID, e)
	return e.run(ctx)
}

func (k *check) unlock(e *exam, v *Version) (err error) {
	if e.account, err = k.account(k.before, v); err == nil {
		e.admin, err = k.admin(k.before, v)
	}
	return err
}

// hold takes from the budget durably and before any probe, so that not even a node that keeps
// crashing can overspend. It gives back what the round before did not cost. A version that has been
// revoked since the check began gets nothing.
func (k *check) hold(ctx context.Context, version int, most price.USD) (granted price.USD, err error) {
	err = amend(ctx, k.scope, k.before.ID, "hold", func(_ store.Scope, c *Credential) error {
		spent := c.agenda.spentIn(k.started) - k.unspent()
		if c.Versions[version-1].State != Revoked {
			granted = max(0, min(most, c.probeBudget()-spent))
		}
		k.held += granted - k.unspent()
		c.agenda.Month, c.agenda.Spent = month(k.started), spent+granted
		return nil
	})
	return granted, err
}

// unspent returns the part of the hold that no probe has cost.
func (k *check) unspent() price.USD {
	left := k.held
	for _, e := range k.exams {
		left -= e.cost()
	}
	return left
}

// conclude enters the findings into the credential as it is by now. A switch of versions happens in
// this same transaction.
func (k *check) conclude(ctx context.Context, s store.Scope, c *Credential) error {
	now, before, unfinished, probed := time.Now(), store.Digest(c), len(k.exams) == 0, false
	c.agenda.Spent -= k.unspent()
	var evidence []*Report
	for _, v := range c.inUse() {
		report, err := c.loadReport(ctx, s, v)
		if err != nil {
			return err
		}
		if evidence = append(evidence, &report.Report); k.exams[v.Version] == nil {
			continue
		}
		found := &k.exams[v.Version].findings
		if v.AdminFingerprint == "" { // it may have been removed meanwhile
			found.reports = nil
		}
		report.NegativeTests, unfinished = k.policy.Test(c.key(v)), unfinished || found.unfinished()
		probed = probed || found.cost() > 0
		v.absorb(found, &c.Settings, k.wants(c, v), &report.Report)
		if err := reports.Put(ctx, s, "", report); err != nil {
			return err
		}
	}
	if v := c.Pending(); v != nil && v.Confidence != "" {
		stranded, err := c.strands(ctx, s, v, evidence[0], evidence[1])
		if err != nil {
			return err
		}
		v.Regressions = append(c.compare(c.Active(), v, evidence[0], evidence[1]), stranded...)
	}
	state, warned := c.Active().State, slices.Contains(c.Active().Notices, expiresSoon)
	policy, err := k.Policies.Of(ctx, s, c.GatewayID)
	if err := cmp.Or(err, c.advance(byProbe, now)); err != nil {
		return err
	}
	k.announce(c, state, warned)

	if k.sweep && (probed || !unfinished) { // one model's outage must not have the others paid for again
		c.agenda.LastSweep = now
	}
	c.reschedule(k.before.agenda, unfinished, store.Digest(c) != before, now)
	if c.policy = demands(k.policy, c.Provider, c.Alias); c.policy != demands(policy, c.Provider, c.Alias) {
		c.ask(urgent)
	}
	return nil
}

// announce tells the operator of a key that has got worse, or soon will.
func (k *check) announce(c *Credential, was State, warned bool) {
	v := c.Active()
	if v.State != was && v.State != Verified {
		k.log.Warn("a credential is "+string(v.State), "credential", c.ID, "provider", c.Provider, "outcome", v.Outcome)
	}
	if _, expires := c.lifetime(v); !warned && slices.Contains(v.Notices, expiresSoon) {
		k.log.Warn("a credential must soon be rotated", "credential", c.ID, "provider", c.Provider, "by", expires)
	}
}
