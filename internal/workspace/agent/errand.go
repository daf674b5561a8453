package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/gateway"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/tenancy"
	"github.com/weir-gateway/weir/internal/workspace"
)

// searchRounds bounds the searches of a request that names a model, and no agent.
const searchRounds = 4

// Serve implements [gateway.Agents].
func (s *Service) Serve(ctx context.Context, e *gateway.Errand) error {
	err := s.serve(ctx, e)
	if forbidden, ok := errors.AsType[identity.Forbidden](err); ok {
		return &dialect.Error{Status: http.StatusForbidden, Code: "forbidden", Message: forbidden.Error()}
	} else if errors.Is(err, store.ErrNotFound) {
		return &dialect.Error{
			Status: http.StatusNotFound, Code: "not_found", Param: "model",
			Message: fmt.Sprintf("This token may use no agent %.64q. Unless its own user made it, it has only those that are shared with everyone.", e.Model),
		}
	}
	return err
}

func (s *Service) serve(ctx context.Context, e *gateway.Errand) error {
	turn, everyone := &unattended{Errand: e}, &identity.User{Meta: store.Meta{TenantID: e.TenantID}}
	r := &run{
		Service: s, agent: &Agent{Spec: Spec{Model: e.Model, MaxRounds: searchRounds}}, user: everyone, turn: turn,
		as:      workspace.Actor{TenantID: e.TenantID, GatewayID: e.GatewayID, Token: e.Token, Addr: e.Addr, Parent: e.Parent, Purpose: "web_search"},
		request: workspace.Request{Base: e.Request.Raw()}, plain: !e.Stream, searches: e.Search,
	}
	question := r.read(e.Request)
	if e.Agent != "" {
		if err := r.find(ctx, e); err != nil {
			return err
		}
	}
	turn.approves = r.agent.APIChanges
	sources, err := r.recall(ctx, question)
	if err != nil {
		return err
	}
	answer, err := r.answer(ctx, sources)
	e.Acted = len(r.sent) > 0
	if err != nil {
		return err
	}
	if r.plain {
		turn.Write(workspace.Delta{Text: answer.Text, Reasoning: answer.Reasoning})
	}
	turn.end(answer)
	return nil
}

// read notes what the caller has said and which tools it runs, and returns its last question.
func (r *run) read(request jsondoc.Value) (question string) {
	for t := range request.Get("tools").Items() {
		r.callersTools = append(r.callersTools, t.Get("function").Get("name").Str())
	}
	choice := request.Get("tool_choice")
	named := choice.Get("function").Get("name")
	r.forced = choice.Is("required") && r.callersTools == nil || named.Present() && !slices.ContainsFunc(r.callersTools, named.Is)
	for m := range request.Get("messages").Items() {
		texts := []string{m.Get("content").Str()}
		for part := range m.Get("content").Items() {
			texts = append(texts, part.Get("text").Str())
		}
		text := paragraphs(texts...)
		if m.Get("role").Is(workspace.User) {
			question = text
		}
		if !m.Get("role").Is(workspace.Assistant) {
			r.given = append(r.given, text)
		}
	}
	return question
}

// find makes the run one of the errand's agent. One that is not open to everyone, or whose knowledge is not, takes a
// personal token, and its calls are as private as those of a chat.
func (r *run) find(ctx context.Context, e *gateway.Errand) error {
	closed := r.become(ctx, e.Agent)
	if !errors.Is(closed, store.ErrNotFound) && !errors.Is(closed, errNotAMember) {
		return closed
	}
	scope := r.ws.DB.Tenant(e.TenantID, "")
	token, err := tenancy.Tokens.Get(ctx, scope, e.TokenID)
	if err != nil || !token.IsPersonal() {
		return cmp.Or(err, closed)
	}
	if r.user, err = identity.Users.Get(ctx, scope, token.UserID); err != nil {
		return err
	}
	r.as.Private = true
	return r.become(ctx, e.Agent)
}

// become makes the run one of the agent with this name, at the level of its knowledge.
func (r *run) become(ctx context.Context, name string) error {
	found, err := Table.All(ctx, r.ws, r.user.TenantID, Table.VisibleTo(r.user).And("slug = ?", slugOf(name)))
	if err != nil {
		return err
	} else if len(found) == 0 {
		return store.ErrNotFound
	}
	r.agent, r.as.Purpose = found[0], "agent"
	p, err := r.project(ctx)
	if p != nil {
		r.as.Level = p.Level
	}
	return err
}

// unattended is the turn of a caller who sees no steps and can approve none. A run uses it from one goroutine.
type unattended struct {
	*gateway.Errand
	approves bool

	text    strings.Builder
	sources workspace.Sources
}

func (t *unattended) Write(d workspace.Delta) {
	t.text.WriteString(d.Text)
	t.Say(d.Text, d.Reasoning)
}

func (t *unattended) Paid(r workspace.Receipt) {
	t.InputTokens, t.OutputTokens = t.InputTokens+r.InputTokens, t.OutputTokens+r.OutputTokens
}

func (t *unattended) Cite(passages []workspace.Passage) string { return t.sources.Cite(passages) }
func (t *unattended) Step(workspace.Step)                      {}

func (t *unattended) Approve(context.Context, workspace.Step) (bool, error) { return t.approves, nil }

// end reports how the answer ends, and what its numbers stand for. The dialects cite only web pages, so files
// are listed below it, unless that would spoil its format.
func (t *unattended) end(answer *workspace.Answer) {
	t.Finish = answer.Finish
	for _, call := range answer.ToolCalls {
		t.Calls = append(t.Calls, gateway.FunctionCall{ID: call.ID, Name: call.Name, Arguments: call.Arguments})
	}
	var files strings.Builder
	for _, n := range t.sources.CitedIn(t.text.String()) {
		if p := t.sources[n-1]; p.URL != "" {
			t.Citations = append(t.Citations, dialect.Citation{URL: p.URL, Title: p.Title})
		} else if fmt.Fprintf(&files, "\n[%d] %s", n, p.Title); p.Page > 0 {
			fmt.Fprintf(&files, ", p. %d", p.Page)
		}
	}
	if format := t.Request.Get("response_format"); files.Len() > 0 && (!format.Present() || format.Get("type").Is("text")) {
		t.Say("\n"+files.String(), "")
	}
}
