package gateway

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/cache"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/route"
)

const (
	embeddingTimeout = 5 * time.Second
	maxQuestionBytes = 8 << 10 // fits any embedding model
)

// A miss is a look-up that found nothing, and what is needed to store the answer under it.
type miss struct {
	flight    *cache.Flight // nil if the exact cache is off
	scope     cache.Key
	question  cache.Question // without a vector if the semantic cache does not apply
	recording []byte         // of a stream
	unfit     bool           // the answer must not be given again
}

func (c *call) usesCache() bool {
	settings, h := &c.gateway.Config.Settings, c.r.Header
	if settings.CacheTTL == 0 && !settings.SemanticCache.Enabled || c.side || c.claim.Free || c.path.endpoint.isMedia() || len(c.request.References) > 0 {
		return false
	}
	skip, control := first(h, "X-Aig-Skip-Cache"), strings.ToLower(strings.Join(h["Cache-Control"], ","))
	return skip != "1" && !strings.EqualFold(skip, "true") && !strings.Contains(control, "no-cache") && !strings.Contains(control, "no-store")
}

// tryCache answers with what is stored, if policy lets this caller have it, or prepares to store.
func (c *call) tryCache(targets []route.Target) (answered bool, err error) {
	if !c.usesCache() || !slices.ContainsFunc(targets, func(t route.Target) bool { return t.Refusal == nil }) {
		return false, nil
	}
	permitted := func(a *cache.Answer) bool {
		return a != nil && slices.ContainsFunc(targets, func(t route.Target) bool {
			return t.Refusal == nil && t.Provider == a.Provider && t.Model == a.Model
		})
	}
	settings, labels := &c.gateway.Config.Settings, c.cacheLabels(targets)
	var key cache.Key
	var answer *cache.Answer
	if settings.CacheTTL > 0 {
		key = cache.KeyOf(c.request.Body, jsondoc.Value{}, labels...)
		if answer = c.Cache.Peek(key); permitted(answer) {
			return true, c.replay(answer, "HIT")
		}
	}
	c.miss = new(miss)
	ctx, cancel := c.context()
	defer cancel()
	if settings.CacheTTL > 0 {
		answer, c.miss.flight = c.awaitIdentical(ctx, key)
	}
	if permitted(answer) {
		return true, c.replay(answer, "HIT")
	}
	if question := c.question(); question.Present() {
		if err := c.admitFree(); err != nil { // before the embedding is paid for
			return false, err
		}
		c.miss.scope, c.miss.question = cache.KeyOf(c.request.Body, question, labels...), c.embed(ctx, question)
		if answer, similarity := c.Cache.Similar(c.miss.scope, c.miss.question, settings.SemanticCache.MinSimilarity()); permitted(answer) {
			c.entry.Similarity = similarity
			return true, c.replay(answer, "SEMANTIC_HIT")
		}
	}
	if ctx.Err() != nil {
		return false, interruption(ctx)
	}
	c.entry.Cache, c.w.Header()["X-Aig-Cache"] = "MISS", []string{"MISS"}
	return false, nil
}

// cacheLabels returns all but the body that decides what the answer is, and who may have it.
func (c *call) cacheLabels(targets []route.Target) []string {
	g, owner := c.gateway, c.owner().ID
	if g.Config.SharesCache() {
		owner = ""
	}
	labels := append(make([]string, 0, 10+len(targets)), g.ID, strconv.FormatInt(g.Revision, 10), owner, c.path.rest, c.r.URL.RawQuery)
	fixed := len(labels)
	for name, values := range c.r.Header {
		if strings.HasPrefix(name, "Anthropic-") || name == "Openai-Beta" { // these may reach the provider
			labels = append(labels, name+":"+strings.Join(values, ","))
		}
	}
	slices.Sort(labels[fixed:])
	fixed = len(labels)
	for _, t := range targets {
		if t.Key != nil {
			labels = append(labels, t.Key.ID+t.Model)
		}
	}
	if targets[0].Drawn { // then the rule says which are preferred, and not their order
		slices.Sort(labels[fixed:])
		labels = append(labels, c.entry.RuleID, strconv.FormatInt(targets[0].Revision, 10))
	}
	return labels
}

// awaitIdentical waits for an identical call in flight, but a stream only until it owes a keep-alive.
func (c *call) awaitIdentical(ctx context.Context, key cache.Key) (*cache.Answer, *cache.Flight) {
	if c.request.Stream {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.gateway.Config.Keepalive())
		defer cancel()
	}
	answer, flight, _ := c.Cache.Get(ctx, key) // with neither, the call goes on by itself
	return answer, flight
}

