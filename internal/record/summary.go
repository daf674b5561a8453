package record

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
)

const (
	maxIndexedMeta = 64 // keys of one call
	maxCostCentre  = 64 // bytes
)

// A summary is what the totals and the search index take from a call.
type summary struct {
	key   Key // its period is the day that the cost is booked on
	at    time.Time
	terms []term
	lower term // one of them, if the end user is an e-mail address with capitals
	Counts
	durationMS, firstMS int64
}

var docs = sync.Pool{New: func() any { return new(jsondoc.Doc) }}

func release(doc *jsondoc.Doc) {
	doc.Release()
	docs.Put(doc)
}

// read summarises f. What it cannot make out counts as absent, so that no call holds up the log.
func (s *summary) read(f *frame, v *vault.Vault) {
	*s = summary{
		key:    Key{Period: f.day, TenantID: f.tenant, GatewayID: f.gateway, TokenID: f.token, UserID: f.user, Provider: f.provider, Model: f.model},
		terms:  s.terms[:0],
		Counts: Counts{Requests: 1, Errors: oneIf(f.status >= 400), ServerErrors: oneIf(f.status >= 500), Unlogged: oneIf(f.id == ""), CostUSD: f.cost},
	}
	doc := docs.Get().(*jsondoc.Doc)
	defer release(doc)
	entry, _ := doc.Parse(f.entry)
	for name, value := range entry.Members() {
		s.readMember(name.Text(), value)
	}
	if !f.bare {
		s.readDetails(f, v)
	}

	k := &s.key
	s.add(term{tenantTerm, k.TenantID}, term{gatewayTerm, k.GatewayID}, term{tokenTerm, k.TokenID}, term{userTerm, k.UserID},
		term{providerTerm, k.Provider}, term{modelTerm, k.Model})
	status := strconv.FormatInt(f.status, 10)
	if s.add(term{statusTerm, status}, term{classTerm, status[:1]}); s.Errors > 0 {
		s.add(term{classTerm, anyError})
	}
}

func (s *summary) readMember(name []byte, v jsondoc.Value) {
	switch string(name) {
	case "time":
		_ = s.at.UnmarshalText(v.Text())
	case "group_ids":
		var ids []string
		for id := range v.Items() {
			ids = append(ids, id.Str())
		}
		slices.Sort(ids)
		s.key.GroupID = strings.Join(ids, ",")
	case "endpoint":
		s.add(term{endpointTerm, v.Str()})
	case "error_code":
		s.add(term{errorTerm, v.Str()})
	case "cache":
		s.add(term{cacheTerm, v.Str()})
		s.CacheHits = oneIf(!v.Is("MISS"))
	case "attempts":
		for attempt := range v.Items() {
			s.key.CredentialID = attempt.Get("credential_id").Str()
			s.add(term{credentialTerm, s.key.CredentialID})
		}
	case "guardrails":
		for verdict := range v.Items() {
			s.readVerdict(verdict.Get("name").Str(), verdict.Get("verdict").Str())
		}
	case "duration_ms":
		s.durationMS = v.Int()
	case "first_content_ms":
		s.firstMS = v.Int()
	default:
		s.readUsage(name, v)
	}
}

func (s *summary) readUsage(name []byte, v jsondoc.Value) {
	switch string(name) {
	case "input_tokens":
		s.InputTokens = v.Int()
	case "output_tokens":
		s.OutputTokens = v.Int()
	case "cache_read_tokens":
		s.CacheReadTokens = v.Int()
	case "cache_write_tokens":
		s.CacheWriteTokens = v.Int()
	case "reasoning_tokens":
		s.ReasoningTokens = v.Int()
	case "images":
		s.Images = v.Int()
	case "characters":
		s.Characters = v.Int()
	case "audio_seconds":
		s.AudioSeconds = v.Int()
	case "usage_estimated":
		if v.Bool() {
			s.Estimated = 1
			s.add(term{costTerm, "estimated"})
		}
	case "unpriced":
		s.Unpriced = 1
		s.add(term{costTerm, "unpriced"})
	case "cost_cautious":
		s.add(term{costTerm, "cautious"})
	case "price_version":
		if bytes.HasPrefix(v.Text(), []byte("custom-")) {
			s.CustomPricedUSD = s.CostUSD
		}
	case "saved_usd":
		_ = s.SavedUSD.UnmarshalJSON(v.Raw())
	}
}

func (s *summary) readVerdict(guardrail, verdict string) {
	s.add(term{verdictTerm, verdict}, verdictOf(guardrail, verdict))
	if isEvent(verdict) {
		s.add(term{verdictTerm, anyEvent}, verdictOf(guardrail, anyEvent))
		s.GuardrailEvents = 1
	}
	s.Blocked |= oneIf(verdict == "blocked")
}

// openDetails returns none for those that are erased or unreadable.
func openDetails(v *vault.Vault, id string, sealed []byte) (d Details) {
	if part, _ := unsealPart(v, id, detailsPart, sealed); part != nil {
		text, _ := part.decompress()
		_ = json.Unmarshal(text, &d)
	}
	return d
}

func (s *summary) readDetails(f *frame, v *vault.Vault) {
	d := openDetails(v, f.id, f.details)
	if lower := folded(d.EndUser); lower != d.EndUser {
		s.lower = term{endUserTerm, lower}
	}
	s.add(term{endUserTerm, d.EndUser}, s.lower)
	keys := slices.Sorted(maps.Keys(d.Meta))
	for _, key := range keys[:min(len(keys), maxIndexedMeta)] {
		s.add(metaOf(key, d.Meta[key]))
	}
	tag := d.costCentre()
	s.key.CostCentre = store.Clean(strings.ToValidUTF8(tag[:min(len(tag), maxCostCentre)], ""))
}

func (s *summary) add(terms ...term) { s.terms = appendTerms(s.terms, terms...) }

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
