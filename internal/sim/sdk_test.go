package sim_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/option"
	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/eventstream"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2/jwt"
	"google.golang.org/genai"

	"github.com/weir-gateway/weir/internal/sim"
)

const (
	arguments = `{"city":"Zürich, Switzerland"}`
	lastWords = "It is sunny."
)

// Each toolLoop streams a first turn, runs the tools by handing back their arguments, and returns
// the text of a second, plain turn.
func TestOfficialSDKsFinishAToolLoop(t *testing.T) {
	for name, tc := range map[string]struct {
		toolLoop   func(t *testing.T, url string) string
		signatures int
	}{
		"chat": {chatToolLoop, 0}, "responses": {responsesToolLoop, 1}, "messages": {messagesToolLoop, 1}, "gemini": {geminiToolLoop, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s, call := sim.New(sim.Options{Keys: []string{key}}), sim.ToolCall{Name: "weather", Arguments: arguments}
			s.Script(sim.Reply{Text: "Let me look.", ToolCalls: []sim.ToolCall{call, call}}, sim.Reply{Text: lastWords})
			if got := tc.toolLoop(t, listen(t, s)); got != lastWords {
				t.Errorf("the answer is %q", got)
			}
			last, want := s.Calls()[1], sim.ToolResult{Name: "weather", Content: arguments}
			for i := range last.ToolResults {
				last.ToolResults[i].ID = ""
			}
			if !slices.Equal(last.ToolResults, []sim.ToolResult{want, want}) || last.Signatures != tc.signatures {
				t.Errorf("results %+v, with %d signatures", last.ToolResults, last.Signatures)
			}
		})
	}
}

func openAIClient(url string) *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(url+"/openai/v1"), option.WithAPIKey(key)))
}

func chatToolLoop(t *testing.T, url string) string {
	chat := openAIClient(url).Chat.Completions
	params := openai.ChatCompletionNewParams{
		Model: "gpt-4o", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("hi")},
		Tools: []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "weather"})},
	}
	var first openai.ChatCompletionAccumulator
	stream := chat.NewStreaming(t.Context(), params)
	for stream.Next() {
		first.AddChunk(stream.Current())
	}
	message := must(first, stream.Err()).Choices[0].Message
	params.Messages = append(params.Messages, message.ToParam())
	for _, c := range message.ToolCalls {
		params.Messages = append(params.Messages, openai.ToolMessage(c.Function.Arguments, c.ID))
	}
	return must(chat.New(t.Context(), params)).Choices[0].Message.Content
}

func responsesToolLoop(t *testing.T, url string) string {
	client := openAIClient(url)
	params := responses.ResponseNewParams{
		Model: "gpt-5", Store: openai.Bool(false), Reasoning: openai.ReasoningParam{Summary: "auto"},
		Input: responses.ResponseNewParamsInputUnion{OfString: openai.String("hi")},
	}
	var items, results []any
	stream := client.Responses.NewStreaming(t.Context(), params)
	for stream.Next() {
		if e := stream.Current(); e.Type == "response.output_item.done" {
			items = append(items, gjson.Parse(e.Item.RawJSON()).Value())
			if c := e.Item.AsFunctionCall(); e.Item.Type == "function_call" {
				results = append(results, map[string]string{"type": "function_call_output", "call_id": c.CallID, "output": c.Arguments})
			}
		}
	}
	input := option.WithJSONSet("input", append(must(items, stream.Err()), results...))
	return must(client.Responses.New(t.Context(), params, input)).OutputText()
}

func messagesToolLoop(t *testing.T, url string) string {
	client := anthropic.NewClient(anthropicoption.WithBaseURL(url+"/anthropic"), anthropicoption.WithAPIKey(key))
	params := anthropic.MessageNewParams{
		Model: "claude-haiku-4-5", MaxTokens: 2000, Thinking: anthropic.ThinkingConfigParamOfEnabled(1024),
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("hi"))},
	}
	var first anthropic.Message
	stream := client.Messages.NewStreaming(t.Context(), params)
	for stream.Next() {
		if err := first.Accumulate(stream.Current()); err != nil {
			t.Fatal(err)
		}
	}
	var results []anthropic.ContentBlockParamUnion
	for _, block := range must(first, stream.Err()).Content {
		if block.Type == "tool_use" {
			results = append(results, anthropic.NewToolResultBlock(block.ID, string(block.Input), false))
		}
	}
	params.Messages = append(params.Messages, first.ToParam(), anthropic.NewUserMessage(results...))
	return must(client.Messages.New(t.Context(), params)).Content[1].Text
}

func geminiClient(t *testing.T, url string) *genai.Client {
	return must(genai.NewClient(t.Context(), &genai.ClientConfig{
		APIKey: key, Backend: genai.BackendGeminiAPI, HTTPOptions: genai.HTTPOptions{BaseURL: url + "/gemini"},
	}))
}

