package clients

import (
	"context"
	"errors"
	"fmt"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"
)

func openAIClient(s settings) *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(s.url), option.WithAPIKey(s.token), option.WithMaxRetries(0)))
}

func chatConverse(ctx context.Context, s settings) (string, error) {
	params := openai.ChatCompletionNewParams{
		Model: s.model, ReasoningEffort: openai.ReasoningEffortHigh,
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(question)},
		Tools: []openai.ChatCompletionToolUnionParam{
			openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: weatherCall.Name, Parameters: weatherSchema}),
		},
	}
	for {
		completion, err := chatTurn(ctx, s, params)
		if err != nil {
			return "", err
		}
		message := completion.Choices[0].Message
		if len(message.ToolCalls) == 0 {
			return message.Content, nil
		}
		params.Messages = append(params.Messages, message.ToParam())
		for _, call := range message.ToolCalls {
			params.Messages = append(params.Messages, openai.ToolMessage(weather(call.Function.Arguments), call.ID))
		}
	}
}

func chatTurn(ctx context.Context, s settings, params openai.ChatCompletionNewParams) (*openai.ChatCompletion, error) {
	chat := openAIClient(s).Chat.Completions
	if !s.stream {
		return chat.New(ctx, params)
	}
	var whole openai.ChatCompletionAccumulator
	stream := chat.NewStreaming(ctx, params)
	defer stream.Close()
	for stream.Next() {
		if chunk := stream.Current(); !whole.AddChunk(chunk) {
			return nil, fmt.Errorf("the SDK cannot place %s", chunk.RawJSON())
		}
	}
	return &whole.ChatCompletion, stream.Err()
}

func responsesConverse(ctx context.Context, s settings) (string, error) {
	params := responses.ResponseNewParams{
		Model: s.model, Reasoning: openai.ReasoningParam{Effort: openai.ReasoningEffortHigh},
		Store: openai.Bool(false), Include: []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
		Tools: []responses.ToolUnionParam{responses.ToolParamOfFunction(weatherCall.Name, weatherSchema, false)},
	}
	input := &params.Input.OfInputItemList
	*input = append(*input, responses.ResponseInputItemParamOfMessage(question, responses.EasyInputMessageRoleUser))
	for {
		response, err := responsesTurn(ctx, s, params)
		if err != nil {
			return "", err
		}
		var results responses.ResponseInputParam
		for _, item := range response.Output {
			var echo responses.ResponseInputItemUnionParam
			switch item := item.AsAny().(type) {
			case responses.ResponseReasoningItem:
				echo.OfReasoning = new(item.ToParam())
			case responses.ResponseOutputMessage:
				echo.OfOutputMessage = new(item.ToParam())
			case responses.ResponseFunctionToolCall:
				echo.OfFunctionCall = new(item.ToParam())
				result := responses.ResponseInputItemParamOfFunctionCallOutput(weather(item.Arguments))
				result.OfFunctionCallOutput.CallID = openai.String(item.CallID)
				results = append(results, result)
			}
			*input = append(*input, echo)
		}
		if len(results) == 0 {
			return response.OutputText(), nil
		}
		*input = append(*input, results...)
	}
}

func responsesTurn(ctx context.Context, s settings, params responses.ResponseNewParams) (*responses.Response, error) {
	client := openAIClient(s)
	if !s.stream {
		return client.Responses.New(ctx, params)
	}
	var last responses.Response
	stream := client.Responses.NewStreaming(ctx, params)
	defer stream.Close()
	for stream.Next() {
		last = stream.Current().Response
	}
	return &last, stream.Err()
}

func openAICode(err error) string {
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		return refusal.Code
	}
	if broken, ok := errors.AsType[*ssestream.StreamError](err); ok {
		return gjson.GetBytes(broken.Event.Data, "error.code").Str
	}
	return ""
}

func openAIModels(ctx context.Context, s settings) (ids []string, err error) {
	pages := openAIClient(s).Models.ListAutoPaging(ctx)
	for pages.Next() {
		ids = append(ids, pages.Current().ID)
	}
	return ids, pages.Err()
}

func openAIEmbed(ctx context.Context, s settings) (int, error) {
	list, err := openAIClient(s).Embeddings.New(ctx, openai.EmbeddingNewParams{
		Model: s.model, Dimensions: openai.Int(dimensions), Input: openai.EmbeddingNewParamsInputUnion{OfString: openai.String(question)},
	})
	if err != nil {
		return 0, err
	}
	return len(list.Data[0].Embedding), nil
}
