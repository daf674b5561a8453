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

// FiltersFor returns those that together find a tenant's entries of a user and of an end user, of whom
// either may be empty. They may overlap.
func (l Log) FiltersFor(ctx context.Context, tenantID, userID, endUser string) (filters []Filter, _ error) {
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

// Repeats reports whether filters[i], of [Log.FiltersFor], has found an entry that is another filter's to report.
func Repeats(filters []Filter, i int, e *LogEntry) bool {
	own := slices.IndexFunc(filters, func(f Filter) bool {
		return f.UserID != "" && f.UserID == e.UserID || f.EndUser != "" && f.EndUser == e.EndUser
	})
	return own >= 0 && own != i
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
