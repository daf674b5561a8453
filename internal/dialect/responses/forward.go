package responses

import (
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

var callIDs = dialect.IDRule{Max: 64}

func path(operation dialect.Operation) string {
	if operation == dialect.Count {
		return "/responses/input_tokens"
	}
	return "/responses"
}

// Forward passes a request on as it came, but for the model and what other providers left in its
// history.
func (Codec) Forward(out *dialect.Outbound, patch *jsondoc.Patch, r *dialect.Request, t *dialect.Target) error {
	out.Path, out.Header = path(r.Operation), openai.BetaHeader(r)
	if r.Method == dialect.Compact {
		out.Path += "/compact"
	}
	dialect.SetModel(patch, r.Body, t.Model)
	if isOurs(r.Body.Get("previous_response_id")) {
		return dialect.Unsupported("previous_response_id", "another provider gave that answer; %s", remedy)
	}
	input := r.Body.Get("input")
	stored, err := recallItems(input, t)
	if err != nil {
		return err
	}
	for item := range input.Items() {
		if !isOurs(item.Get("id")) || !isReference(item) {
			if !mendItem(out, patch, item) {
				patch.Remove(item)
			}
			continue
		}
		recalled, err := stored.take(item.Get("id"))
		if err != nil {
			return err
		}
		if mends := new(jsondoc.Patch); mendItem(out, mends, recalled) {
			patch.Replace(item, mends.Append(nil, recalled))
		} else {
			patch.Remove(item)
		}
	}
	if isStateless(r) {
		return disguiseStrangers(patch, input, t)
	}
	return nil
}

// mendItem takes from an item what the provider would look up in vain, and reports whether to keep it.
func mendItem(out *dialect.Outbound, patch *jsondoc.Patch, item jsondoc.Value) bool {
	ours := isOurs(item.Get("id"))
	if item.Get("type").Is("reasoning") && (ours || dialect.IsSeal(item.Get("encrypted_content"))) {
		out.Dropped.Add(dialect.ForeignReasoning)
		return false
	}
	if ours {
		patch.Delete(item, "id")
	}
	callIDs.Mend(patch, item.Get("call_id"))
	return true
}
