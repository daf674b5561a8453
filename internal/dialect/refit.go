package dialect

import (
	"strconv"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Omit deletes those members of an object that the target would refuse, and records them.
func (out *Outbound) Omit(patch *jsondoc.Patch, object jsondoc.Value, keys ...string) {
	for _, key := range keys {
		if v := object.Get(key); v.Kind() != jsondoc.Missing {
			patch.DeleteMember(v)
			out.Dropped.Add(key)
		}
	}
}

// FitLimit lowers a body's output limit to the model's ceiling, and renames it from key to as.
func (out *Outbound) FitLimit(patch *jsondoc.Patch, body jsondoc.Value, key, as string, t *Target) {
	limit := body.Get(key)
	raw, lowered := limit.Raw(), t.MaxOutput > 0 && limit.Int() > t.MaxOutput
	if lowered {
		raw = strconv.AppendInt(nil, t.MaxOutput, 10)
		out.Dropped.Add(limitLowered)
	}
	if key != as {
		patch.Delete(body, key)
	}
	if lowered || key != as && limit.Present() {
		patch.Set(body, as, raw)
	}
}
