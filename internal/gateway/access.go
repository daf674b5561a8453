package gateway

import (
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/route"
	"github.com/weir-gateway/weir/internal/tenancy"
)

func (c *call) findGateway() error {
	c.snapshot = c.Snapshots.Current()
	c.gateway = c.snapshot.Gateway(c.path.tenant, c.path.gateway)
	if c.inside != nil {
		c.gateway = c.inside.gateway(c.snapshot)
	}
	switch {
	case c.path.tenant == "" && c.path.problem != nil:
		return c.path.problem
	case c.Snapshots.Outdated(c.snapshot, c.gateway):
		return errOutdated
	case c.gateway == nil:
		return refusal(http.StatusNotFound, "tenant_not_found", "There is no gateway %.64q in a tenant %.64q.", c.path.gateway, c.path.tenant)
	case c.gateway.Disabled || c.gateway.Tenant.Disabled:
		return refusal(http.StatusNotFound, "tenant_not_found", "This gateway or its tenant is disabled.")
	}
	return nil
}

// presentedToken reads the first of the headers in which the SDKs send their key.
func presentedToken(h http.Header) string {
	for _, name := range [...]string{"X-Aig-Token", "Authorization", "X-Api-Key", "X-Goog-Api-Key", "Api-Key"} {
		token := first(h, name)
		if name == "Authorization" {
			scheme, rest, _ := strings.Cut(token, " ")
			if token = strings.TrimSpace(rest); !strings.EqualFold(scheme, "Bearer") {
				continue
			}
		}
		if token != "" {
			return token
		}
	}
	return protocolToken(h)
}

