package workflow

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html/charset"
	"golang.org/x/net/http/httpguts"

	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/workspace/webpage"
)

const httpPatience = time.Minute

func (step *Step) method() string { return cmp.Or(step.Method, http.MethodGet) }

var urlStart = regexp.MustCompile(`^https?://[^/?#{}@\s]+($|[/?])`)

// originOf returns the scheme and host of a step's URL, which no value can change.
func originOf(template string, guard *egress.Guard) (string, error) {
	u, err := url.Parse(reference.ReplaceAllString(template, "x"))
	if err != nil || !urlStart.MatchString(template) || u.Fragment != "" {
		return "", errors.New("must be like https://example.com/path, with references only after the host")
	}
	host := strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u.Scheme + "://" + strings.ToLower(host), guard.CheckURL(u)
}

// settable leaves out the headers that belong to the connection.
func settable(name string) bool {
	reserved := []string{"host", "content-length", "transfer-encoding", "connection", "upgrade", "te", "trailer", "expect", "accept-encoding", "proxy-authorization"}
	return httpguts.ValidHeaderFieldName(name) && !slices.Contains(reserved, strings.ToLower(name))
}

// A request is an HTTP step with its values filled in.
type request struct {
	Method  string          `json:"method"`
	URL     string          `json:"url"`
	Headers []Header        `json:"headers,omitempty"`
	Body    json.RawMessage `json:"body,omitempty"`
}

// A masker returns a text as a server outside may have it.
type masker func(text string) (string, error)

// requestOf fills in an HTTP step so that each value stays a value, whatever it holds.
func requestOf(step *Step, values scope, mask masker) (req request, err error) {
	maskLeaf := func(leaf any) (any, error) {
		masked, err := mask(asText(leaf))
		if masked == asText(leaf) {
			return leaf, err
		}
		return masked, err
	}
	req.Method = step.method()
	req.URL, err = values.fill(step.URL, func(value any) (string, error) {
		value, err := mapLeaves(value, maskLeaf)
		return strings.ReplaceAll(url.QueryEscape(asText(value)), "+", "%20"), err // which holds in a path too
	})
	if err != nil {
		return req, err
	}
	req.URL = webpage.Encode(req.URL)
	if path, _, _ := strings.Cut(req.URL, "?"); strings.Contains(path+"/", "/../") || strings.Contains(path+"/", "/./") {
		return req, fail("invalid_value", "A part of the URL's path is . or .., which would lead elsewhere.")
	}
	for _, h := range step.Headers {
		h.Value, err = values.fill(h.Value, func(value any) (string, error) {
			value, err := mapLeaves(value, maskLeaf)
			return strings.TrimSpace(asText(value)), err
		})
		if err != nil {
			return req, err
		} else if !httpguts.ValidHeaderFieldValue(h.Value) {
			return req, fail("invalid_value", "The value for the header %s is not one line.", h.Name)
		}
		req.Headers = append(req.Headers, h)
	}
	if step.Body != "" {
		req.Body, err = bodyOf(step.Body, values, maskLeaf)
	}
	return req, err
}

func bodyOf(template string, values scope, maskLeaf func(any) (any, error)) (json.RawMessage, error) {
	size := 0
	body, err := mapLeaves(decode([]byte(template)), func(leaf any) (_ any, err error) {
		if text, ok := leaf.(string); ok {
			leaf, err = values.value(text)
		}
		if size += len(asText(leaf)); err != nil || size > maxValue {
			return nil, cmp.Or[error](err, errTooLarge)
		}
		return mapLeaves(leaf, maskLeaf)
	})
	return encode(body), err
}

// masker masks for a protected workflow, and notes in r what it has masked.
func (e *execution) masker(ctx context.Context, r *StepRun) masker {
	as, seen := e.as, map[string]string{"": ""}
	return func(text string) (string, error) {
		if !as.Level.Protects() {
			return text, nil
		} else if masked, ok := seen[text]; ok {
			return masked, nil
		}
		masked, values, err := e.ws.Mask(ctx, as, text)
		seen[text], r.Masked, as.Known = masked, r.Masked.With(values), as.Known.With(values)
		return masked, err
	}
}

// call is the work of an HTTP step.
func (e *execution) call(ctx context.Context, step *Step, values scope, r *StepRun) (any, error) {
	req, err := requestOf(step, values, e.masker(ctx, r))
	e.as.Known = e.as.Known.With(r.Masked)
	if err == nil && len(r.Masked) > 0 {
		// A value that was recognised by its context in one place may stand bare in an earlier one.
		req, err = requestOf(step, values, e.masker(ctx, r))
	}
	if err != nil {
		return nil, err
	}
	origin, err := originOf(step.URL, e.guard)
	if err != nil {
		return nil, fail("http_error", "The URL is refused: %v.", err)
	}
	stored, err := secrets.All(ctx, e.ws, e.job.TenantID, store.Is("workflow_id", e.job.WorkflowID))
	if err != nil {
		return nil, err
	}
	stored = slices.DeleteFunc(stored, func(s *secret) bool { return s.Origin != origin })

	r.InDoubt = !step.Repeatable && req.Method != http.MethodGet
	if err := e.begin(r, req); err != nil {
		return nil, err
	}
	status, text, err := e.send(ctx, req, stored, r.Path)
	if err != nil {
		_, unsent := errors.AsType[*egress.DialError](err)
		r.InDoubt = r.InDoubt && !unsent
		return nil, fail("http_error", "The call to %s failed: %v.", origin, err)
	}
	var body any = text
	restore := e.as.Known.With(r.Masked).Restorer()
	if json.Valid([]byte(text)) {
		body = decode([]byte(text))
	}
	body, _ = mapLeaves(body, func(leaf any) (any, error) {
		if text, ok := leaf.(string); ok {
			return restore.Replace(redact(text, stored)), nil
		}
		return leaf, nil
	})
	output := map[string]any{"status": status, "body": body}
	if r.InDoubt = false; status < 200 || status > 299 {
		return output, fail("http_error", "%s answered with the status %d.", origin, status)
	}
	return output, nil
}

func (e *execution) send(ctx context.Context, req request, stored []*secret, path string) (status int, body string, err error) {
	ctx, cancel := context.WithTimeout(ctx, httpPatience)
	defer cancel()
	out, err := http.NewRequestWithContext(ctx, req.Method, req.URL, strings.NewReader(string(req.Body)))
	if err != nil {
		return 0, "", err
	}
	out.Header.Set("User-Agent", "Weir")
	out.Header.Set("Idempotency-Key", fmt.Sprintf("%.16x", sha256.Sum256([]byte(e.job.ID+path))))
	if req.Body != nil {
		out.Header.Set("Content-Type", "application/json")
	}
	for _, h := range req.Headers {
		out.Header.Set(h.Name, h.Value)
	}
	for _, s := range stored {
		out.Header.Set(s.Header, s.Value)
	}
	resp, err := e.client.Do(out)
	if err != nil {
		return 0, "", errors.Unwrap(err) // without the URL
	}
	defer resp.Body.Close()
	raw, err := io.ReadAll(io.LimitReader(resp.Body, maxValue+1))
	if len(raw) > maxValue {
		return 0, "", errors.New("the answer is larger than 1 MiB")
	}
	if encoding, _, declared := charset.DetermineEncoding(raw, resp.Header.Get("Content-Type")); declared && err == nil {
		raw, err = encoding.NewDecoder().Bytes(raw)
	}
	return resp.StatusCode, strings.TrimPrefix(string(raw), "\ufeff"), err
}
