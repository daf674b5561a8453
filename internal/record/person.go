package record

import (
	"context"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/store"
)

const spellingStep = 2000 // entries in one read

// folded returns an e-mail address in lower case, as an account has it. Other names may differ by case alone.
func folded(endUser string) string {
	if strings.Contains(endUser, "@") {
		return strings.ToLower(endUser)
	}
	return endUser
}

// WalkPerson visits once each of a tenant's entries of a user and of an end user, of whom either may be empty.
func (l Log) WalkPerson(ctx context.Context, s store.Scope, tenantID, userID, endUser string, visit func(LogEntry) error) error {
	filters, err := l.filtersFor(ctx, tenantID, userID, endUser)
	for i := 0; i < len(filters) && err == nil; i++ {
		list := func(page store.Page) (store.List[LogEntry], error) { return l.List(ctx, s, filters[i], page) }
		err = store.Walk(list, func(e LogEntry) error {
			own := slices.IndexFunc(filters, func(f Filter) bool {
				return f.UserID != "" && f.UserID == e.UserID || f.EndUser != "" && f.EndUser == e.EndUser
			})
			if own >= 0 && own != i { // that filter finds it too
				return nil
			}
			return visit(e)
		})
	}
	return err
}

// filtersFor returns those that together find these entries. They may overlap.
func (l Log) filtersFor(ctx context.Context, tenantID, userID, endUser string) (filters []Filter, _ error) {
	if userID != "" {
		filters = append(filters, Filter{UserID: userID})
	}
	if endUser == "" {
		return filters, nil
	}
	names, err := l.spellings(ctx, tenantID, endUser)
	for _, name := range names {
		filters = append(filters, Filter{EndUser: name})
	}
	return filters, err
}

// spellings returns the names under which the index has an end user. For an address it reads the details
// of the entries that release 0.1 indexed, until they have expired.
func (l Log) spellings(ctx context.Context, tenantID, endUser string) (names []string, err error) {
	names = []string{folded(endUser)}
	for after, more := "", strings.Contains(endUser, "@"); more && err == nil; {
		// The concatenation keeps a planner on the ids.
		where := store.Is("CONCAT(tenant_id, '')", tenantID).And("id > ? AND id <= (SELECT MAX(last_id) FROM log_unfolded)", after)
		more = false
		err = l.DB.Platform("").Each(ctx, store.Query{Select: "id, details", From: "request_log", Where: where, OrderBy: "id", Limit: spellingStep}, func(scan store.Row) error {
			var sealed []byte
			err := scan(&after, &sealed)
			if name := openDetails(l.Vault, after, sealed).EndUser; folded(name) == names[0] && !slices.Contains(names, name) {
				names = append(names, name)
			}
			more = true
			return err
		})
	}
	return names, err
}
