package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/workspace"
)

const (
	onlyJSON     = "Answer with JSON alone."
	decisionPoll = time.Second // while an agent's tool waits
)

// ask is the work of a prompt or an agent step.
func (e *execution) ask(ctx context.Context, step *Step, values scope, r *StepRun) (any, error) {
	messages, err := messagesOf(step, values)
	if err != nil {
		return nil, err
	}
	r.Tools, r.Sources = nil, nil
	if err := e.begin(r, messages); err != nil {
		return nil, err
	}
	t, as := &turn{execution: e, record: r}, e.as
	if e.job.CostCapUSD != nil {
		as.Purse = t
	}
	answer, err := t.reply(ctx, as, step, messages)
	if answer == nil {
		return nil, err
	}
	text := answer.Text
	if err = cmp.Or(err, incomplete(answer)); err != nil && text == "" {
		return nil, err
	} else if err != nil || !step.JSON {
		return text, err
	}
	if fenced := codeFence.FindStringSubmatch(text); fenced != nil && !json.Valid([]byte(text)) {
		text = fenced[1]
	}
	if !json.Valid([]byte(text)) {
		return text, fail("not_json", "The answer is not JSON.")
	}
	return decode([]byte(text)), nil
}

var codeFence = regexp.MustCompile("(?is)```(?:json)?(.*)```")

func messagesOf(step *Step, values scope) (messages []workspace.Message, err error) {
	instructions, instructionsErr := values.text(step.Instructions)
	text, err := values.text(step.Text)
	if step.JSON {
		instructions = strings.TrimSpace(instructions + "\n\n" + onlyJSON)
	}
	if instructions != "" {
		messages = append(messages, workspace.Message{Role: workspace.System, Text: instructions})
	}
	return append(messages, workspace.Message{Role: workspace.User, Text: text}), errors.Join(instructionsErr, err)
}

// A turn keeps the record of a step while models work on it. It is a [workspace.Turn], and the run's purse. Where it
// cannot return the error of a commit, that has interrupted the work.
type turn struct {
	*execution
	record *StepRun
	asking sync.Mutex // a run has one question at a time
}

func (t *turn) reply(ctx context.Context, as workspace.Actor, step *Step, messages []workspace.Message) (*workspace.Answer, error) {
	if step.Kind == agentStep {
		answer, err := t.ws.Agents.Run(ctx, as, t.runsAs, step.AgentID, messages, t)
		if errors.Is(err, store.ErrNotFound) {
			err = fail("not_found", "The agent does not exist, or is not shared with you.")
		}
		return answer, err
	}
	answer, err := t.ws.Chat(ctx, as, workspace.Request{Model: step.Model, Messages: messages, Parameters: workspace.Parameters{MaxTokens: step.MaxTokens}}, nil)
	t.Paid(answer.Receipt)
	return answer, err
}

// incomplete fails half an answer, which later steps would take for a whole one.
func incomplete(answer *workspace.Answer) error {
	switch answer.Finish {
	case "length":
		return fail("answer_cut_short", "The answer was cut short by the output limit or the cost cap.")
	case "content_filter":
		return fail("content_filter", "The provider's filter withheld the answer.")
	}
	return nil
}

func (t *turn) Reserve(amount price.USD) (left price.USD, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	left = *t.job.CostCapUSD
	for _, r := range t.steps {
		left -= r.CostUSD + r.HeldUSD
	}
	if amount > left {
		return max(left, 0), nil
	}
	t.record.HeldUSD += amount
	return left, t.commit(t.record, nil)
}

func (t *turn) Settle(reserved, cost price.USD) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.record.HeldUSD -= reserved
	t.record.CostUSD += cost
}

func (t *turn) Paid(receipt workspace.Receipt) {
	if receipt.LogID == "" {
		return // it never reached the gateway
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.record
	if t.job.CostCapUSD == nil { // or Settle has counted it
		r.CostUSD += receipt.CostUSD
	}
	r.Masked, receipt.Masked = r.Masked.With(receipt.Masked), nil
	r.Receipts = append(r.Receipts, receipt)
}

// Write drops the stream: what an agent says on its way to a tool is not its answer.
func (*turn) Write(workspace.Delta) {}

func (t *turn) Cite(passages []workspace.Passage) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.record.Sources.Cite(passages)
}

func (t *turn) Step(tool workspace.Step) { _ = t.show(tool, nil) }

func (t *turn) show(tool workspace.Step, edit func(*job)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.record
	r.Tools, r.InDoubt = tool.Among(r.Tools), r.InDoubt || tool.State == workspace.StepRunning
	return t.commit(r, edit)
}

// Approve keeps the lease while it waits, since the agent's conversation is only in memory.
func (t *turn) Approve(ctx context.Context, tool workspace.Step) (bool, error) {
	t.asking.Lock()
	defer t.asking.Unlock()
	a := t.newApproval(t.record, forTool, tool.Tool+" "+tool.Arguments, t.job.OwnerID, workspace.ApprovalPatience)
	tool.State = workspace.StepWaiting
	if err := t.show(tool, func(j *job) { j.Approval = a }); err != nil {
		return false, err
	}
	t.notifyApprover(a)
	var decision *Decision
	for decision == nil && time.Now().Before(a.ExpiresAt) {
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-time.After(decisionPoll):
		}
		if j, err := jobs.Get(ctx, t.ws, t.job.TenantID, t.job.ID); err == nil && j.Approval != nil { // renew sees to an outage
			decision = j.Approval.Decision
		}
	}
	return decision != nil && decision.Choice == approve, t.show(tool, func(j *job) { j.Approval = nil })
}
