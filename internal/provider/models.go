package provider

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

const (
	maxListPages = 20
	maxListBytes = 32 << 20
)

// Models reads the provider's whole model list, which costs nothing. A refusal is a scrubbed
// [*dialect.Failure].
func (a *Account) Models(ctx context.Context) (models []dialect.ModelInfo, err error) {
	address, query := a.modelsURL()
	for range maxListPages {
		body, err := a.read(ctx, address+query)
		if err != nil {
			return nil, err
		}
		page, next := codecs[a.Vendor.Dialect].ReadModels(body)
		if models = append(models, page...); next == "" {
			break
		}
		query = "?" + next
	}
	return models, nil
}

// ModelPage reads one page of the list as the provider words it. query is the caller's own.
func (a *Account) ModelPage(ctx context.Context, query string) (jsondoc.Value, error) {
	address, _ := a.modelsURL()
	if query != "" && !strings.Contains(address, "?") {
		address += "?" + query
	}
	return a.read(ctx, address)
}

func (a *Account) modelsURL() (address, query string) {
	switch a.Vendor.Name {
	case Anthropic:
		query = "?limit=1000"
	case Gemini:
		query = "?pageSize=1000"
	case Bedrock: // lists are on the control plane's host
		return strings.Replace(a.base, "://bedrock-runtime.", "://bedrock.", 1) + "/foundation-models", ""
	case Vertex:
		root, _, _ := strings.Cut(a.base, "/projects/")
		return strings.TrimSuffix(strings.TrimSuffix(root, "/v1"), "/v1beta1") + "/v1beta1/publishers/google/models", ""
	}
	return a.url("", "/models"), query
}

// read fetches a JSON document.
func (a *Account) read(ctx context.Context, address string) (jsondoc.Value, error) {
	resp, err := a.send(ctx, http.MethodGet, address, new(dialect.Outbound))
	if err != nil {
		return jsondoc.Value{}, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return jsondoc.Value{}, a.ReadFailure(resp)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxListBytes))
	if err != nil {
		return jsondoc.Value{}, err
	}
	v, err := jsondoc.Parse(body)
	if err != nil {
		return v, dialect.Broken("the provider's answer is not JSON; check the credential's base_url")
	}
	return v, nil
}

// Introduce makes the free call that best shows whether the provider accepts the key, and returns
// the names that the key may call, if the provider lists those.
func (a *Account) Introduce(ctx context.Context) (names []string, err error) {
	if a.Vendor.Name == OpenRouter { // its model list needs no key
		return nil, a.readOpenRouterKey(ctx)
	}
	models, err := a.Models(ctx)
	switch refusal, _ := errors.AsType[*dialect.Failure](err); {
	case refusal != nil && a.Vendor.Name == Vertex && refusal.Code == "CREDENTIALS_MISSING":
		// Its list takes no API key, good or bad.
		return nil, &dialect.Failure{Status: http.StatusForbidden, Message: refusal.Message, Raw: refusal.Raw}
	case err != nil:
		return nil, err
	case a.Vendor.Name == Azure:
		models = a.deployments(ctx)
	case a.Vendor.Name == Bedrock || a.Vendor.Name == Vertex:
		return nil, nil // a catalogue, without profiles and partners' models
	}
	for _, model := range models {
		names = append(names, model.ID)
	}
	return names, nil
}

// deployments uses an old API version that may go at any time, so its failure says nothing.
func (a *Account) deployments(ctx context.Context) []dialect.ModelInfo {
	body, _ := a.Witnessed(nil).read(ctx, a.base+"/openai/deployments?api-version=2023-03-15-preview")
	models, _ := codecs[dialect.Chat].ReadModels(body)
	return models
}

// readOpenRouterKey turns what the key says about itself into the refusal that inference would get.
func (a *Account) readOpenRouterKey(ctx context.Context) error {
	body, err := a.read(ctx, a.base+"/key")
	key := body.Get("data")
	switch left, workspace := key.Get("limit_remaining"), key.Get("workspace_id").Str(); {
	case key.Get("is_management_key").Bool():
		return &dialect.Failure{Status: http.StatusForbidden, Code: "management_key", Message: "This is a management key, which cannot run models."}
	case workspace != "" && a.Binding.Workspace != "" && workspace != a.Binding.Workspace:
		return &dialect.Failure{Status: http.StatusNotFound, Message: "Workspace of the key: " + a.Scrub(workspace)}
	case left.Kind() == jsondoc.Number && left.Float() <= 0:
		return &dialect.Failure{Status: http.StatusPaymentRequired, Message: "The key has reached its own spending limit."}
	}
	return err
}
