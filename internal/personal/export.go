package personal

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/store"
)

// A Line is one record of an export.
type Line struct {
	Store string `json:"store" doc:"Where it is kept. The last line has end, and the number of records as its data."`
	Data  any    `json:"data"`
}

// An Export is all that is held about a person, ready to be written.
type Export struct {
	svc    Service
	scope  store.Scope
	person Person
	reader Reader

	out   *json.Encoder
	lines int
}

// Export enters in the audit trail that a person's data is read, and how much of it.
func (svc Service) Export(ctx context.Context, s store.Scope, p Person, by Reader) (*Export, error) {
	act := "export"
	if by.opensWorkspaceOf(p.UserID) {
		act = "export_with_workspace"
	} else if by.Payloads {
		act = "export_with_payloads"
	}
	return &Export{svc: svc, scope: svc.Log.DB.Tenant(p.TenantID, s.Actor()), person: p, reader: by}, p.witness(ctx, s, act)
}

// Write writes a [Line] for each record.
func (x *Export) Write(ctx context.Context, out *json.Encoder) error {
	x.out = out
	steps := []func(context.Context) error{x.calls}
	if x.person.UserID != "" {
		steps = []func(context.Context) error{x.rows, x.files, x.totals, x.audit, x.calls}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return x.write("end", x.lines)
}

func (x *Export) write(store string, data any) error {
	x.lines++
	return x.out.Encode(Line{store, data})
}

// rows are gathered before they are written, so that a slow reader holds no connection to the database.
func (x *Export) rows(ctx context.Context) error {
	var lines []Line
	for _, r := range rules {
		names := strings.Split(r.exports, ", ")
		err := x.scope.Each(ctx, store.Query{Select: r.exports, From: r.table, Where: r.rows(x.person)}, func(scan store.Row) error {
			values, row := make([]any, len(names)), map[string]*string{}
			for i, name := range names {
				row[name] = new(string)
				values[i] = row[name]
			}
			err, line := scan(values...), Line{r.table, row}
			if doc := row["doc"]; doc != nil {
				line.Data = json.RawMessage(*doc)
			}
			if sealed := row["content"]; sealed != nil && err == nil {
				if delete(row, "content"); x.reader.opensWorkspaceOf(x.person.UserID) {
					var plain []byte
					plain, err = x.svc.Log.Vault.Unseal([]byte(*sealed), []byte(r.table+"/"+*row["id"]))
					line.Data = json.RawMessage(plain)
				}
			}
			lines = append(lines, line)
			return err
		})
		if err != nil {
			return err
		}
	}
	return writeAll(lines, func(l Line) error { return x.write(l.Store, l.Data) })
}

func (x *Export) totals(ctx context.Context) error {
	totals, err := record.Sum(ctx, x.scope, record.Question{
		Span: record.AllDays, Only: record.Key{UserID: x.person.UserID},
		By: record.ByPeriod | record.ByGateway | record.ByToken | record.ByProvider | record.ByModel | record.ByCostCentre,
	})
	if err != nil {
		return err
	}
	return writeAll(totals, func(t record.Total) error { return x.write("totals", t) })
}

// audit gives the changes to the user whole. Of the user's own acts it leaves out the details, which are
// about others.
func (x *Export) audit(ctx context.Context) error {
	trail := func(where store.Where) func(store.Page) (store.List[store.AuditEntry], error) {
		return func(page store.Page) (store.List[store.AuditEntry], error) {
			return x.scope.AuditTrail(ctx, where, page)
		}
	}
	err := store.Walk(trail(auditAbout(x.person)), func(e store.AuditEntry) error { return x.write("audit_log", e) })
	if err != nil {
		return err
	}
	acts := store.Is("actor", "user:"+x.person.UserID).And("object_id <> ?", x.person.UserID)
	return store.Walk(trail(acts), func(e store.AuditEntry) error { return x.write("audit_log", e.AuditFacts) })
}

func (x *Export) calls(ctx context.Context) error {
	log, p := x.svc.Log, x.person
	return log.WalkPerson(ctx, x.scope, p.TenantID, p.UserID, p.EndUser, func(e record.LogEntry) error {
		if !x.reader.Opens(&e.Entry) {
			return x.write("request_log", e)
		}
		full, err := log.WithPayloads(ctx, x.scope, e)
		if err != nil {
			return err
		}
		return x.write("request_log", full)
	})
}

func writeAll[T any](items []T, write func(T) error) error {
	for _, item := range items {
		if err := write(item); err != nil {
			return err
		}
	}
	return nil
}
