package main

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/option"
	"github.com/aws/smithy-go/eventstream"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	openairesponses "github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"
	"google.golang.org/genai"
)

func TestTheChatAnswerHasTheStatedSize(t *testing.T) {
	if len(chat.answer) != 606 {
		t.Errorf("it has %d bytes", len(chat.answer))
	}
}

func mockURL(t *testing.T) string {
	server := httptest.NewServer(newMock("bench-model"))
	t.Cleanup(server.Close)
	return server.URL
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantAnswer[N int32 | int64](t *testing.T, text string, in, out N) {
	t.Helper()
	if text != answerText || in != inputTokens || out != outputTokens {
		t.Errorf("got %q with %d and %d tokens", text, in, out)
	}
}

func TestOpenAIsSDKReadsTheMock(t *testing.T) {
	client := openai.NewClient(option.WithBaseURL(mockURL(t)), option.WithAPIKey("key"))
	if models := must(client.Models.List(t.Context())); models.Data[0].ID != "bench-model" {
		t.Errorf("the models are %v", models.Data)
	}

	var joined openai.ChatCompletionAccumulator
	for s := client.Chat.Completions.NewStreaming(t.Context(), openai.ChatCompletionNewParams{}); s.Next(); {
		joined.AddChunk(s.Current())
	}
	for _, c := range []*openai.ChatCompletion{must(client.Chat.Completions.New(t.Context(), openai.ChatCompletionNewParams{})), &joined.ChatCompletion} {
		wantAnswer(t, c.Choices[0].Message.Content, c.Usage.PromptTokens, c.Usage.CompletionTokens)
	}

	r := must(client.Responses.New(t.Context(), openairesponses.ResponseNewParams{}))
	wantAnswer(t, r.OutputText(), r.Usage.InputTokens, r.Usage.OutputTokens)
	var text strings.Builder
	var last openairesponses.ResponseStreamEventUnion
	for s := client.Responses.NewStreaming(t.Context(), openairesponses.ResponseNewParams{}); s.Next(); {
		last = s.Current()
		text.WriteString(last.Delta)
	}
	wantAnswer(t, text.String(), last.Response.Usage.InputTokens, last.Response.Usage.OutputTokens)
}

func TestAnthropicsSDKReadsTheMock(t *testing.T) {
	client := anthropic.NewClient(anthropicoption.WithBaseURL(mockURL(t)), anthropicoption.WithAPIKey("key"))
	params := anthropic.MessageNewParams{MaxTokens: outputLimit}
	var joined anthropic.Message
	for s := client.Messages.NewStreaming(t.Context(), params); s.Next(); {
		if err := joined.Accumulate(s.Current()); err != nil {
			t.Fatal(err)
		}
	}
	for _, m := range []*anthropic.Message{must(client.Messages.New(t.Context(), params)), &joined} {
		wantAnswer(t, m.Content[0].Text, m.Usage.InputTokens, m.Usage.OutputTokens)
	}
}

func TestGooglesSDKReadsTheMock(t *testing.T) {
	config := &genai.ClientConfig{APIKey: "key", Backend: genai.BackendGeminiAPI, HTTPOptions: genai.HTTPOptions{BaseURL: mockURL(t)}}
	models := must(genai.NewClient(t.Context(), config)).Models
	r := must(models.GenerateContent(t.Context(), "bench-model", genai.Text("?"), nil))
	wantAnswer(t, r.Text(), r.UsageMetadata.PromptTokenCount, r.UsageMetadata.CandidatesTokenCount)

	var text strings.Builder
	for chunk, err := range models.GenerateContentStream(t.Context(), "bench-model", genai.Text("?"), nil) {
		r = must(chunk, err)
		text.WriteString(r.Text())
	}
	wantAnswer(t, text.String(), r.UsageMetadata.PromptTokenCount, r.UsageMetadata.CandidatesTokenCount)
}

func TestAWSsDecoderReadsTheMock(t *testing.T) {
	url := mockURL(t)
	_, body, err := fetch(t.Context(), "POST", url+converse.path("bench-model", false), bearer("key"), "{}")
	answer := gjson.ParseBytes(must(body, err))
	wantAnswer(t, answer.Get("output.message.content.0.text").Str, answer.Get("usage.inputTokens").Int(), answer.Get("usage.outputTokens").Int())

	res := must(open(t.Context(), "POST", url+converse.path("bench-model", true), bearer("key"), "{}"))
	defer res.Body.Close()
	var text strings.Builder
	for answer = (gjson.Result{}); !answer.Get("usage").Exists(); {
		answer = gjson.ParseBytes(must(eventstream.NewDecoder().Decode(res.Body, nil)).Payload)
		text.WriteString(answer.Get("delta.text").Str)
	}
	wantAnswer(t, text.String(), answer.Get("usage.inputTokens").Int(), answer.Get("usage.outputTokens").Int())
}
