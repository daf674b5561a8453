package main

import "fmt"

var gemini = &dialect{
	name: "gemini",
	path: func(model string, stream bool) string {
		if stream {
			return "/models/" + model + ":streamGenerateContent?alt=sse"
		}
		return "/models/" + model + ":generateContent"
	},
	request: func(c *conversation) string {
		steps := each(c.steps, func(s step) string {
			return fmt.Sprintf(`{"role":"model","parts":[{"text":"%s"},{"functionCall":{"id":%q,"name":%q,"args":%s}}]},`+
				`{"role":"user","parts":[{"functionResponse":{"id":%[2]q,"name":%[3]q,"response":{"output":"%[5]s"}}}]}`, s.text, s.id, s.tool, s.arguments, s.result)
		})
		tools := list(c.tools, func(t tool) string { return `{` + t.fields("parametersJsonSchema") + `}` })
		return fmt.Sprintf(`{"generationConfig":{"maxOutputTokens":%d},"systemInstruction":{"parts":[{"text":"%s"}]},"contents":[{"role":"user","parts":[{"text":"%s"}]}%s]%s}`,
			outputLimit, c.system, c.question, steps, when(c.tools != nil, `,"tools":[{"functionDeclarations":`+tools+`}]`))
	},
	answer: withUsage(candidate("$text", true)),
	stream: stream{
		contentType: eventStream,
		word:        func(w string) string { return data(candidate(w, false)) },
		closing:     []string{data(candidate("", true))},
	},
}

func candidate(text string, last bool) string {
	usage := `"totalTokenCount":$in`
	if last {
		usage = `"candidatesTokenCount":$out,"totalTokenCount":$total`
	}
	return `{"candidates":[{"content":{"parts":[{"text":"` + text + `"}],"role":"model"},` + when(last, `"finishReason":"STOP",`) + `"index":0}],` +
		`"usageMetadata":{"promptTokenCount":$in,` + usage + `,"promptTokensDetails":[{"modality":"TEXT","tokenCount":$in}]},` +
		`"modelVersion":"bench-model","responseId":"mAitaLmkHPPlz7IPvtfUqQ4"}`
}
