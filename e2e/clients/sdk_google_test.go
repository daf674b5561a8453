package clients

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/genai"
)

func googleClient(ctx context.Context, s settings) (*genai.Client, error) {
	return genai.NewClient(ctx, &genai.ClientConfig{APIKey: s.token, Backend: genai.BackendGeminiAPI, HTTPOptions: genai.HTTPOptions{BaseURL: s.url}})
}

func googleConverse(ctx context.Context, s settings) (string, error) {
	client, err := googleClient(ctx, s)
	if err != nil {
		return "", err
	}
	chat, err := client.Chats.Create(ctx, s.model, &genai.GenerateContentConfig{
		ThinkingConfig: &genai.ThinkingConfig{IncludeThoughts: true, ThinkingBudget: new(int32(2048))},
		Tools:          []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: weatherCall.Name, ParametersJsonSchema: weatherSchema}}}},
	}, nil)
	if err != nil {
		return "", err
	}
	var text string
	for next := []*genai.Part{{Text: question}}; len(next) > 0; {
		parts, err := googleTurn(ctx, s, chat, next)
		if err != nil {
			return "", err
		}
		text, next = "", nil
		for _, part := range parts {
			if call := part.FunctionCall; call != nil {
				output := map[string]any{"output": fmt.Sprint("Sunny in ", call.Args["city"])}
				next = append(next, &genai.Part{FunctionResponse: &genai.FunctionResponse{ID: call.ID, Name: call.Name, Response: output}})
			} else if !part.Thought {
				text += part.Text
			}
		}
	}
	return text, nil
}

func googleTurn(ctx context.Context, s settings, chat *genai.Chat, message []*genai.Part) (parts []*genai.Part, err error) {
	chunks := chat.SendStream(ctx, message...)
	if !s.stream {
		chunks = func(yield func(*genai.GenerateContentResponse, error) bool) { yield(chat.Send(ctx, message...)) }
	}
	for chunk, err := range chunks {
		if err != nil {
			return nil, err
		}
		parts = append(parts, chunk.Candidates[0].Content.Parts...)
	}
	return parts, nil
}

func googleCode(err error) (code string) {
	if refusal, ok := errors.AsType[genai.APIError](err); ok && len(refusal.Details) > 0 {
		code, _ = refusal.Details[0]["reason"].(string)
	}
	return code
}

func googleModels(ctx context.Context, s settings) (ids []string, err error) {
	client, err := googleClient(ctx, s)
	if err != nil {
		return nil, err
	}
	for model, err := range client.Models.All(ctx) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, strings.TrimPrefix(model.Name, "models/"))
	}
	return ids, nil
}

func googleEmbed(ctx context.Context, s settings) (int, error) {
	client, err := googleClient(ctx, s)
	if err != nil {
		return 0, err
	}
	list, err := client.Models.EmbedContent(ctx, s.model, genai.Text(question), &genai.EmbedContentConfig{OutputDimensionality: new(int32(dimensions))})
	if err != nil {
		return 0, err
	}
	return len(list.Embeddings[0].Values), nil
}
