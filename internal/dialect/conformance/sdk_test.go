package conformance

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	anthropicsdk "github.com/anthropics/anthropic-sdk-go"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/option"
	openaisdk "github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	responsessdk "github.com/openai/openai-go/v3/responses"
	"google.golang.org/genai"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/sim"
)

// bridge is the least of a gateway for streams. It sends a keep-alive wherever one may be sent.
type bridge struct {
	*world
	from dialect.Caller
	to   target
}

func (b bridge) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	x, err := b.prepare(ask{from: b.from, body: string(body), stream: true, header: r.Header}, b.to)
	if err != nil {
		return nil, err
	}
	answer := b.send(x, b.to)
	if answer.Code != http.StatusOK {
		return answer.Result(), nil
	}
	var out []byte
	for answer.Body.Len() > 0 && err == nil {
		if !x.Answer.Done {
			out = x.KeepAlive(out)
		}
		out, err = x.Feed(out, answer.Body.Next(200))
	}
	if out, err = x.End(out); err != nil {
		out = x.Fail(out, &dialect.Error{Status: http.StatusBadGateway, Code: "provider_error", Message: "the provider broke off"})
	}
	b.keepNotes(x)
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Content-Type", x.ContentType())
	recorder.Body = bytes.NewBuffer(out)
	return recorder.Result(), nil
}

// An sdkLoop streams answers and runs their tools until one is only text, which it returns.
type sdkLoop func(context.Context, *http.Client) (string, error)

var sdkLoops = map[dialect.Caller]sdkLoop{chat: chatLoop, resp: responsesLoop, messages: messagesLoop, google: geminiLoop}

const bridgeURL = "http://127.0.0.1/"

func openAIClient(c *http.Client) openaisdk.Client {
	return openaisdk.NewClient(openaioption.WithHTTPClient(c), openaioption.WithBaseURL(bridgeURL), openaioption.WithAPIKey("key"), openaioption.WithMaxRetries(0))
}

func chatLoop(ctx context.Context, c *http.Client) (string, error) {
	client := openAIClient(c)
	params := openaisdk.ChatCompletionNewParams{Model: "m", Messages: []openaisdk.ChatCompletionMessageParamUnion{openaisdk.UserMessage("Go")}}
	for _, name := range asking(true).tools {
		params.Tools = append(params.Tools, openaisdk.ChatCompletionFunctionTool(openaisdk.FunctionDefinitionParam{Name: name}))
	}
	for {
		var whole openaisdk.ChatCompletionAccumulator
		stream := client.Chat.Completions.NewStreaming(ctx, params)
		for stream.Next() {
			if !whole.AddChunk(stream.Current()) {
				return "", errors.New("a chunk does not fit")
			}
		}
		if stream.Err() != nil {
			return "", stream.Err()
		}
		message := whole.Choices[0].Message
		if params.Messages = append(params.Messages, message.ToParam()); len(message.ToolCalls) == 0 {
			return message.Content, nil
		}
		for _, call := range message.ToolCalls {
			params.Messages = append(params.Messages, openaisdk.ToolMessage(call.Function.Arguments, call.ID))
		}
	}
}

func responsesLoop(ctx context.Context, c *http.Client) (string, error) {
	client := openAIClient(c)
	params := responsessdk.ResponseNewParams{Model: "m"}
	input := &params.Input.OfInputItemList
	*input = append(*input, responsessdk.ResponseInputItemParamOfMessage("Go", "user"))
	for _, name := range asking(true).tools {
		params.Tools = append(params.Tools, responsessdk.ToolParamOfFunction(name, object{"type": "object", "properties": object{}}, false))
	}
	for {
		var (
			last    responsessdk.Response
			opened  int
			results responsessdk.ResponseInputParam
		)
		stream := client.Responses.NewStreaming(ctx, params)
		for stream.Next() {
			if last = stream.Current().Response; stream.Current().Type == "response.created" {
				opened++
			}
		}
		if stream.Err() != nil || opened != 1 {
			return "", errors.Join(stream.Err(), errors.New("the stream must open once"))
		}
		for _, item := range last.Output {
			var echo responsessdk.ResponseInputItemUnionParam
			switch item.Type {
			case "reasoning":
				echo.OfReasoning = new(item.AsReasoning().ToParam())
			case "message":
				echo.OfOutputMessage = new(item.AsMessage().ToParam())
			default:
				call := item.AsFunctionCall()
				echo.OfFunctionCall = new(call.ToParam())
				var result responsessdk.ResponseInputItemUnionParam
				if err := result.UnmarshalJSON([]byte(encode(object{"type": "function_call_output", "call_id": call.CallID, "output": call.Arguments}))); err != nil {
					return "", err
				}
				results = append(results, result)
			}
			*input = append(*input, echo)
		}
		if *input = append(*input, results...); len(results) == 0 {
			return last.OutputText(), nil
		}
	}
}

