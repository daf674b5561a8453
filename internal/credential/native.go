package credential

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/anthropic"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/provider"
)

const (
	imageTimeout  = 2 * time.Minute
	maxImageBytes = 16 << 20
	greetingWait  = 2 * time.Second
)

// units are what the features' models may be priced in, beside tokens.
var units = map[string]price.Unit{provider.Images: price.Image, speech: price.Character, transcription: price.Second}

// needsModel reports whether an endpoint can be tried only with a model that is made for it.
func needsModel(endpoint string) bool {
	return endpoint == provider.Images || endpoint == provider.Audio || endpoint == provider.Realtime
}

// composeNative gives a probe of a native endpoint its errand, and prices it.
func (p *probe) composeNative(vendor *provider.Vendor) {
	official := openai.Official(&dialect.Target{Vendor: vendor.Name})
	r := request{method: http.MethodPost, model: p.Model, timeout: probeTimeout, limit: maxProbeBytes}
	var most dialect.Usage
	switch p.Feature {
	case provider.Files, provider.Batches:
		r.list(vendor, p.Endpoint)
		p.errand, p.free = holdings{p, r}, true
		return
	case provider.Realtime:
		p.errand, p.free = session(p.Model), true
		return
	case provider.Moderations:
		r.post("/moderations", "results", map[string]any{"input": question})
		most, p.free, p.guessed = dialect.Usage{Input: 500}, vendor.Name == provider.OpenAI, p.Model == "" && !official
	case provider.Images:
		most, p.guessed = r.draw(p.knownAs), !official
	case speech:
		r.post("/audio/speech", "", map[string]any{"input": "OK", "voice": "alloy"})
		most, p.guessed = dialect.Usage{Characters: 2, Input: 20, Output: 100, AudioOutput: 100}, !official
	case transcription:
		r.upload("/audio/transcriptions", "tone.wav", sampleSound)
		most = dialect.Usage{Seconds: 10, Input: 100, AudioInput: 100, Output: 100} // some bill no less
	}
	if p.errand = r; !p.free {
		p.bound, _ = p.price.Cost(&most, p.terms)
	}
}

// A request is the errand of a probe in the provider's own dialect. A success stays out of the
// evidence: it is bulky, or lists the customer's own files.
type request struct {
	dialect.Outbound
	method, model string
	timeout       time.Duration
	limit         int64
	member        string // that a sound answer has; empty if it is not JSON
}

func (r *request) list(vendor *provider.Vendor, endpoint string) {
	r.method, r.Path, r.member, r.timeout = http.MethodGet, "/"+endpoint+"?limit=1", "data", readTimeout
	switch {
	case vendor.Name != provider.Anthropic:
	case endpoint == provider.Batches:
		r.Path = "/messages" + r.Path
	default:
		r.Header = anthropic.FilesHeader()
	}
}

func (r *request) post(path, member string, body map[string]any) {
	if r.model != "" {
		body["model"] = r.model
	}
	r.Path, r.member = path, member
	r.Body, _ = json.Marshal(body) // strings and numbers always can be
}

// draw asks for the cheapest image that the model makes, and returns the most that this uses.
func (r *request) draw(knownAs string) dialect.Usage {
	body, tokens := map[string]any{"prompt": "A grey square.", "n": 1}, int64(4200)
	if strings.Contains(knownAs, "gpt-image") {
		body["quality"], body["size"], tokens = "low", "1024x1024", 1100 // what medium takes, should a proxy lose the quality
	}
	r.post("/images/generations", "data", body)
	r.timeout, r.limit = imageTimeout, maxImageBytes
	return dialect.Usage{Images: 1, Input: 50, Output: tokens, ImageOutput: tokens}
}

func (r *request) upload(path, name string, content []byte) {
	var body bytes.Buffer // takes every write
	form := multipart.NewWriter(&body)
	_ = form.WriteField("model", r.model)
	file, _ := form.CreateFormFile("file", name)
	_, _ = file.Write(content)
	_ = form.Close()
	r.Path, r.member = path, "text"
	r.Content = &dialect.Content{
		Type: form.FormDataContentType(), Length: int64(body.Len()), Open: func() io.Reader { return bytes.NewReader(body.Bytes()) },
	}
}

func (r request) prepare(*provider.Account) (call, error) { return r.send, nil }

func (r request) send(ctx context.Context, account *provider.Account) (got reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	body, err := fetch(ctx, account, r.method, r.model, &r.Outbound, r.limit)
	if err != nil || r.member == "" {
		return got, err
	}
	answer, _ := jsondoc.Parse(body)
	if !answer.Get(r.member).Present() {
		got.flaw = fmt.Sprintf("The answer has no member %q.", r.member)
	}
	if usage := answer.Get("usage"); r.Path == "/images/generations" && usage.Get("output_tokens").Present() {
		drawn := usage.Get("output_tokens").Int()
		got.usage = &dialect.Usage{Images: 1, Input: usage.Get("input_tokens").Int(), Output: drawn, ImageOutput: drawn}
	}
	return got, nil
}

// holdings is the errand of files and batches. A list shows only the right to read, so where they are
// asked for, an empty creation goes first. That makes nothing, and only its denial is telling.
type holdings struct {
	*probe
	list request
}

func (h holdings) prepare(*provider.Account) (call, error) { return h.send, nil }

func (h holdings) send(ctx context.Context, account *provider.Account) (reply, error) {
	if h.asked {
		create := h.list
		create.method, create.Body = http.MethodPost, []byte("{}")
		create.Path, _, _ = strings.Cut(create.Path, "?")
		_, err := create.send(ctx, account)
		if refusal, ok := errors.AsType[*dialect.Failure](err); ok && provider.Classify(refusal, nil) == provider.PermissionDenied {
			return reply{}, err
		}
	}
	return h.list.send(ctx, account)
}

// A session is the errand of a realtime model. Opening one is free; only its responses are billed.
type session string

func (model session) prepare(*provider.Account) (call, error) { return model.open, nil }

// open waits for the first event, since a refusal of the model may come only after the handshake. A
// server that leaves the first word to the caller has accepted the session.
func (model session) open(ctx context.Context, account *provider.Account) (got reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	conn, _, err := account.Dial(ctx, string(model), nil)
	if err != nil {
		return got, err
	}
	defer conn.Close(websocket.StatusNormalClosure, "")
	conn.SetReadLimit(maxProbeBytes)
	greeting, stop := context.WithTimeout(ctx, greetingWait)
	defer stop()
	_, first, err := conn.Read(greeting)
	if err != nil && greeting.Err() != nil {
		return got, ctx.Err()
	}
	if event, _ := jsondoc.Parse(first); event.Get("type").Is("error") {
		return got, account.ScrubFailure(dialect.FailureIn(event))
	}
	return got, err
}
