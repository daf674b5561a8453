package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/retrieval"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/workspace"
)

const maxCallsPerRound = 16

// use carries out the nth call of a round, and returns what the model is told of it. That includes a failure,
// which the model may get around; an error ends the run.
func (r *run) use(ctx context.Context, call workspace.ToolCall, n int) (string, error) {
	t := r.tool(call.Name)
	switch {
	case !r.isOurs(call):
		return "Not run. If you still need it, call it again without the other tools.", nil
	case n >= maxCallsPerRound:
		return fmt.Sprintf("Not run: at most %d calls are made at a time.", maxCallsPerRound), nil
	}
	step := workspace.Step{ID: store.NewID(), Tool: clip(call.Name, maxToolName)}
	end := func(state, result string) (string, error) {
		step.State, step.Result = state, result
		r.turn.Step(step)
		return result, context.Cause(ctx)
	}
	if t == nil {
		return end(workspace.StepFailed, "Error: there is no such tool.")
	}
	arguments, err := r.outbound(ctx, call)
	if errors.Is(err, errArguments) {
		return end(workspace.StepFailed, "Error: "+err.Error()+".")
	} else if err != nil {
		return "", err
	}
	if step.Arguments = string(arguments); t.needsApproval(arguments) {
		if approved, err := r.turn.Approve(ctx, step); err != nil || !approved {
			told, _ := end(workspace.StepRefused, "Not run: this call needs the user's approval, which was not given. Do not try it again or in another way.")
			return told, err
		}
	}
	if err := r.permit(ctx, t.Name); err != nil {
		_, _ = end(workspace.StepRefused, "") // err says more
		return "", err
	}
	step.State = workspace.StepRunning
	r.turn.Step(step)
	if t.Name != fetchTool && t.Name != searchTool {
		r.sent = append(r.sent, step.Arguments)
	}
	out, err := t.call(ctx, arguments)
	if err != nil {
		return end(workspace.StepFailed, "Error: "+r.as.Known.Restore(clip(err.Error(), maxResult)))
	}
	shown, told := r.inbound(out)
	_, err = end(workspace.StepDone, shown)
	return told, err
}

// permit comes right before a tool. A model or an approval may take minutes, in which the agent's share or tools,
// the user's rights or the project's level may have changed.
func (r *run) permit(ctx context.Context, tool string) error {
	if r.agent.ID != "" {
		if now, _, err := Table.Open(ctx, r.ws, r.user, r.agent.ID, workspace.Viewer); err != nil {
			return err
		} else if !r.tool(tool).keptBy(now) {
			return identity.Forbidden(fmt.Sprintf("The agent's tool %s has been removed or changed since this answer began.", tool))
		}
	}
	lists, err := r.ws.AllowLists(ctx, r.as)
	if err != nil {
		return err
	}
	if refused := lists.Tools([]string{tool}); refused != nil {
		return refused
	}
	return nil
}

var errArguments = errors.New("the arguments must be a JSON object, with any personal data in strings")

// outbound returns a call's arguments as a tool may have them. Where the model was shown placeholders, they are what
// it wrote. At the levels that confine a model in place of masking for it, they are masked now.
func (r *run) outbound(ctx context.Context, call workspace.ToolCall) ([]byte, error) {
	if !r.as.Level.Protects() || r.as.Level == workspace.PIIRequired {
		return normal(call.Unrestored)
	}
	arguments, err := normal(call.Arguments)
	if err != nil {
		return nil, err
	}
	names := retrieval.NamesIn(string(arguments), retrieval.FindNames(r.given...)) // the arguments alone may not show that they are
	masked, values, err := r.ws.Mask(ctx, r.as.Hiding(names), string(arguments))
	if err != nil {
		return nil, err
	}
	r.as.Known = r.as.Known.With(values)
	return normal(masked)
}

// normal writes an object anew, without needless escapes or repeated keys, so that masking, the user who
// approves it and the tool all read the same.
func normal(arguments string) ([]byte, error) {
	arguments = cmp.Or(strings.TrimSpace(arguments), "{}")
	var object map[string]any
	in := json.NewDecoder(strings.NewReader(arguments))
	if in.UseNumber(); in.Decode(&object) != nil || object == nil || in.More() {
		return nil, errArguments
	}
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	out.SetEscapeHTML(false)
	err := out.Encode(object)
	return bytes.TrimSpace(text.Bytes()), err
}

// inbound returns a tool's output for the user and for the model. It has the real values in place of the
// placeholders that came back, and the next call to the model masks it like any other text.
func (r *run) inbound(out output) (shown, told string) {
	restore := r.as.Known.Restore
	var lines []string
	for i := range out.sources {
		p := &out.sources[i]
		p.Title, p.Text = restore(p.Title), restore(p.Text)
		lines = append(lines, p.Title+" ("+p.URL+")")
	}
	text := restore(out.text)
	told = cmp.Or(paragraphs(r.turn.Cite(out.sources), text), "The tool returned nothing.")
	r.given = append(r.given, told)
	return paragraphs(strings.Join(lines, "\n"), text), told
}
