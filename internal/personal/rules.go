package personal

import (
	"context"

	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/object"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/tenancy"
)

// Every table is in one of the three lists below, or a test fails.

// impersonal tables hold settings and bookkeeping. They name no person, except by id as the author of a
// change, and no content of calls.
var impersonal = []string{
	"schema_steps", "revisions", "data_keys", "platform", "tenants", "gateways", "credentials", "credential_reports", "rules", "profiles",
	"roles", "user_groups", "scim_tokens", "sso_connections", "sso_attempts",
	"chains", "journals", "nodes", "duty", "log_blocks", "log_unfolded", "seal", "checkpoints", "cuts", "rates", "reconciliations",
	"search_engines", "push_keys", "destinations", "delivery_cursors", "alert_counts",
}

// A rule says what becomes of a table's rows about a user.
type rule struct {
	table   string
	column  string // that holds the user's id
	exports string // these columns, which cannot be null
	// kept says what stays even after an erasure, and why. Without it, the rows go with the account.
	kept string

	// erase stands in for deleting the rows: where files hang on them, or they are kept but blanked. It
	// runs within a change, and maybe more than once.
	erase func(ctx context.Context, svc Service, s store.Scope, rows store.Where) error
}

var rules = []rule{
	{table: "users", column: "id", exports: "doc"},
	{table: "memberships", column: "id", exports: "group_id"},
	{table: "sessions", column: "user_id", exports: "doc"},
	{table: "sign_in_links", column: "user_id", exports: "expires"},
	// Their content is what masking keeps even from those who read the log.
	{table: "notes", column: "owner_id", exports: "id, expires"},
	{
		table: "objects", column: "owner_id", exports: "gateway_id, kind, provider, remote_id, purpose, expires",
		erase: func(ctx context.Context, _ Service, s store.Scope, rows store.Where) error {
			return object.Abandon(ctx, s, rows)
		},
	},
	{
		table: "discards", column: "owner_id", exports: "gateway_id, kind, provider, remote_id",
		kept: "The ids of files and batches, until the provider has deleted them, for at most 30 days.",
	},
	{
		table: "tokens", column: "user_id", exports: "doc",
		erase: blank(&tenancy.Tokens, func(t *tenancy.Token) { t.Label, t.User = erasedLabel, "" }),
		kept:  "The revoked tokens, without label and address, since log entries and spend refer to them.",
	},
	{
		table: "admin_tokens", column: "user_id", exports: "doc",
		erase: blank(&identity.AdminTokens, func(t *identity.AdminToken) { t.Label = erasedLabel }),
		kept:  "The revoked tokens, without label, since the audit trail refers to them.",
	},
	{table: "spend", column: "user_id", exports: "day, gateway_id, token_id, calls, spent", kept: forTheBooks},
	{table: "budget_resets", column: "id", exports: "doc"},

	// The workspace. Its column content is sealed to the table and the id, and exported only for its owner or on the server.
	{table: "shares", column: "owner_id", exports: "kind, object_id, grantee_id, role"},
	{table: "projects", column: "owner_id", exports: "id, content"},
	{table: "files", column: "owner_id", exports: "id, size"}, // its content holds a key; workspace.go exports the rest
	{table: "agents", column: "owner_id", exports: "id, content"},
	{table: "workflows", column: "owner_id", exports: "id, content"},
	{table: "workflow_versions", column: "owner_id", exports: "id, content"},
	{table: "workflow_secrets", column: "owner_id", exports: "id, workflow_id"},
	{table: "workflow_schedules", column: "owner_id", exports: "id, content"},
	{table: "workflow_runs", column: "owner_id", exports: "id, content"},
	{table: "workflow_steps", column: "owner_id", exports: "id, content"},
	{table: "push_subscriptions", column: "owner_id", exports: "id, browser"}, // its content holds keys
	{table: "chats", column: "owner_id", exports: "id, content"},
	{table: "chat_messages", column: "owner_id", exports: "id, content"},
	{table: "chat_signals", column: "owner_id", exports: "message_id, step_id, approved"},
}

const (
	erasedLabel = "(erased)"
	forTheBooks = "Counts and cost by day, under the user's id, for budgets and accounting."
)

// special tables are not found by a column. What is erased of them, erase.go takes care of.
var special = []Holding{
	sealedEntries,
	{"payloads", ""},
	{"annexed", ""},
	{"log_terms", ""},
	{"file_folders", ""},
	{"audit_log", "Who did what and when, by id. The chain would not verify without it."},
	{"totals", forTheBooks},
	erasureMark,
	{"open_batches", "The ids and amounts of a batch that is still running, until its cost is booked."},
	{"alerts", "Budget alerts, which name accounts by id, for 35 days."},
	{"sign_in_codes", "A keyed hash of an address that asked for a code, for 48 hours, against guessing."},
	{"declarations", "A hash of what the config file declares, so that a restart does not bring the user back."},
}

var (
	sealedEntries = Holding{"request_log", "The sealed entries, until the gateway's log_retention_days, since the log would not verify without them. They hold no content, and of a user only the id."}
	erasureMark   = Holding{"log_erasures", "A keyed hash of the person, for 90 days, so that the erasure also reaches calls that are stored late."}
	beyondReach   = Holding{"elsewhere", "What providers, SIEMs and webhooks were sent, exports and backups, the config file, and a database server's own logs."}
)

// forEndUsers is what is kept of an end user, who has no rows outside the log.
var forEndUsers = []Holding{
	sealedEntries, erasureMark,
	{"notes", "What a later turn may need, encrypted. It belongs to the application's token, and ends within 30 days."},
}

func blank[T any, P store.Object[T]](table *store.Table[T, P], edit func(P)) func(context.Context, Service, store.Scope, store.Where) error {
	return func(ctx context.Context, _ Service, s store.Scope, rows store.Where) error {
		objects, err := table.All(ctx, s, rows)
		for i := 0; i < len(objects) && err == nil; i++ {
			_, err = table.Update(ctx, s, objects[i].Metadata().ID, "erase", func(_ store.Scope, object P) error {
				edit(object)
				return nil
			})
		}
		return err
	}
}

// unblanked leaves out the tokens that an earlier erasure has dealt with.
func unblanked(rows store.Where) store.Where {
	return rows.And("doc NOT LIKE ?", `%"label":"`+erasedLabel+`"%`)
}