func geminiToolLoop(t *testing.T, url string) string {
	models, contents := geminiClient(t, url).Models, genai.Text("hi")
	first, results := &genai.Content{Role: "model"}, &genai.Content{Role: "user"}
	for chunk, err := range models.GenerateContentStream(t.Context(), "gemini-3-flash", contents, nil) {
		for _, part := range must(chunk, err).Candidates[0].Content.Parts {
			if c := part.FunctionCall; c != nil {
				response := &genai.FunctionResponse{ID: c.ID, Name: c.Name, Response: c.Args}
				first.Parts, results.Parts = append(first.Parts, part), append(results.Parts, &genai.Part{FunctionResponse: response})
			}
		}
	}
	return must(models.GenerateContent(t.Context(), "gemini-3-flash", append(contents, first, results), nil)).Text()
}

func TestEmbeddingsAgreeAcrossEncodingsAndProviders(t *testing.T) {
	s := sim.New(sim.Options{})
	config := &genai.EmbedContentConfig{OutputDimensionality: new(int32(8))}
	want := must(geminiClient(t, listen(t, s)).Models.EmbedContent(t.Context(), "m", genai.Text("a small weir"), config)).Embeddings[0].Values

	const body = `{"model":"m","input":["A small weir!"],"dimensions":8}`
	var floats []float32
	for _, v := range at(post(s, "/openai/v1/embeddings", body), "data.0.embedding").Array() {
		floats = append(floats, float32(v.Num))
	}
	packed := at(post(s, "/openai/v1/embeddings", with(body, `"encoding_format":"base64"`)), "data.0.embedding").Str
	unpacked := make([]float32, 8)
	must(binary.Decode(must(base64.StdEncoding.DecodeString(packed)), binary.LittleEndian, unpacked))
	if !slices.Equal(floats, want) || !slices.Equal(unpacked, want) {
		t.Errorf("floats %v and base64 %v, want %v", floats, unpacked, want)
	}
}

func TestGeminiStreamsOneArrayUnlessAskedForEvents(t *testing.T) {
	s := sim.New(sim.Options{})
	s.Script(sim.Reply{Text: "one two"})
	w := post(s, "/gemini/v1beta/models/m:streamGenerateContent", geminiBody)
	if !gjson.Valid(w.Body.String()) || at(w, "#.candidates.0.content.parts.0.text").Raw != `["one"," two",""]` {
		t.Error(w.Body)
	}
}

func TestVertexGivesTokensOnlyToItsOwnServiceAccount(t *testing.T) {
	s := sim.New(sim.Options{Keys: []string{"no token"}})
	url := listen(t, s)
	client := func(issuer *sim.Server) *http.Client {
		account := gjson.ParseBytes(issuer.ServiceAccount(url))
		return (&jwt.Config{
			Email: account.Get("client_email").Str, PrivateKey: []byte(account.Get("private_key").Str),
			TokenURL: account.Get("token_uri").Str, Scopes: []string{"https://www.googleapis.com/auth/cloud-platform"},
		}).Client(t.Context())
	}
	generate := func(issuer *sim.Server) (*http.Response, error) {
		return client(issuer).Post(url+targets["vertex"].path, "application/json", strings.NewReader(geminiBody))
	}
	if response := must(generate(s)); response.StatusCode != http.StatusOK {
		t.Errorf("its own account got %s", response.Status)
	}
	if _, err := generate(sim.New(sim.Options{})); err == nil || !strings.Contains(err.Error(), "invalid_grant") {
		t.Errorf("another account got %v", err)
	}
}

func TestBedrockVerifiesSignaturesAndStreamsFrames(t *testing.T) {
	s := sim.New(sim.Options{})
	s.Respond(func(sim.Call) sim.Reply { return sim.Reply{Text: "one two"} })
	url := listen(t, s) + "/bedrock/model/arn%3Aaws%3Abedrock%3Aprofile%2Fp/converse-stream"
	send := func(secret, service, body string) *http.Response {
		r := must(http.NewRequest(http.MethodPost, url, strings.NewReader(body)))
		r.Header.Set("Content-Type", "application/json")
		digest, credentials := sha256.Sum256([]byte(converseBody)), aws.Credentials{AccessKeyID: sim.AWSAccessKeyID, SecretAccessKey: secret}
		must(r, v4.NewSigner().SignHTTP(t.Context(), credentials, r, hex.EncodeToString(digest[:]), service, "eu-central-1", time.Now()))
		return must(http.DefaultClient.Do(r))
	}
	for name, response := range map[string]*http.Response{
		"secret":  send("wrong", "bedrock", converseBody),
		"service": send(sim.AWSSecretAccessKey, "s3", converseBody),
		"body":    send(sim.AWSSecretAccessKey, "bedrock", strings.Replace(converseBody, "hi", "ho", 1)),
	} {
		if !strings.HasPrefix(response.Header.Get("X-Amzn-Errortype"), "InvalidSignatureException:") {
			t.Errorf("another %s got %s", name, response.Status)
		}
	}
	var events []string
	frames := bytes.NewReader(must(io.ReadAll(send(sim.AWSSecretAccessKey, "bedrock", converseBody).Body)))
	for frames.Len() > 0 {
		m := must(eventstream.NewDecoder().Decode(frames, nil))
		events = append(events, m.Headers.Get(":event-type").String()+gjson.GetBytes(m.Payload, "delta.text").Str)
	}
	want := []string{"messageStart", "contentBlockDeltaone", "contentBlockDelta two", "contentBlockStop", "messageStop", "metadata"}
	if !slices.Equal(events, want) {
		t.Errorf("events %q", events)
	}
}
