package workspace

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/gateway"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/route"
)

// A Receipt says what a call took and where it went. A call that failed has one too, and may have a cost.
type Receipt struct {
	LogID         string    `json:"log_id"`
	Provider      string    `json:"provider,omitempty"`
	Model         string    `json:"model,omitempty"`
	CostUSD       price.USD `json:"cost_usd"`
	Unpriced      bool      `json:"unpriced,omitempty" doc:"The model has no price."`
	InputTokens   int64     `json:"input_tokens" doc:"Includes those that the provider had cached."`
	OutputTokens  int64     `json:"output_tokens"`
	DurationMS    int64     `json:"duration_ms"`
	FirstMS       int64     `json:"first_content_ms,omitempty"`
	RuleID        string    `json:"rule_id,omitempty"`
	Route         []Hop     `json:"route,omitempty" doc:"The attempts, in order."`
	ContextWindow int64     `json:"context_window,omitempty"`
	Masked        Masked    `json:"masked,omitempty"`
}

// A Hop is one attempt at a provider.
type Hop struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
	Zone     string `json:"zone"`
	Status   int    `json:"status"`
}

func receiptOf(o *gateway.Outcome) Receipt {
	r := Receipt{
		LogID: o.ID, Provider: o.Provider, Model: o.Model, CostUSD: o.Cost(), Unpriced: o.Unpriced,
		InputTokens: o.Tokens() - o.OutputTokens, OutputTokens: o.OutputTokens, DurationMS: o.DurationMS, FirstMS: o.FirstMS,
		RuleID: o.RuleID, ContextWindow: o.ContextWindow, Masked: o.Masked,
	}
	for _, a := range o.Attempts {
		r.Route = append(r.Route, Hop{a.Provider, a.Model, a.Zone, a.Status})
	}
	return r
}

// An Answer is a model's message.
type Answer struct {
	Message
	Finish  string // stop, length, tool_calls or content_filter
	Receipt Receipt
}

// CutShort reports whether the output limit or the provider's filter ended the answer.
func (a *Answer) CutShort() bool { return a.Finish == "length" || a.Finish == "content_filter" }

// Admit fails where the gateway would refuse the actor any call. It is for work that calls no model.
func (s *Service) Admit(ctx context.Context, as Actor) error {
	return s.Gateway.Admit(ctx, as.inside())
}

// AllowLists returns the lists that the actor is under, or the refusal that its next call would meet.
func (s *Service) AllowLists(ctx context.Context, as Actor) (route.Access, error) {
	if err := as.checkTerms(ctx); err != nil {
		return route.Access{}, err
	}
	return s.Gateway.AllowLists(ctx, as.inside())
}

// Chat asks a model, and streams the answer to onDelta unless that is nil. Calls of onDelta do not overlap.
// The answer is never nil: after an error it holds what had arrived, and the receipt.
func (s *Service) Chat(ctx context.Context, as Actor, r Request, onDelta func(Delta)) (*Answer, error) {
	reader := &answerReader{onDelta: onDelta}
	body, err := r.body(onDelta != nil)
	if err != nil {
		return reader.answer(), dialect.Invalid("", "A tool's schema or the response format is not JSON: %v.", err)
	}
	outcome, err := s.call(ctx, as, "chat/completions", body, reader)
	answer := reader.answer()
	answer.Receipt = receiptOf(outcome)
	if err != nil {
		answer.ToolCalls = nil // they may be cut short
		return answer, err
	}
	written := answer.ToolCalls
	if outcome.Unrestored != nil {
		var unrestored answerReader
		_, _ = unrestored.Write(outcome.Unrestored) // it never fails
		written = unrestored.answer().ToolCalls
	}
	for i := range min(len(written), len(answer.ToolCalls)) {
		answer.ToolCalls[i].Unrestored = written[i].Arguments
	}
	return answer, nil
}

// Embed returns a vector for each text.
func (s *Service) Embed(ctx context.Context, as Actor, model string, texts []string) ([][]float32, Receipt, error) {
	var answer struct {
		Data []struct {
			Index     int
			Embedding []float32
		}
	}
	receipt, err := s.post(ctx, as, "embeddings", object{"model": model, "input": texts}, &answer)
	if err != nil {
		return nil, receipt, err
	}
	vectors := make([][]float32, len(texts))
	for _, item := range answer.Data {
		if item.Index >= 0 && item.Index < len(vectors) {
			vectors[item.Index] = item.Embedding
		}
	}
	for _, vector := range vectors {
		if len(vector) == 0 {
			return nil, receipt, unusable("an embedding for every text")
		}
	}
	return vectors, receipt, nil
}

// Draw has a model make a picture.
func (s *Service) Draw(ctx context.Context, as Actor, model, prompt string) (Image, Receipt, error) {
	body := object{"model": model, "prompt": prompt}
	if !strings.Contains(model, "gpt-image") { // which knows no other format, and refuses to be told
		body["response_format"] = "b64_json"
	}
	var answer struct {
		Data []struct {
			Bytes []byte `json:"b64_json"`
		}
	}
	receipt, err := s.post(ctx, as, "images/generations", body, &answer)
	if err != nil {
		return Image{}, receipt, err
	}
	for _, item := range answer.Data {
		switch kind := http.DetectContentType(item.Bytes); kind {
		case "image/png", "image/jpeg", "image/webp", "image/gif":
			return Image{kind, item.Bytes}, receipt, nil
		}
	}
	return Image{}, receipt, unusable("a picture")
}

// Models lists what the actor may name, those first that an administrator has chosen. It asks the
// providers, which may take a few seconds.
func (s *Service) Models(ctx context.Context, as Actor) ([]gateway.Offer, error) {
	return s.Gateway.Offers(ctx, as.inside())
}

func (s *Service) call(ctx context.Context, as Actor, endpoint string, body []byte, out io.Writer) (*gateway.Outcome, error) {
	if err := as.checkTerms(ctx); err != nil {
		return new(gateway.Outcome), err
	}
	return s.Gateway.Call(ctx, as.inside(), endpoint, body, out)
}

func (s *Service) post(ctx context.Context, as Actor, endpoint string, request object, answer any) (Receipt, error) {
	body, _ := json.Marshal(request) // strings cannot fail
	var out bytes.Buffer
	outcome, err := s.call(ctx, as, endpoint, body, &out)
	if err == nil && json.Unmarshal(out.Bytes(), answer) != nil {
		err = unusable("the expected form")
	}
	return receiptOf(outcome), err
}

func unusable(lacks string) error {
	return &dialect.Error{Status: http.StatusBadGateway, Code: "provider_error", Message: "The provider's answer does not have " + lacks + "."}
}
