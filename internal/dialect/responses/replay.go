package responses

import (
	"bytes"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// isLookedUp reports whether the provider may fill in an item from what it stores under the item's
// id: one that it ran itself, or reasoning that does not come with its state.
func isLookedUp(item jsondoc.Value) bool {
	switch kind := item.Get("type").Bytes(); string(kind) {
	case "reasoning":
		return item.Get("encrypted_content").Zero()
	case "function_call", "custom_tool_call", "computer_call", "shell_call", "local_shell_call", "apply_patch_call", "tool_search_call":
		return false // what came of these is in an item of its own
	default:
		return bytes.HasSuffix(kind, []byte("_call")) || string(kind) == "mcp_list_tools"
	}
}

// isStateless reports whether a request may replay items that nobody stored, whose ids need no owner.
func isStateless(r *dialect.Request) bool { return !r.Stored || r.Method == dialect.Compact }

// isHollow reports whether an item is nothing without what the provider stores.
func isHollow(item jsondoc.Value) bool {
	kind := item.Get("type")
	return kind.Is("reasoning") && item.Get("content").Zero() || kind.Is("image_generation_call") && item.Get("result").Zero()
}

// disguiseStrangers replaces each id that the provider might look up, and that the caller is not
// known to own, by one that names nothing: no more than the id of an answer that was not stored.
func disguiseStrangers(patch *jsondoc.Patch, input jsondoc.Value, t *dialect.Target) error {
	var (
		ids  []jsondoc.Value
		keys []string
	)
	for item := range input.Items() {
		// The gateway has checked the owner of a hollow one.
		if id := item.Get("id"); !id.Zero() && !isOurs(id) && isLookedUp(item) && !isHollow(item) {
			ids, keys = append(ids, id), append(keys, id.Str())
		}
	}
	owned, err := t.Notes(keys)
	for i, key := range keys {
		if _, ok := owned[key]; !ok {
			kind, _, _ := strings.Cut(key, "_")
			patch.Replace(ids[i], jsondoc.Quote(kind+"_"+dialect.MakeID(key, 0)))
		}
	}
	return err
}