// first is Header.Get for a name that is canonical already.
func first(h http.Header, name string) string {
	if values := h[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

func (c *call) authenticate() error {
	secret := presentedToken(c.r.Header)
	if secret == "" && c.inside != nil {
		return c.vouch()
	}
	hash := tenancy.HashSecret(secret)
	var problem string
	switch token := c.gateway.Token(hash); {
	case secret == "":
		problem = "The token is missing. Send it as Authorization: Bearer, x-api-key or x-aig-token."
	case token == nil && c.gateway.Tenant.HasToken(hash):
		problem = "The token is for another gateway."
	case token == nil:
		problem = "The token is unknown."
	case token.Revoked || c.Snapshots.RevokedSince(c.snapshot, token.ID):
		problem = "The token has been revoked."
	case token.User != nil && token.User.Disabled:
		problem = "The token's user is disabled."
	case !token.ExpiresAt.IsZero() && !c.start.Before(token.ExpiresAt):
		problem = "The token has expired."
	default:
		c.token = token
		return nil
	}
	return refusal(http.StatusUnauthorized, "unauthorized", "%s", problem)
}

// openEntry starts the record of a call whose owner is known.
func (c *call) openEntry() {
	e, now := &c.entry, c.start.In(c.gateway.Tenant.Zone)
	e.TenantID, e.GatewayID, e.TokenID, e.UserID = c.gateway.TenantID, c.gateway.ID, c.token.ID, c.token.UserID
	e.Endpoint, e.Day, e.Level, e.Private = c.path.endpoint.name, meter.DayOf(now), c.logLevel(), c.inside.keepsPrivate(c.gateway)
	e.Details.Meta, e.KeptDays = metadata(c.r.Header), c.gateway.Config.Keeps().EntryDays
	if user := c.token.User; user != nil {
		e.GroupIDs = user.GroupIDs
	}
	c.claim = meter.Claim{Accounts: c.token.Accounts(), At: now, Day: e.Day, Free: c.path.endpoint.free()}
}

func (c *call) logLevel() record.Level {
	config := &c.gateway.Config
	noLog := strings.EqualFold(first(c.r.Header, "X-Aig-Collect-Log"), "false")
	switch {
	case noLog && !config.RequireLog:
		return record.CostOnly
	case noLog || !config.LogsPayloads() || strings.EqualFold(first(c.r.Header, "X-Aig-Collect-Log-Payload"), "false"):
		return record.WithoutPayloads
	}
	return record.WithPayloads
}

// metadata returns the x-aig-meta-* headers. The server's limit on all headers bounds them.
func metadata(h http.Header) (meta map[string]string) {
	for name, values := range h {
		if key, ok := strings.CutPrefix(name, route.MetaPrefix); ok {
			if meta == nil {
				meta = map[string]string{}
			}
			meta[strings.ToLower(key)] = strings.Join(values, ", ")
		}
	}
	return meta
}

// checkMetadata refuses what rules, masking and the log would misread.
func checkMetadata(meta map[string]string) error {
	for key, value := range meta {
		if !utf8.ValidString(value) {
			return dialect.Invalid("", `The header x-aig-meta-%.64s is not UTF-8. With Node's fetch, send Buffer.from(value).toString("latin1").`, key)
		}
	}
	return nil
}

func (c *call) authorize() error {
	addr := ClientAddr(c.r, c.TrustedProxies)
	if addr.IsValid() {
		c.entry.Details.ClientIP = addr.String()
	}
	if !c.gateway.Admits(addr) {
		return refusal(http.StatusForbidden, "forbidden", "The address %s is not on this gateway's IP allow-list.", addr)
	}
	switch user := c.token.User; {
	case user == nil:
	case user.ProcessingRestricted:
		return refusal(http.StatusForbidden, "processing_restricted", "Processing is restricted for this account.")
	case c.token.ID != "" && !user.Permissions.Has(identity.Infer):
		return refusal(http.StatusForbidden, "forbidden", "The role %s does not allow calls to the inference API.", user.Role)
	case !c.gateway.Welcomes(user.User):
		return refusal(http.StatusForbidden, "forbidden", "This gateway is restricted to groups that the user is not in.")
	}
	switch status := c.gateway.Tenant.StatusAt(c.start); status {
	case tenancy.SubscriptionInactive:
		return refusal(http.StatusPaymentRequired, string(status), "The tenant's subscription is not active.")
	case tenancy.TrialExpired:
		return refusal(http.StatusPaymentRequired, string(status), "The tenant's trial has ended.")
	}
	return nil
}

// ClientAddr follows X-Forwarded-For from its end for as long as a trusted proxy wrote the entry.
// What a client put before that is never reached.
func ClientAddr(r *http.Request, proxies []netip.Prefix) netip.Addr {
	addr, forwarded := parseAddr(r.RemoteAddr), strings.Join(r.Header["X-Forwarded-For"], ",")
	for forwarded != "" && slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(addr) }) {
		comma := strings.LastIndexByte(forwarded, ',')
		addr, forwarded = parseAddr(strings.TrimSpace(forwarded[comma+1:])), forwarded[:max(comma, 0)]
	}
	return addr
}

// parseAddr reads an address with or without a port. Anything else is an address that no list holds.
func parseAddr(s string) netip.Addr {
	withPort, err := netip.ParseAddrPort(s)
	addr := withPort.Addr()
	if err != nil {
		addr, _ = netip.ParseAddr(s)
	}
	return addr.Unmap().WithZone("")
}

// checkLimits turns away a caller who is over a limit already. Admission decides in earnest.
func (c *call) checkLimits() error {
	allowance, refused := c.Ledger.Check(&c.claim)
	c.showAllowance(allowance)
	if c.refused = refused; refused != nil {
		return limitError(refused)
	}
	return nil
}

func (c *call) showAllowance(a meter.Allowance) {
	h := c.w.Header()
	if w := a.Warning; w.Percent > 0 {
		h["X-Aig-Budget-Warning"] = []string{w.Account + "; percent=" + strconv.FormatInt(w.Percent, 10)}
	}
	if a.Applies {
		// Two allocations in place of four, as most calls come here twice.
		limit := strconv.AppendInt(make([]byte, 0, 32), a.Limit, 10)
		both := string(strconv.AppendInt(limit, a.Remaining, 10))
		values := []string{both[:len(limit)], both[len(limit):]}
		h["X-Ratelimit-Limit"], h["X-Ratelimit-Remaining"] = values[:1:1], values[1:]
	}
}

func (c *call) allowLists() route.Access {
	return route.Access{Token: c.token.Allow, Gateway: &c.gateway.Config.Allow}
}