// question returns the text that the semantic cache compares, if that applies to the call.
func (c *call) question() jsondoc.Value {
	if !c.gateway.Config.SemanticCache.Enabled || c.request.Stream || c.request.Operation != dialect.Generate {
		return jsondoc.Value{}
	}
	text := history.LastQuestion(c.path.endpoint.caller.Name(), c.request.Body)
	if len(text.Text()) == 0 || len(text.Text()) > maxQuestionBytes {
		return jsondoc.Value{}
	}
	return text
}

// embed leaves the vector out if the embedding is refused or fails. Its own log entry says why.
func (c *call) embed(ctx context.Context, text jsondoc.Value) cache.Question {
	ctx, cancel := context.WithTimeoutCause(ctx, embeddingTimeout, errTimeout)
	defer cancel()
	var w jsondoc.Writer
	w.Object().Key("model").Str(c.gateway.Config.SemanticCache.EmbeddingModel).Key("input").Text(text.Text()).EndObject()
	answer, _ := c.sideCall(ctx, route.Candidate{}, postEndpoints["embeddings"], w.Buf)
	q := cache.Question{Text: text.Str()}
	for number := range answer.Get("data").First().Get("embedding").Items() {
		q.Vector = append(q.Vector, float32(number.Float()))
	}
	return q
}

// replay answers from the cache. That counts as a request, and takes neither tokens nor money.
func (c *call) replay(a *cache.Answer, kind string) error {
	if c.ticket == nil {
		if refused := c.take(); refused != nil {
			return limitError(refused)
		}
	}
	e, h := &c.entry, c.w.Header()
	e.Cache, e.Provider, e.Model, e.CachedFrom, e.SavedUSD = kind, a.Provider, a.Model, a.EntryID, a.Cost
	values := []string{kind, a.Provider, a.Model} // one allocation for the three
	h["X-Aig-Cache"], h["X-Aig-Provider"], h["X-Aig-Model"] = values[0:1:1], values[1:2:2], values[2:]
	if e.Similarity > 0 {
		h["X-Aig-Similarity"] = []string{strconv.FormatFloat(e.Similarity, 'f', 4, 64)}
	}
	c.reply.status, c.reply.contentType, c.reply.last, c.reply.transcript = http.StatusOK, a.ContentType, a.Body, a.Transcript
	return nil
}

// record keeps what a stream sends, as long as it could still be stored. m may be nil.
func (m *miss) record(events []byte) {
	if m == nil || m.flight == nil || m.unfit {
		return
	}
	m.recording = append(m.recording, events...)
	if len(m.recording) > cache.MaxAnswerBytes {
		m.unfit, m.recording = true, nil
	}
}

// spoil keeps the answer out of the cache. m may be nil.
func (m *miss) spoil() {
	if m != nil {
		m.unfit = true
	}
}

// misfired reports whether the model wrote nothing of use, so that the caller is likely to ask again.
func (a *attempt) misfired() bool {
	answer := &a.exchange.Answer
	return a.request.Operation == dialect.Generate && (!answer.HasContent() || answer.Stop == dialect.StopMalformed || answer.Stop == dialect.StopFiltered)
}

// storeAnswer gives the cache the answer of an attempt that has succeeded.
func (a *attempt) storeAnswer() {
	m, e, settings := a.miss, &a.entry, &a.gateway.Config.Settings
	if m == nil || m.unfit || !a.target.Key.State.CarriesTraffic() || a.misfired() || a.Recorder.ErasedSince(a.start) {
		return
	}
	answer := &cache.Answer{
		Body: slices.Concat(m.recording, a.reply.last), Transcript: bytes.Clone(a.reply.transcript),
		Provider: e.Provider, Model: e.Model, Cost: e.Cost(), EntryID: e.ID,
		For: a.person(),
	}
	if a.request.Stream {
		answer.ContentType = a.exchange.ContentType()
	}
	if m.flight != nil {
		m.flight.Put(answer, settings.CacheLifetime())
	}
	// A tool call's arguments repeat just the details in which similar questions differ.
	if m.question.Vector != nil && a.exchange.Answer.FirstCall() == nil {
		a.Cache.Remember(m.scope, m.question, answer, settings.SemanticCache.Lifetime())
	}
}

func (c *call) person() cache.Person {
	return cache.Person{TenantID: c.entry.TenantID, UserID: c.entry.UserID, EndUser: c.entry.Details.EndUser}
}
