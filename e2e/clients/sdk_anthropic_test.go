package clients

import (
	"context"
	"errors"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"github.com/tidwall/gjson"
)

func anthropicClient(s settings) *anthropic.Client {
	return new(anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(s.url), option.WithAPIKey(s.token), option.WithMaxRetries(0)))
}

func anthropicConverse(ctx context.Context, s settings) (string, error) {
	params := anthropic.MessageNewParams{
		Model: s.model, MaxTokens: 4096, Thinking: anthropic.ThinkingConfigParamOfEnabled(2048),
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(question))},
		Tools: []anthropic.ToolUnionParam{
			anthropic.ToolUnionParamOfTool(anthropic.ToolInputSchemaParam{Properties: weatherSchema["properties"]}, weatherCall.Name),
		},
	}
	for {
		message, err := anthropicTurn(ctx, s, params)
		if err != nil {
			return "", err
		}
		var (
			text    string
			results []anthropic.ContentBlockParamUnion
		)
		for _, block := range message.Content {
			if text += block.Text; block.Type == "tool_use" {
				results = append(results, anthropic.NewToolResultBlock(block.ID, weather(string(block.Input)), false))
			}
		}
		if message.StopReason != anthropic.StopReasonToolUse {
			return text, nil
		}
		params.Messages = append(params.Messages, message.ToParam(), anthropic.NewUserMessage(results...))
	}
}

func anthropicTurn(ctx context.Context, s settings, params anthropic.MessageNewParams) (*anthropic.Message, error) {
	client := anthropicClient(s)
	if !s.stream {
		return client.Messages.New(ctx, params)
	}
	var whole anthropic.Message
	stream := client.Messages.NewStreaming(ctx, params)
	defer stream.Close()
	for stream.Next() {
		if err := whole.Accumulate(stream.Current()); err != nil {
			return nil, err
		}
	}
	return &whole, stream.Err()
}

func anthropicCode(err error) string {
	if refusal, ok := errors.AsType[*anthropic.Error](err); ok {
		return gjson.Get(refusal.RawJSON(), "error.code").Str
	}
	return ""
}

func anthropicModels(ctx context.Context, s settings) (ids []string, err error) {
	pages := anthropicClient(s).Models.ListAutoPaging(ctx, anthropic.ModelListParams{})
	for pages.Next() {
		ids = append(ids, pages.Current().ID)
	}
	return ids, pages.Err()
}
