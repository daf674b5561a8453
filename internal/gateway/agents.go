package gateway

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/vault"
)

// AgentPrefix begins a model's name that is an agent's.
const AgentPrefix = "agent/"

const searchHeader = "X-Aig-Web-Search"

// Agents answers the calls for which Weir runs tools itself.
type Agents interface {
	// Serve fills in the errand's answer. An error that is meant for the caller is a *dialect.Error.
	Serve(ctx context.Context, e *Errand) error
}

// An Errand is a call for an agent, or for a model with Weir's web search. To the caller Weir then stands where a
// provider of chat completions would. The calls to models that it takes come back from inside, and only they cost money.
type Errand struct {
	TenantID, GatewayID string
	TokenID             string
	Token               vault.Secret
	Addr                netip.Addr
	Parent              *Parent

	Model   string        // as the caller named it
	Agent   string        // the name within that, if it is an agent's
	Search  bool          // the caller asks for web search
	Request jsondoc.Value // for a chat completion, not masked
	Stream  bool

	// Say adds to the answer. The fields below it complete that.
	Say                       func(text, reasoning string)
	Finish                    string
	Calls                     []FunctionCall // that the caller is to run
	Citations                 []dialect.Citation
	InputTokens, OutputTokens int64 // of all its calls, also after an error
	Acted                     bool  // a tool that may change something has been called, also before an error
}

// A FunctionCall is a model's call to a tool of the caller's.
type FunctionCall struct{ ID, Name, Arguments string }

// mayBeErrand is all that the other calls pay.
func (c *call) mayBeErrand() bool {
	r := &c.request
	return c.inside == nil && (r.Features.Has(dialect.FeatureWebSearch) || strings.HasPrefix(r.Model, AgentPrefix) || c.r.Header[searchHeader] != nil)
}

// answerOrDelegate is the rest of the content phase for such a call. A search that the body asks for is the
// provider's, and Weir's only where no target can do it.
func (c *call) answerOrDelegate() error {
	var unmasked []byte // each of an errand's calls masks for itself
	if c.guards != nil {
		unmasked = bytes.Clone(c.request.Body.Raw())
	}
	if answered, err := c.guardRequest(); answered || err != nil { // before any refusal, whose entry names the end user
		return err
	}
	e, err := c.errand()
	if err != nil {
		return err
	}
	if e.Agent != "" || e.Search {
		return c.delegate(e, unmasked)
	}
	refused := c.guardAnswer(c.answer())
	if refused == nil || len(c.entry.Attempts) > 0 || !c.generates() || !isNoSearch(refused) && !c.continuesErrand() {
		return refused
	}
	e.Search = true
	if err := c.delegate(e, unmasked); !isNoSearch(err) {
		return err
	}
	return refused
}

func isNoSearch(err error) bool {
	e, ok := errors.AsType[*dialect.Error](err)
	return ok && e.Code == dialect.CodeNoSearch
}

func (c *call) generates() bool {
	return c.request.Operation == dialect.Generate && c.request.Method != dialect.Compact
}

// continuesErrand reports whether the request refers to an answer that Weir gave, and no provider knows.
func (c *call) continuesErrand() bool {
	notes, _ := c.lookUp(c.request.References) // after a failure, the refusal stands
	return slices.ContainsFunc(c.request.References, func(id string) bool {
		n, found := notes[id]
		return found && n.CredentialID == ""
	})
}

// errand reads what the caller wants of Weir. That may be neither an agent nor its search.
func (c *call) errand() (_ *Errand, err error) {
	e := &Errand{TenantID: c.gateway.TenantID, GatewayID: c.gateway.ID, TokenID: c.token.ID, Model: c.request.Model, Stream: c.request.Stream}
	if name, ok := strings.CutPrefix(e.Model, AgentPrefix); ok && c.path.provider == "" {
		if e.Agent = cmp.Or(name, AgentPrefix); !c.generates() {
			return nil, dialect.Unsupported(c.path.rest, "an agent only writes answers")
		}
	}
	if wish := first(c.r.Header, searchHeader); wish != "" && c.generates() {
		if e.Search, err = strconv.ParseBool(wish); err != nil {
			return nil, dialect.Invalid("", "The header x-aig-web-search must be true or false.")
		}
	}
	return e, nil
}

func (c *call) delegate(e *Errand, unmasked []byte) error {
	c.enter(&c.entry.Phases.Routing)
	if err := c.permitErrand(e); err != nil {
		return err
	}
	exchange, err := c.translateErrand(e, unmasked)
	if err != nil {
		return err
	}
	if err := c.admitFree(); err != nil {
		return err
	}
	e.Token, e.Addr, e.Parent = vault.NewSecret(presentedToken(c.r.Header)), ClientAddr(c.r, c.TrustedProxies), c.asParent()
	defer func() {
		if c.sideTokens += e.InputTokens + e.OutputTokens; c.keepsContent() {
			c.entry.Level = record.WithoutPayloads // its own are not masked, and those of its calls are logged
		}
	}()
	return c.runErrand(e, exchange)
}

// permitErrand applies the allow-lists to what the caller has named. Each of the errand's calls meets them again.
func (c *call) permitErrand(e *Errand) error {
	lists, tools := c.allowLists(), c.request.Tools
	if e.Search {
		tools = append(slices.Clip(tools), "web_search")
	}
	refused := cmp.Or(lists.Endpoint(c.path.endpoint.name), lists.Tools(tools))
	switch user := c.token.User; {
	case refused != nil:
		return refused
	case c.request.Choices > 1:
		return dialect.Unsupported("multiple choices", "a request for which Weir runs tools gives one")
	case e.Agent == "":
		return nil
	case user != nil && !user.Permissions.Has(identity.UseWorkspace):
		return refusal(http.StatusForbidden, "forbidden", "The role %s does not allow the use of agents.", user.Role)
	}
	return orNil(lists.Model("", e.Model, ""))
}

// translateErrand gives e its request, and returns what brings the answer back into the caller's dialect.
func (c *call) translateErrand(e *Errand, unmasked []byte) (_ *dialect.Exchange, err error) {
	request := c.request
	if unmasked != nil {
		if request.Body, err = jsondoc.Parse(unmasked); err != nil {
			return nil, err
		}
	}
	target := dialect.Target{Model: e.Model, MaxAnswer: int(c.gateway.Config.ResponseLimit()), AnswerID: secretSeed(), Now: c.start, Recall: c.recallForErrand}
	if e.Search {
		target.Vendor = openai.Searching
	}
	exchange, err := dialect.NewExchange(c.path.endpoint.caller, openai.Codec{}, &request, target, nil)
	if err != nil {
		return nil, err
	}
	c.entry.Dropped = exchange.Dropped
	if e.Request, err = jsondoc.Parse(exchange.Body); err == nil && e.Search && e.Request.Get("web_search_options").Present() {
		var patch jsondoc.Patch
		patch.Delete(e.Request, "web_search_options")
		e.Request, err = jsondoc.Parse(patch.Append(nil, e.Request))
	}
	return exchange, err
}

// recallForErrand gives a codec the answers of earlier errands. Those of providers would come back masked.
func (c *call) recallForErrand(keys []string) (map[string][]byte, error) {
	notes, err := c.lookUp(keys)
	data := make(map[string][]byte, len(notes))
	for key, n := range notes {
		if c.guards == nil || n.CredentialID == "" {
			data[key] = n.Data
		}
	}
	return data, err
}