func messagesLoop(ctx context.Context, c *http.Client) (string, error) {
	client := anthropicsdk.NewClient(anthropicoption.WithoutEnvironmentDefaults(),
		anthropicoption.WithHTTPClient(c), anthropicoption.WithBaseURL(bridgeURL), anthropicoption.WithAPIKey("key"), anthropicoption.WithMaxRetries(0))
	params := anthropicsdk.MessageNewParams{Model: "m", MaxTokens: 500, Messages: []anthropicsdk.MessageParam{anthropicsdk.NewUserMessage(anthropicsdk.NewTextBlock("Go"))}}
	for _, name := range asking(true).tools {
		params.Tools = append(params.Tools, anthropicsdk.ToolUnionParamOfTool(anthropicsdk.ToolInputSchemaParam{Properties: object{}}, name))
	}
	for {
		var (
			whole   anthropicsdk.Message
			results []anthropicsdk.ContentBlockParamUnion
			text    string
		)
		stream := client.Messages.NewStreaming(ctx, params)
		for stream.Next() {
			if err := whole.Accumulate(stream.Current()); err != nil {
				return "", err
			}
		}
		for _, block := range whole.Content {
			if text += block.Text; block.Type == "tool_use" {
				results = append(results, anthropicsdk.NewToolResultBlock(block.ID, string(block.Input), false))
			}
		}
		if stream.Err() != nil || len(results) == 0 {
			return text, stream.Err()
		}
		params.Messages = append(params.Messages, whole.ToParam(), anthropicsdk.NewUserMessage(results...))
	}
}

func geminiLoop(ctx context.Context, c *http.Client) (string, error) {
	client, err := genai.NewClient(ctx, &genai.ClientConfig{APIKey: "key", Backend: genai.BackendGeminiAPI, HTTPClient: c, HTTPOptions: genai.HTTPOptions{BaseURL: bridgeURL}})
	if err != nil {
		return "", err
	}
	tool := new(genai.Tool)
	for _, name := range asking(true).tools {
		tool.FunctionDeclarations = append(tool.FunctionDeclarations, &genai.FunctionDeclaration{Name: name})
	}
	session, err := client.Chats.Create(ctx, "m", &genai.GenerateContentConfig{Tools: []*genai.Tool{tool}}, nil)
	if err != nil {
		return "", err
	}
	var text string
	for next := []*genai.Part{{Text: "Go"}}; len(next) > 0; {
		stream := session.SendStream(ctx, next...)
		text, next = "", nil
		for chunk, err := range stream {
			if err != nil {
				return "", err
			}
			for _, part := range chunk.Candidates[0].Content.Parts {
				if call := part.FunctionCall; call != nil {
					next = append(next, &genai.Part{FunctionResponse: &genai.FunctionResponse{ID: call.ID, Name: call.Name, Response: object{"output": encode(call.Args)}}})
				} else if !part.Thought {
					text += part.Text
				}
			}
		}
	}
	return text, nil
}

func TestOfficialSDKsFinishAToolLoopAmidKeepAlives(t *testing.T) {
	forPairs(t, families, func(t *testing.T, from dialect.Caller, to target) {
		w := newWorld()
		reply := twoCalls
		if from == google && to == toGemini { // the SDK keeps each chunk as a turn, and only the first call is signed
			reply.ToolCalls = reply.ToolCalls[:1]
		}
		w.Script(reply, sim.Reply{Text: "Sunny at noon."})
		text, err := sdkLoops[from](t.Context(), &http.Client{Transport: bridge{w, from, to}})
		if err != nil || text != "Sunny at noon." {
			t.Fatalf("got %q, %v", text, err)
		}
		if results := w.lastCall().ToolResults; len(results) != len(reply.ToolCalls) || !strings.Contains(results[0].Content, "city") {
			t.Errorf("the provider got %v", results)
		}
	})
}

func TestOfficialSDKsRaiseAnErrorInsideAStream(t *testing.T) {
	forPairs(t, families, func(t *testing.T, from dialect.Caller, to target) {
		w := newWorld()
		w.Script(sim.Reply{Text: "one two three", Fault: sim.Overloaded, FaultAfter: 2})
		if _, err := sdkLoops[from](t.Context(), &http.Client{Transport: bridge{w, from, to}}); err == nil || !strings.Contains(err.Error(), "the provider broke off") {
			t.Errorf("got %v", err)
		}
	})
}
